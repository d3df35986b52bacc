// What can be put in a catalog, and the settings that its form shows. Any others are kept as they are.

import { t } from '../../lib/words.js';
import { eventClasses, goodsClasses, hallHint, trainClasses } from './classes.js';
import { file, picture, prose, seatingPlan, sheet } from './files.js';
import { charges, door, drop, encoding, fares, holdTime, identifyBy, limits, refunds, region, required, setting, wide } from './terms.js';
import { duration, time } from './times.js';
import { choice, feature, flag, lines, longText, names, number, price, text, timeOfDay } from './types.js';

/** @typedef {import('./types.js').Table} Table */
/** @typedef {{kind: string, name: string, create: string, about: string, blank: () => Table, groups: import('./settings.js').Group[]}} Sort */

const basics = t('The basics', '基本信息');
const name = setting('name', t('Name', '名称'), text, { ...required, maxlength: 200 }, wide);
const opens = setting('sale_opens', t('Sale opens', '开售时间'), time, { hint: t('If blank, at once.', '留空则立即开售。') });
const poster = setting('poster', t('Poster', '海报'), picture, { hint: t('PNG, JPEG or WebP, up to 1 MB.', 'PNG、JPEG 或 WebP，不超过 1 MB。') }, wide);
const seatChoice = (/** @type {boolean} */ usual) => setting('seat_choice', t('Buyers can choose their seats', '允许自选座位'), flag(usual), {}, wide);

// Its control is there only while the id can still be chosen.
const id = setting('id', t('Short name in links', '链接中的短名'), text, { pattern: '[A-Za-z0-9_.\\-]{1,64}', hint: t('Letters, digits and dashes. If blank, one is made.', '字母、数字或连字符，留空则自动生成。') }, { when: ({ isNew }) => isNew });
const other = { title: t('Currency, time zone and more', '币种、时区及其他'), items: [...region, encoding, id] };

const withPhoto = { when: (/** @type {Table} */ { photo }) => photo };
const typeOf = (/** @type {Table} */ { type, choices }) => type?.toLowerCase() ?? (choices ? 'choice' : 'text');

/** @type {import('./settings.js').List} */
const questions = {
  key: 'question',
  label: t('Question', '问题'),
  add: t('Add a question', '添加问题'),
  blank: () => ({}),
  each: [
    setting('label', t('Question', '问题'), text),
    setting('type', t('Answer', '答案类型'), choice([['text', t('Text', '文本')], ['choice', t('One of a list', '单选')], ['number', t('Number', '数字')], ['date', t('Date', '日期')], ['yes_no', t('Yes or no', '是否')]]), {}, {
      get: typeOf,
      set(owner, type) {
        drop(owner, ['choices', 'max_chars']);
        owner.type = type;
      },
    }),
    setting('required', t('Must be answered', '必填'), flag(true)),
    setting('choices', t('Choices', '选项'), lines, { ...required, hint: t('One on each line.', '每行一个。') }, { ...wide, when: (owner) => typeOf(owner) === 'choice' }),
  ],
};

