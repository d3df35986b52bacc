// Choosing what to sell: a train between two stations, or an event.

import { get, path } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { field, fields, form } from '../../lib/form.js';
import { seller } from '../../lib/session.js';
import { button, card, empty, table } from '../../lib/ui.js';
import { dateTime, hour, money, t } from '../../lib/words.js';
import { saleCard } from './sale.js';

/** The next customer often wants the same. @type {Record<string, string>} */
let lastSearch = {};

/** @param {string} name @param {string} label */
function stationField(name, label) {
  const list = el('datalist', null, { id: `stations-${name}` });
  async function input(/** @type {{target: HTMLInputElement}} */ { target }) {
    const q = target.value.trim();
    const { stops } = await get('/v1/stops', { q }).catch(() => ({ stops: [] }));
    // A browser shows only the suggestions that contain what was typed, which pinyin is not.
    if (q === target.value.trim()) fill(list, stops.map((/** @type {any} */ stop) => el('option', null, { value: stop.name, label: q })));
  }
  return el('div', [field(name, label, { list: list.id, required: true, value: lastSearch[name], input }), list]);
}

/** Pinyin or initials stand for the best match. @param {string} typed */
async function stationNamed(typed) {
  const { stops } = await get('/v1/stops', { q: typed.trim() });
  const isExact = stops.some((/** @type {any} */ stop) => [stop.id, stop.name, stop.city].includes(typed.trim()));
  return isExact || !stops.length ? typed.trim() : stops[0].name;
}

/** @param {any} kind @param {string} currency @param {() => unknown} choose */
function classButton(kind, currency, choose) {
  const left = kind.uncapped ? '' : t(`${kind.available} left`, `余 ${kind.available}`);
  return button([kind.name, el('small', `${money(kind.price, currency)} ${left}`)], choose, 'counter-class');
}

/** @param {string} today @param {(journey: any, kind: any) => unknown} choose */
function trainsCard(today, choose) {
  const results = el('div');
  const date = field('date', t('Date', '日期'), { type: 'date', required: true, value: lastSearch.date ?? today });
  const search = form(fields([stationField('from', t('From', '出发站')), stationField('to', t('To', '到达站')), date]), t('Search', '查询'), async (values) => {
    const [from, to] = await Promise.all([values.from, values.to].map(stationNamed));
    const { journeys } = await get('/v1/journeys', (lastSearch = { from, to, date: values.date }));
    const classes = (/** @type {any} */ row) => el('div.actions', row.classes.map((/** @type {any} */ kind) => classButton(kind, row.currency, () => choose(row, kind))));
    /** @type {Parameters<typeof table<any>>[0]} */
    const columns = [
      [t('Train', '车次'), (row) => el('b', row.train)],
      [t('Departs', '出发'), (row) => [hour(row.departs), el('small', row.from_name)]],
      [t('Arrives', '到达'), (row) => [hour(row.arrives), el('small', row.to_name)]],
      [t('Classes', '席别'), classes, 'actions'],
    ];
    fill(results, table(columns, journeys.filter((/** @type {any} */ row) => row.on_sale), t('No direct train is on sale.', '没有在售的直达车次。')));
  });
  return card(t('Trains', '火车与班车'), [search, results]);
}

/** @param {any[]} events @param {(event: any) => unknown} choose */
const eventsCard = (events, choose) =>
  card(
    t('Events', '演出与商品'),
    table(
      [
        [t('Event', '名称'), (row) => [row.name, el('small', dateTime(row.starts))]],
        [t('From', '起价'), (row) => money(row.price_from, row.currency), 'number'],
        [t('Actions', '操作'), (row) => button([t('Sell', '售票'), el('span.unseen', ` ${row.name}`)], () => choose(row), 'small'), 'actions'],
      ],
      events,
    ),
  );

/** @param {HTMLElement} body */
export async function showSell(body) {
  const listings = await get('/v1/listings');
  const isOwn = (/** @type {any} */ listed) => listed.seller === seller();
  const [timetable, events] = [listings.timetables.find(isOwn), listings.events.filter((/** @type {any} */ event) => isOwn(event) && event.on_sale)];
  /** @param {string} id @param {any} [journey] @param {string} [kind] */
  async function sell(id, journey, kind) {
    const offer = await get(path`/v1/offers/${id}`, { from: journey?.from, to: journey?.to });
    fill(body, saleCard(body, offer, journey, kind)).querySelector('input')?.focus();
  }
  const cards = [
    timetable && trainsCard(timetable.first_date, (journey, kind) => sell(journey.offer, journey, kind.id)),
    events.length > 0 && eventsCard(events, (event) => sell(event.id)),
  ];
  fill(body, cards.some(Boolean) ? cards : empty(t('Nothing is on sale now.', '当前没有在售的票。'))).querySelector('input')?.focus();
}
