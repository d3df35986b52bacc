// A list of events, runs or posts with their figures, a page at a time.

import { get } from '../../lib/api.js';
import { el } from '../../lib/dom.js';
import { field, fields, select } from '../../lib/form.js';
import { link, seller } from '../../lib/session.js';
import { button, card, messageOf, table, toast } from '../../lib/ui.js';
import { count, dateTime, hour, t } from '../../lib/words.js';
import { poll, refill } from './fresh.js';
import { NAMES, left } from './stock.js';
import { kindName, stateBadge } from './words.js';

/** @typedef {import('./types.js').Summary} Summary */

const PAGE = 25;

/** What was last chosen in each list, for those who come back to it. @type {Map<string, {q: string, date: string, over: boolean, skip: number}>} */
const filters = new Map();

/** @param {Summary} offer */
export function describe({ kind, starts, ends }) {
  return [ends ? ends.join(' → ') : kindName(kind), starts && dateTime(starts)].filter(Boolean).join(' · ');
}

/** @param {number} skip @param {number} size @param {number} total @param {(skip: number) => unknown} turn */
export function pager(skip, size, total, turn) {
  const range = `${count(skip + 1)}–${count(Math.min(skip + size, total))} / ${count(total)}`;
  const back = skip > 0 && button(t('Previous', '上一页'), () => turn(Math.max(skip - size, 0)), 'small');
  const on = skip + size < total && button(t('Next', '下一页'), () => turn(skip + size), 'small');
  return (back || on) && el('div.actions.end', [el('span.muted', range), back, on]);
}

/** @param {Summary[]} offers @param {string} ifEmpty */
function offerTable(offers, ifEmpty) {
  const note = (/** @type {Summary} */ offer) => (offer.ends && offer.starts ? `${hour(offer.starts)} · ${offer.ends.join(' → ')}` : describe(offer));
  const node = table(
    [
      [t('Name', '名称'), (offer) => [el('a', offer.name, { href: link('sale', offer.id) }), el('small', note(offer))]],
      [t('State', '状态'), ({ state }) => stateBadge(state)],
      [NAMES.sold, ({ figures }) => count(figures.sold), 'number'],
      [NAMES.held, ({ figures }) => count(figures.held), 'number'],
      [NAMES.left, ({ figures }) => left(figures.available), 'number'],
      [NAMES.line, ({ figures }) => count(figures.waiting), 'number'],
    ],
    offers,
    ifEmpty,
  );
  return el('div.compact', node);
}

/** @param {string} title @param {Summary} [parent] A timetable or an exam. */
export async function offerList(title, parent) {
  const key = parent?.id ?? `~${seller()}`;
  const filter = filters.get(key) ?? { q: '', date: '', over: false, skip: 0 };
  filters.set(key, filter);
  const [rows, isTimetable] = [el('div'), parent?.kind === 'timetable'];
  const none = isTimetable ? t('No train found on this date.', '该日期没有符合条件的车次。') : t('Nothing found.', '没有符合条件的项目。');
  let latest = 0;

  async function load() {
    const turn = ++latest;
    const page = await get('/v1/live/offers', { ...filter, ...(parent ? { within: parent.id } : { seller: seller() }) });
    if (turn === latest) refill(rows, [offerTable(page.offers, none), pager(filter.skip, PAGE, page.total, (skip) => change({ skip }))]);
    return page;
  }

  /** @param {Partial<typeof filter>} changes */
  function change(changes) {
    Object.assign(filter, { skip: 0 }, changes);
    return load().catch((error) => toast(messageOf(error), 'bad'));
  }

  const { date } = await load();
  const periods = [['', t('Current', '未结束')], ['over', t('Over', '已结束')]];
  const choices = fields([
    field('q', isTimetable ? t('Train or station', '车次或车站') : t('Search', '搜索'), { type: 'search', value: filter.q, input: ({ target }) => change({ q: target.value }) }),
    isTimetable && field('date', t('Date', '日期'), { type: 'date', value: date, change: ({ target }) => change({ date: target.value }) }),
    !parent && select('over', t('Show', '范围'), periods, { value: filter.over ? 'over' : '', change: ({ target }) => change({ over: Boolean(target.value) }) }),
  ]);
  return card(title, [choices, poll(load, 4000), rows]);
}
