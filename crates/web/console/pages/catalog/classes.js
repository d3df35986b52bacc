// The classes of an event or a timetable.

import { t } from '../../lib/words.js';
import { sheet } from './files.js';
import { drop, required, setting } from './terms.js';
import { duration, moment } from './times.js';
import { choice, coaches, names, number, price, text } from './types.js';

/** @typedef {import('./settings.js').List} List */
/** @typedef {import('./types.js').Table} Table */

/** Each way to give a class its size, with the keys that show it. The first is the one that it starts with. */
const SIZES = { counted: ['capacity'], listed: ['seats'], lettered: ['layout'], berths: ['berths'], numbered: ['seats_per_row'], drawn: ['categories', 'zones'] };
const OF_ROWS = ['rows', 'coaches', 'first_row', 'first_coach'];
const IN_ROWS = ['lettered', 'berths', 'numbered'];

/** @param {Table} own @param {string} otherwise */
const sizeOf = (own, otherwise) => Object.entries(SIZES).find(([, keys]) => keys.some((key) => key in own))?.[0] ?? otherwise;

/** @param {Table} own */
const hasRows = (own) => IN_ROWS.includes(sizeOf(own, ''));

/** States where each class of a hall begins. Otherwise it follows the class before, and moves with it from under its tickets. @param {Table[]} classes */
export function pinRows(classes) {
  let next = 1;
  for (const own of classes.filter(hasRows)) next = Number((own.first_row ??= next)) + Number(own.rows ?? 0);
}

/** How to name seats of this event. @param {Table} model */
export function hallHint({ class: classes, plan }) {
  const ways = [classes ?? []].flat().map((own) => sizeOf(own, ''));
  const examples = [ways.includes('numbered') && 'R1-1, R2-1..R2-8', ways.includes('lettered') && '1A, 2A..3F'].filter(Boolean).join(', ');
  if (examples) return t(`Like ${examples}`, `如 ${examples}`);
  return plan ? t('As the seating plan names them.', '按座位图中的座位号填写。') : t('For classes with numbered seats.', '适用于对号入座的票档。');
}

/** @param {string[][]} own Its further ways. @param {string} otherwise What it means if a class states no size. @param {(model: Table) => string} seatsHint */
function size(own, otherwise, seatsHint) {
  const ways = [['counted', t('Unnumbered', '不对号')], ['numbered', t('Rows of numbered seats', '按排编号')], ['lettered', t('Rows of lettered seats', '按排字母座')], ...own, ['listed', t('Seats from other classes', '从其他票档划出')]];
  const is = (/** @type {string[]} */ ...wanted) => ({ when: (/** @type {Table} */ owner) => wanted.includes(sizeOf(owner, otherwise)) });
  const commas = t('With commas between them.', '用逗号分隔。');
  return {
    is,
    settings: [
      setting('size', t('Places', '座位方式'), choice(ways), {}, {
        get: (owner) => sizeOf(owner, otherwise),
        set(owner, /** @type {keyof SIZES | null} */ way) {
          drop(owner, [...Object.values(SIZES).flat(), ...(way && IN_ROWS.includes(way) ? [] : OF_ROWS)]);
          if (way) owner[SIZES[way][0]] = null;
        },
      }),
      setting('capacity', t('How many', '数量'), number, required, is('counted')),
      setting('rows', t('Rows', '排数'), number, {}, is(...IN_ROWS)),
      setting('seats_per_row', t('Seats in a row', '每排座位数'), number, required, is('numbered')),
      setting('layout', t('Seat letters', '座位字母'), text, { ...required, hint: t('A space is an aisle: ABC DF', '空格表示过道，如 ABC DF') }, is('lettered')),
      setting('berths', t('Berth letters', '铺位字母'), text, { ...required, hint: t('From the floor up: LMU', '由下至上，如 LMU') }, is('berths')),
      setting('categories', t('Categories of the plan', '座位图中的类别'), names, { placeholder: t('All', '全部'), hint: commas }, is('drawn')),
      setting('zones', t('Zones of the plan', '座位图中的区域'), names, { placeholder: t('All', '全部'), hint: commas }, is('drawn')),
      setting('seats', t('Seats', '座位号'), names, required, { ...is('listed'), hint: seatsHint }),
    ],
  };
}

