// The settings that events, timetables and exams share. Their keys are those of docs/catalog.md.

import { encodings } from '../../lib/transfer.js';
import { t } from '../../lib/words.js';
import { sheet } from './files.js';
import { duration, moment, time } from './times.js';
import { choice, feature, flag, number, percent, price, secretLines, text } from './types.js';

/** @typedef {import('./settings.js').Setting} Setting */
/** @typedef {import('./settings.js').Group} Group */
/** @typedef {import('./types.js').Table} Table */

/** @param {string} key @param {string} label @param {Setting['type']} type @param {Setting['options']} [options] @param {Partial<Setting>} [more] @returns {Setting} */
export const setting = (key, label, type, options, more) => ({ key, label, type, options, ...more });

export const required = { required: true };
export const wide = { wide: true };

/** @param {Table} owner @param {string[]} keys */
export function drop(owner, keys) {
  for (const key of keys) delete owner[key];
}

/** @type {Setting[]} */
export const region = [
  setting('currency', t('Currency', '币种'), choice(Intl.supportedValuesOf('currency').map((code) => [code, code]))),
  setting('time_zone', t('Time zone', '时区'), choice(Intl.supportedValuesOf('timeZone').map((zone) => [zone, zone.replaceAll('_', ' ')]))),
];

export const encoding = setting('encoding', t('Encoding of CSV files', 'CSV 文件的编码'), choice(encodings()));

/** @param {string} door */
const atDoor = (door) => ({ when: (/** @type {Table} */ owner) => owner.door?.toLowerCase() === door });
const inPresale = { when: (/** @type {Table} */ { presale }) => presale };

/** @param {string} proof @param {string} label */
function verify(proof, label) {
  const others = (/** @type {Table} */ owner) => [owner.verify ?? []].flat().filter((own) => own.toLowerCase() !== proof);
  return setting(`verify.${proof}`, label, flag(false), {}, {
    get: (owner) => others(owner).length < [owner.verify ?? []].flat().length || null,
    set(owner, isOn) {
      const all = [...others(owner), ...(isOn ? [proof] : [])];
      owner.verify = all.length ? all : null;
    },
  });
}

/** @param {string[]} at Has `at` if fixed times can be given. @returns {Group} */
export const door = (...at) => ({
  title: t('Who may buy, and in what order', '购买资格与顺序'),
  items: [
    setting('door', t('Order of buyers', '排队方式'), choice([['open', t('First come, first served', '先到先得')], ['room', t('Waiting room', '等候室')], ['draw', t('Draw', '抽签')]]), {}, {
      set(owner, door) {
        drop(owner, ['draw_closes', 'draw_randomness', 'room_size']);
        owner.door = door;
      },
    }),
    setting('room_size', t('Buyers let in at once', '同时放行人数'), number, { placeholder: 1000 }, atDoor('room')),
    setting('draw_closes', t('Entries close', '登记截止'), moment(...at, 'after'), required, atDoor('draw')),
    { ...verify('phone', t('Buyers confirm their phone with a code', '购买前须验证手机号')), wide: true },
    { ...verify('identity', t('Buyers prove their identity first', '购买前须实名核验')), wide: true },
    setting('presale', t('Presale for holders of a code', '凭预售码优先购买'), feature(() => ({})), {}, wide),
    setting('presale.opens', t('Presale opens', '预售开始'), moment(...at, 'ahead'), { hint: t('If blank, the whole sale needs a code.', '留空则全程须凭码购买。') }, inPresale),
    setting('presale.codes', t('Codes', '预售码'), secretLines, { hint: t('One on each line.', '每行一个。') }, inPresale),
    setting('presale.codes_file', t('Or a list of codes', '或上传预售码表'), sheet([['code'], ['FAN-7K2M-Q9XD']]), {}, inPresale),
    setting(
      'quiz_file',
      t('Quiz bank', '题库'),
      sheet(t([['question', 'answer', 'choices'], ['Where was the first concert?', 'Chengdu', 'Wuhan|Chengdu|Harbin']], [['题目', '答案', '选项'], ['首场演唱会在哪里？', '成都', '武汉|成都|哈尔滨']])),
      { hint: t('Each buyer has to answer one of its questions.', '每位购买者须答对其中一题。') },
      wide,
    ),
  ],
});

/** @param {string} hold The default. */
export const holdTime = (hold) => setting('hold', t('Time to pay', '支付时限'), duration(hold));

