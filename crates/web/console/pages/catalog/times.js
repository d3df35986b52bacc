// Controls for times and lengths of time. A value that they cannot show is left as text.

import { el, fill } from '../../lib/dom.js';
import { field } from '../../lib/form.js';
import { dateTime, t } from '../../lib/words.js';
import { text } from './types.js';

/** @typedef {import('./types.js').Type} Type */

/** @type {[unit: string, seconds: number, name: string][]} */
const UNITS = [
  ['d', 86_400, t('days', '天')],
  ['h', 3600, t('hours', '小时')],
  ['m', 60, t('minutes', '分钟')],
  ['s', 1, t('seconds', '秒')],
];

/** In the largest unit that divides it. @param {unknown} value */
function lengthOf(value) {
  if (!/^(\s*\d+\s*[dhms])+\s*$/.test(String(value))) return undefined;
  const parts = [...String(value).matchAll(/(\d+)\s*([dhms])/g)];
  const seconds = parts.reduce((sum, [, number, own]) => sum + Number(number) * Number(UNITS.find(([unit]) => unit === own)?.[1]), 0);
  const [unit, size, name] = UNITS.find(([, size]) => seconds % size === 0) ?? UNITS[3];
  return { number: seconds / size, unit, name };
}

/** Puts more controls in line with a field's own. @param {HTMLElement} node @param {HTMLElement} other @param {boolean} [isFirst] */
function beside(node, other, isFirst) {
  const [input, row] = [node.children[1], el('div.pair')];
  input.replaceWith(row);
  fill(row, isFirst ? [other, input] : [input, other]);
  return node;
}

/** @param {string} label @param {string[][]} choices @param {string} chosen @param {(value: string) => void} change */
const picker = (label, choices, chosen, change) =>
  el('select', choices.map(([value, name]) => el('option', name, { value, selected: value === chosen })), { 'aria-label': label, change: ({ target }) => change(target.value) });

/** @param {string} usual The default, which also gives the unit. @returns {Type} */
export const duration = (usual) => ({
  draw(slot) {
    const { name, label, value, set, options } = slot;
    if (value && !lengthOf(value)) return text.draw(slot);
    let { number, unit } = { number: String(lengthOf(value)?.number ?? ''), unit: lengthOf(value || usual)?.unit ?? usual };
    const update = () => set(number ? Number(number) + unit : null);
    const node = field(name, label, { type: 'number', min: 0, value: number, placeholder: lengthOf(usual)?.number, ...options, input: ({ target }) => ((number = target.value), update()) });
    return beside(node, picker(t('Unit', '单位'), UNITS.map(([own, , word]) => [own, word]), unit, (chosen) => ((unit = chosen), update())));
  },
  words(value) {
    const length = lengthOf(value);
    return length ? `${length.number} ${length.number === 1 ? length.name.replace(/s$/, '') : length.name}` : value;
  },
});

/** As clocks in the zone show it. @param {string} value @param {string} zone */
function localTime(value, zone) {
  if (/(Z|[+-]\d\d:\d\d)$/.test(value) && Date.parse(value)) return new Date(value).toLocaleString('sv', { timeZone: zone }).replace(' ', 'T').slice(0, 16);
  return value.match(/^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d)?$/)?.slice(1, 3).join('T');
}

/** @param {unknown} value @param {string} zone */
export function isPast(value, zone) {
  const local = localTime(String(value), zone);
  return local !== undefined && local <= String(localTime(new Date().toISOString(), zone));
}

/** @type {Record<string, [pattern: RegExp, write: (length: string) => string, name: string]>} */
const RELATIVE = {
  after: [/^\+(.*)/, (length) => `+${length}`, t('after the sale opens', '开售之后')],
  ahead: [/^-(.*)/, (length) => `-${length}`, t('before the sale opens', '开售之前')],
  before: [/(.*)before$/, (length) => `${length} before`, t('before the start', '开始之前')],
};

/** @param {unknown} value @returns {[way: string, rest: string]} */
function partsOf(value) {
  const written = String(value ?? '').trim();
  const way = Object.keys(RELATIVE).find((way) => RELATIVE[way][0].test(written));
  return way ? [way, written.replace(RELATIVE[way][0], '$1').trim()] : ['at', written];
}

/** @param {string[]} ways Of `at`, `after`, `ahead` and `before`. @returns {Type} */
export const moment = (...ways) => ({
  draw(slot) {
    const holder = el(ways.length > 1 ? 'div.double' : 'div');
    const [own, rest] = slot.value ? partsOf(slot.value) : [ways[0], ''];
    const choices = [...new Set([...ways, own])].map((way) => [way, RELATIVE[way]?.[2] ?? t('at this time', '指定时间')]);
    /** @param {string} way @param {string} value */
    function show(way, value) {
      const local = value && localTime(value, slot.draft.model.time_zone);
      const set = (/** @type {string | null} */ length) => slot.set(length && RELATIVE[way][1](length));
      const time = () => field(slot.name, slot.label, { type: 'datetime-local', max: '9999-12-31T23:59', value: local, ...slot.options, input: ({ target }) => slot.set(target.value || null) });
      const node = way !== 'at' ? duration('h').draw({ ...slot, value, set }) : local === undefined ? text.draw(slot) : time();
      const change = (/** @type {string} */ chosen) => (slot.set(null), show(chosen, ''), holder.querySelector('input')?.focus());
      fill(holder, choices.length > 1 ? beside(node, picker(t('Counted from', '计时方式'), choices, way, change), t(false, true)) : node);
    }
    show(own, rest);
    return holder;
  },
  words(value, { time_zone }) {
    const [way, rest] = partsOf(value);
    if (way === 'at') return localTime(rest, time_zone) ? dateTime(String(localTime(rest, time_zone))) : rest;
    const [length, name] = [duration('h').words(rest, {}), RELATIVE[way][2]];
    return t(`${length} ${name}`, `${name} ${length}`);
  },
});

export const time = moment('at');