/** @type {Record<string, Sort>} */
export const sorts = {
  event: {
    kind: 'event',
    name: t('Event', '演出活动'),
    create: t('New event', '新建活动'),
    about: t('A concert, a match or a talk', '演唱会、比赛、讲座'),
    blank: () => ({ class: [{ capacity: null }] }),
    groups: [
      {
        title: basics,
        isOpen: true,
        items: [name, setting('starts', t('Starts', '开始时间'), time, required), opens, setting('sale_closes', t('Sale closes', '停售时间'), time, { hint: t('If blank, at the start.', '留空则开始时停售。') }), poster],
      },
      {
        title: t('Classes and prices', '票档与价格'),
        isOpen: true,
        items: [
          eventClasses,
          setting('plan', t('Seating plan', '座位图'), seatingPlan, { hint: t('For a hall that is not plain rows: a file from pretix’s seating editor.', '场馆座位不规则时使用：pretix 座位编辑器导出的文件。') }, wide),
          setting('blocked', t('Seats that are not sold', '不出售的座位'), names, {}, { hint: hallHint }),
        ],
      },
      limits('10m', [seatChoice(true), identifyBy]),
      door('at'),
      refunds,
      charges(fares),
      other,
    ],
  },
  goods: {
    kind: 'event',
    name: t('Goods', '商品'),
    create: t('New goods', '新建商品'),
    about: t('A flash sale, sent by post', '限时抢购，邮寄发货'),
    blank: () => ({ delivery: true, identify_by: ['phone'], max_attendees: 1, hold: '5m', waitlist: false, class: [{}] }),
    groups: [
      { title: basics, isOpen: true, items: [name, opens, setting('starts', t('Sale ends', '结束时间'), time, required), poster] },
      { title: t('Stock and prices', '库存与价格'), isOpen: true, items: [goodsClasses] },
      limits('10m', [identifyBy]),
      door('at'),
      refunds,
      charges(),
      other,
    ],
  },
  timetable: {
    kind: 'timetable',
    name: t('Timetable', '时刻表'),
    create: t('Load a timetable', '导入时刻表'),
    about: t('Trains, coaches or ferries', '火车、客车、轮渡'),
    blank: () => ({ class: [{ layout: 'ABC DF' }] }),
    groups: [
      {
        title: basics,
        isOpen: true,
        items: [
          { ...name, options: { maxlength: 200 } },
          setting('gtfs', t('Timetable (GTFS)', '时刻表（GTFS）'), file('.zip,.txt', { folder: 'feed' }), { ...required, hint: t('The feed’s zip, or all of its .txt files.', 'GTFS 压缩包，或其中全部 .txt 文件。') }, wide),
          setting('stations', t('Station list', '车站表'), file('.csv,.zip', { example: [['telecode', 'name', 'pinyin', 'initials', 'city'], ['VNP', '北京南', 'beijingnan', 'bjn', '北京']] }), { hint: t('Optional. It adds cities and other names to search by.', '可选，用于按城市和别名搜索。') }, wide),
          setting('presale_days', t('Days on sale, with today', '预售天数（含当天）'), number, { placeholder: 15, hint: t('0 takes it off sale.', '填 0 则停售。') }),
          setting('sale_time', t('A new day opens at', '每日起售时间'), timeOfDay),
          setting('sale_stops', t('Sale stops before departure', '开车前停售'), duration('m')),
          setting('distance_unit', t('Unit of the feed’s distances', '里程单位'), choice([['', t('Not stated (km)', '未指定（公里）')], ['km', t('Kilometres', '公里')], ['m', t('Metres', '米')], ['mi', t('Miles', '英里')], ['ft', t('Feet', '英尺')]])),
        ],
      },
      { title: t('Classes and prices', '席别与票价'), isOpen: true, items: [trainClasses] },
      limits('30m', [seatChoice(false)]),
      door(),
      refunds,
      charges(fares),
      other,
    ],
  },
  exam: {
    kind: 'exam',
    name: t('Exam', '考试报名'),
    create: t('New exam', '新建考试'),
    about: t('Applications, review and desks', '报名、审核、排考场'),
    blank: () => ({}),
    groups: [
      {
        title: basics,
        isOpen: true,
        items: [
          name,
          setting('starts', t('Exam starts', '考试时间'), time, required),
          setting('fee', t('Fee', '报名费'), price, { hint: t('For posts that state none. 0 is free.', '适用于未单独定价的职位，0 为免费。') }),
          setting('posts', t('List of posts', '职位表'), sheet([['id', 'name', 'capacity', 'fee', t('Department', '部门')], ['1001', t('Auditor', '审计员'), '', '', t('Audit Office', '审计局')]]), required, wide),
          setting('rooms', t('List of rooms', '考场表'), sheet([['id', 'name', 'site', 'desks'], ['101', t('Room 101', '第一考场'), t('No. 1 High School', '第一中学'), '30']]), {}, wide),
        ],
      },
      {
        title: t('Deadlines', '时间安排'),
        isOpen: true,
        items: [
          { ...opens, label: t('Applications open', '报名开始') },
          setting('sale_closes', t('Applications close', '报名截止'), time),
          setting('corrections_close', t('Corrections close', '修改截止'), time),
          setting('review_closes', t('Review closes', '审核截止'), time, { hint: t('If blank, nobody reviews, and applicants pay at once.', '留空则不审核，报名后直接缴费。') }, {
            set: (owner, closes) => Object.assign(owner, { review_closes: closes }, !closes && owner.unreviewed !== 'reject' && { unreviewed: null }),
          }),
          setting('unreviewed', t('Those not reviewed by then', '逾期未审核的报名'), choice([['', t('Are approved', '自动通过')], ['reject', t('Are rejected', '自动不通过')]]), {}, {
            get: ({ unreviewed }) => (unreviewed === 'approve' ? null : unreviewed),
          }),
          setting('payment_closes', t('Payment closes', '缴费截止'), time),
          holdTime('d'),
        ],
      },
      {
        title: t('The application form', '报名表'),
        isOpen: true,
        items: [
          setting('photo', t('Ask for a photo', '须上传照片'), feature(() => ({})), {}, wide),
          setting('photo.max_kb', t('Largest file (KB)', '照片大小上限（KB）'), number, { placeholder: 200 }, withPhoto),
          setting('photo.smallest', t('Least size in pixels', '最小像素'), text, { hint: t('Like 295x413', '如 295x413') }, withPhoto),
          questions,
          setting('instructions', t('Instructions on the admission card', '准考证上的考生须知'), longText, {}, wide),
        ],
      },
      door('at'),
      refunds,
      charges(),
      other,
    ],
  },
  shop: {
    kind: 'shop',
    name: t('Your shop', '店铺信息'),
    create: t('Your shop', '店铺信息'),
    about: t('What buyers see of you on every page', '购票页面上展示的售票方信息'),
    blank: () => ({}),
    groups: [
      {
        title: basics,
        isOpen: true,
        items: [
          setting('name', t('Name', '名称'), text),
          setting('support', t('Support contact', '客服联系方式'), text, { hint: t('A phone number or an e-mail address.', '电话或电子邮箱。') }),
          setting('logo', t('Logo', '标志'), picture, { hint: t('PNG, JPEG or WebP, up to 256 KB.', 'PNG、JPEG 或 WebP，不超过 256 KB。') }, wide),
        ],
      },
      {
        title: t('Terms and privacy', '条款与隐私'),
        note: t('Buyers agree to these when they order. Each order keeps the version that it agreed to.', '购买者下单时须同意以下内容，订单会记录其同意的版本。'),
        isOpen: true,
        items: [setting('terms', t('Terms of sale', '购票条款'), prose('terms.txt'), {}, wide), setting('privacy', t('Privacy notice', '隐私声明'), prose('privacy.txt'), {}, wide)],
      },
    ],
  },
};

/** @param {{kind: string, settings: Table}} listing */
export const sortOf = ({ kind, settings }) => sorts[kind === 'event' && settings.delivery ? 'goods' : kind];
