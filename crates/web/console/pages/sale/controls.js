// What staff can do to a running sale. Each step that reaches buyers is confirmed first.

import { path, post } from '../../lib/api.js';
import { el } from '../../lib/dom.js';
import { FieldError, field, form } from '../../lib/form.js';
import { button, confirm, dialog, notice, toast } from '../../lib/ui.js';
import { count, t } from '../../lib/words.js';
import { describe } from './list.js';

/** @typedef {import('./types.js').Offer} Offer */
/** @typedef {import('./types.js').Class} Class */

/** @param {Offer} offer */
const subject = (offer) => el('p', [el('b', offer.name), el('small', describe(offer))]);

/** @param {Offer} offer @param {() => Promise<Offer>} refresh */
export function controls(offer, refresh) {
  /** @param {string} action @param {string} done @param {unknown} [body] @param {() => void} [close] The dialog that asked. */
  async function act(action, done, body, close) {
    await post(path`/v1/offers/${offer.id}/${action}`, body);
    close?.();
    toast(done);
    await refresh();
  }

  /** @param {string} verb @param {string} effect @param {Parameters<typeof act>} step */
  const asking = (verb, effect, ...step) => async () => {
    if (await confirm(verb, [subject(offer), el('p', effect)], verb)) await act(...step);
  };

  const pause = () => act('pause', t('The sale is paused.', '销售已暂停。'));
  const resume = () => act('resume', t('The sale goes on.', '销售已恢复。'));
  const suspend = asking(
    t('Suspend', '停售'),
    t(
      'For when it may not take place. Nothing more is sold, every ticket holder is told, and they can get a refund without a fee. You can reinstate it later.',
      '用于可能无法如期进行的情况。停止销售并通知所有持票人，持票人可免费退票。之后可以恢复。',
    ),
    'suspend',
    t('It is suspended, and the holders have been told.', '已停售，并已通知持票人。'),
  );
  const reinstate = asking(
    t('Reinstate', '恢复举行'),
    t('It goes on sale again, and every ticket holder is told that it takes place.', '重新开始销售，并通知所有持票人将如期进行。'),
    'reinstate',
    t('It is reinstated.', '已恢复。'),
  );

  async function callOff() {
    const { sold, held, waiting } = (await refresh()).figures;
    const [title, word] = [t('Call off for good', '永久取消'), t('call off', '确认取消')];
    const effects = [
      t(`Sold tickets, refunded in full: ${count(sold)}`, `全额退款的已售票：${count(sold)} 张`),
      t(`Held tickets, which end: ${count(held)}`, `将失效的待支付票：${count(held)} 张`),
      t(`Orders on the waitlist, which end: ${count(waiting)}`, `将结束的候补订单：${count(waiting)} 个`),
    ];
    const warning = t('This cannot be undone. The sale stops and refunds go out at once. Goods that have been shipped are not refunded.', '此操作无法撤销。销售立即停止并开始退款。已发货的商品不退款。');
    const content = [subject(offer), notice(warning, 'warn'), el('ul', effects.map((text) => el('li', text))), field('word', t(`To go ahead, type “${word}”`, `如需继续，请输入“${word}”`))];
    await dialog(title, (close) => {
      const send = async (/** @type {Record<string, any>} */ values) => {
        if (values.word.trim().toLowerCase() !== word) throw new FieldError('word', t(`Type “${word}”.`, `请输入“${word}”。`));
        await act('call-off', t('It is called off. Refunds are on their way.', '已取消，退款正在处理。'), undefined, close);
      };
      return form(content, title, send, { look: 'danger' });
    });
  }

  /** @param {Class} seats @param {Class['waves'][0]} wave */
  const releaseWave = (seats, wave) =>
    asking(
      t('Release now', '立即放票'),
      t(
        `Places in ${seats.name} that go on sale, to the waitlist first: ${count(wave.size)}${perRun()}. They cannot be taken back.`,
        `${seats.name}将放出 ${count(wave.size)} 张票${perRun()}，候补优先。放出后无法收回。`,
      ),
      'release',
      t('The places are on sale.', '已放票。'),
      { class: seats.id, wave: wave.id },
    );

  /** @param {Class} seats */
  const releaseReserve = (seats) => async () => {
    const [most, title] = [seats.reserve - seats.reserve_released, t('Release from the reserve', '放出预留票')];
    const hint = t(`Up to ${count(most)}${perRun()}. The waitlist is served first. They cannot be taken back.`, `最多 ${count(most)} 张${perRun()}，候补优先。放出后无法收回。`);
    const content = [subject(offer), field('more', t(`Places in ${seats.name}`, `${seats.name}张数`), { type: 'number', min: 1, max: most, value: most, required: true, hint })];
    await dialog(title, (close) =>
      form(content, t('Release', '放票'), ({ more }) =>
        act('release', t('The places are on sale.', '已放票。'), { class: seats.id, reserve: seats.reserve_released + Number(more) }, close),
      ),
    );
  };

  const perRun = () => (offer.kind === 'timetable' ? t(' on each train', '（每个车次）') : '');
  const buttons = [
    offer.paused ? button(t('Resume', '恢复销售'), resume, 'primary') : button(t('Pause', '暂停销售'), pause),
    offer.suspended ? button(t('Reinstate', '恢复举行'), reinstate, 'primary') : button(t('Suspend', '停售'), suspend),
    !['timetable', 'exam'].includes(offer.kind) && button(t('Call off', '取消举行'), callOff, 'danger'),
  ];
  return { buttons, releaseWave, releaseReserve };
}