/** @param {string} hold @param {import('./settings.js').Item[]} [more] @returns {Group} */
export const limits = (hold, more = []) => ({
  title: t('Limits and time to pay', '限购与支付时限'),
  items: [
    holdTime(hold),
    setting('per_person', t('Most for one person', '每人限购'), number, { placeholder: 1 }),
    setting('max_attendees', t('Most on one order', '每单限购'), number, { placeholder: 5 }),
    setting('per_phone', t('Orders for one phone', '每个手机号限单'), number, { placeholder: t('No limit', '不限') }),
    setting('waitlist', t('Offer a waitlist when sold out', '售罄后开放候补'), flag(true), {}, wide),
    ...more,
  ],
});

const WAYS_TO_IDENTIFY = [
  ['', t('An identity document', '身份证件')],
  ['phone', t('A phone number, with no document', '手机号（无需证件）')],
  ['email', t('An e-mail address, with no document', '电子邮箱（无需证件）')],
  ['email, phone', t('A phone or an e-mail address, with no document', '手机号或电子邮箱（无需证件）')],
];

export const identifyBy = setting('identify_by', t('Buyers are known by', '购买者的身份凭据'), choice(WAYS_TO_IDENTIFY), { hint: t('The limit for one person goes by this.', '每人限购按此计算。') }, {
  ...wide,
  get({ identify_by }) {
    const ways = [identify_by ?? []].flat().sort().join(', ');
    return ['', 'document, registration'].includes(ways) ? null : ways;
  },
  set: (owner, ways) => (owner.identify_by = ways?.split(', ') ?? null),
});

const withFees = { when: (/** @type {Table} */ { refund_fees }) => refund_fees };

/** @type {Group} */
export const refunds = {
  title: t('Refunds and changes', '退票与改签'),
  note: t('Without a fee, a refund is free until the start.', '不设手续费时，开始前均可免费退票。'),
  items: [
    setting('changes', t('Changes allowed for a ticket', '每张票可改签次数'), number, { placeholder: 1, max: 3 }),
    setting('refund_fees', t('Charge a fee for refunds', '收取退票手续费'), feature(() => ({ steps: [{ until: '2d', fee: '5%' }, { fee: '20%' }] })), {}, wide),
    {
      key: 'refund_fees.steps',
      label: t('Refund step', '退票阶梯'),
      add: t('Add a step', '添加阶梯'),
      blank: () => ({}),
      each: [
        setting('until', t('Until this long before the start', '距开始不少于'), duration('h'), { hint: t('Leave the last blank to refund until the start.', '最后一档留空，则开始前均可退。') }),
        setting('fee', t('Fee (%)', '手续费（%）'), percent, required),
      ],
      ...withFees,
    },
    setting('refund_fees.least', t('Least fee for a ticket', '每张最低手续费'), price, {}, withFees),
  ],
};

/** A fare is a share, or a table that has one. @param {string} name @param {string} label */
const fare = (name, label) =>
  setting(`fares.${name}`, label, percent, { placeholder: 100 }, {
    get: ({ fares }) => fares?.[name]?.pays ?? fares?.[name],
    set(owner, pays) {
      const fares = (owner.fares ??= {});
      if (typeof fares[name] === 'object' && fares[name]) fares[name].pays = pays ?? '100%';
      else fares[name] = pays;
    },
  });

export const fares = [fare('child', t('Children pay (%)', '儿童票价（%）')), fare('student', t('Students pay (%)', '学生票价（%）')), fare('senior', t('Seniors pay (%)', '老年票价（%）'))];

/** @param {Setting[]} more @returns {Group} */
export const charges = (more = []) => ({
  title: t('Fees, tax and discounts', '费用、税与优惠'),
  items: [
    setting('booking_fee', t('Fee for each order', '每单服务费'), price),
    setting('ticket_fee', t('Fee for each ticket', '每张服务费'), price),
    setting('tax', t('Tax included in prices (%)', '价内税率（%）'), percent, { placeholder: 0 }),
    ...more,
    setting('bank', t('Allow paying by bank debit', '允许银行代扣'), feature(() => ({})), {}, wide),
    {
      key: 'discounts',
      label: t('Discount', '优惠'),
      add: t('Add a discount code', '添加优惠码'),
      blank: () => ({}),
      each: [
        setting('code', t('Code', '优惠码'), { ...text, words: () => '••••' }, required),
        setting('off', t('Takes off', '减免'), text, { ...required, hint: t('Like 10% or 20.00', '如 10% 或 20.00') }),
        setting('uses', t('Orders that can use it', '可用次数'), number, { placeholder: t('Any number', '不限') }),
        setting('until', t('Valid until', '有效期至'), time),
      ],
    },
  ],
});