/** @param {string[]} at Has `at` if fixed times can be given. @returns {List} */
const waves = (...at) => ({
  key: 'wave',
  label: t('Wave', '放票批次'),
  add: t('Release some later', '分批放票'),
  // A wave without an id goes by its position, and what staff have released goes by the id.
  pin(rows) {
    let position = 0;
    for (const wave of rows) {
      position += wave.times ?? 1;
      if (!wave.times) wave.id ??= String(position);
    }
  },
  blank: (rows) => ({ id: `wave-${Math.max(rows.length, ...rows.map(({ id }) => Number(id?.match(/\d+$/) ?? 0))) + 1}` }),
  each: [
    setting('size', t('How many are held back', '本批数量'), number, required),
    setting('at', t('Released', '放出时间'), moment(...at, 'after', 'before'), { hint: t('If blank, staff release it.', '留空则由工作人员手动放出。') }),
    setting('price', t('Price from then on', '此后的价格'), price, { placeholder: t('Unchanged', '不变') }),
    setting('every', t('Repeat every', '重复间隔'), duration('h')),
    setting('times', t('Times in all', '共几次'), number, { placeholder: 1 }),
  ],
});

const name = setting('name', t('Name', '名称'), text);
const reserve = setting('reserve', t('Kept in reserve', '预留数量'), number, { placeholder: 0 });
const ownPrice = setting('price', t('Price', '价格'), price, required);

const inHall = size([['drawn', t('From the seating plan', '按座位图')]], 'drawn', hallHint);
const firstRow = setting('first_row', t('First row', '起始排号'), number, { hint: t('If blank, it follows the class above.', '留空则接续上一票档。') }, { when: hasRows });

/** @type {List} */
export const eventClasses = {
  key: 'class',
  label: t('Class', '票档'),
  add: t('Add a class', '添加票档'),
  blank: (_, { plan }) => (plan ? { categories: null } : { capacity: null }),
  each: [name, ownPrice, ...inHall.settings, firstRow, reserve, waves('at')],
};

/** @type {List} */
export const goodsClasses = {
  key: 'class',
  label: t('Variant', '规格'),
  add: t('Add a variant', '添加规格'),
  blank: () => ({}),
  each: [name, ownPrice, setting('capacity', t('How many', '数量'), number, required), waves('at')],
};

const onTrains = size([['berths', t('Berths', '卧铺')], ['', t('As given above', '沿用上方设置')]], '', () => t('With the coach, like 04-1D, 04-1F', '含车厢号，如 04-1D, 04-1F'));

/** @type {List} */
export const trainClasses = {
  key: 'class',
  label: t('Class', '席别'),
  add: t('Add a class', '添加席别'),
  blank: () => ({ layout: 'ABC DF' }),
  each: [
    name,
    ...onTrains.settings,
    setting('coaches', t('Coaches', '车厢'), coaches, { placeholder: 1, hint: t('How many, or their numbers: 3, 4, 5', '节数，或车厢号，如 3, 4, 5') }, onTrains.is(...IN_ROWS, '')),
    setting('base_price', t('Base price', '起步价'), price),
    setting('price_per_km', t('Price for each km', '每公里价格'), price),
    setting('fare_table', t('Fare table', '票价表'), sheet([['from', 'to', 'price'], ['Beijing South', 'Jinan West', '184.50']])),
    setting('routes', t('Only on these routes', '仅限线路'), names, { placeholder: t('All', '全部') }),
    setting('trips', t('Only on these trips', '仅限车次'), names, { placeholder: t('All', '全部') }),
    setting('dates', t('Only on these dates', '仅限日期'), names, { placeholder: t('All', '全部'), hint: '2035-02-01..2035-02-09' }),
    waves(),
  ],
};
