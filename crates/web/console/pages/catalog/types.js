// The kinds of value that a setting can have: how each is edited, and how it is put in words.
// A control changes the draft only when it is used, so what nobody touches stays as it was written.

import { checkbox, field, select, textArea } from '../../lib/form.js';
import { count, money, t } from '../../lib/words.js';

/** A table of settings. One that is null counts as left out. @typedef {Record<string, any>} Table */
/** `model` is the listing's settings, with its `currency` and `time_zone`. @typedef {{model: Table, uploads: Map<string, Blob>, redraw: (focus?: string) => void}} Draft */
/** @typedef {{name: string, label: string, value: any, set: (value: any) => void, options: import('../../lib/form.js').Options, draft: Draft}} Slot */
/**
 * `unset` says what no value means, and `reshapes` that other settings come and go with it.
 * @typedef {{draw: (slot: Slot) => HTMLElement, words: (value: any, model: Table) => string, unset?: string, reshapes?: boolean}} Type
 */

/**
 * @param {import('../../lib/form.js').Options} attributes
 * @param {{show?: (value: any) => string, read?: (typed: string) => unknown, words?: Type['words'], control?: typeof field}} [how]
 * @returns {Type}
 */
const typed = (attributes, { show = String, read = (typed) => typed, words = show, control = field } = {}) => ({
  draw: ({ name, label, value, set, options }) =>
    control(name, label, { ...attributes, ...options, value: show(value ?? ''), input: ({ target }) => set(target.value.trim() ? read(target.value.trim()) : null) }),
  words: (value, model) => words(value, model),
});

export const text = typed({});
export const longText = typed({}, { control: textArea });
export const timeOfDay = typed({ type: 'time' }, { show: (value) => String(value).replace(/^\d:/, '0$&') });
export const number = typed({ type: 'number', min: 0 }, { read: Number, words: (value) => count(Number(value)) });
export const price = typed({ inputmode: 'decimal' }, { words: (value, { currency }) => (/^\d+(\.\d+)?$/.test(value) ? money(value, currency) : value) });
export const percent = typed({ type: 'number', min: 0, max: 100, step: 'any' }, { show: (value) => String(value).replace(/\s*%/, ''), read: (typed) => `${typed}%`, words: String });

/** @param {RegExp} separator */
const splitAt = (separator) => (/** @type {string} */ typed) => typed.split(separator).map((item) => item.trim()).filter(Boolean);

export const names = typed({}, { show: (value) => [value].flat().join(', '), read: splitAt(/[,，、]/) });
export const lines = typed({}, { control: textArea, show: (value) => [value].flat().join('\n'), read: splitAt(/\n/), words: (value) => [value].flat().join(' / ') });

/** Codes, which a preview only counts. @type {Type} */
export const secretLines = { ...lines, words: (value) => count([value].flat().length) };

/** A count of coaches, or their numbers. */
export const coaches = typed(
  { pattern: '[0-9,，\\s]*' },
  {
    show: (value) => (Array.isArray(value) ? value.join(', ') + (value.length === 1 ? ',' : '') : String(value)),
    read: (typed) => (/[,，\s]/.test(typed) ? splitAt(/[,，\s]/)(typed).map(Number) : Number(typed)),
  },
);

/** @param {string[][]} choices The first is the default. @returns {Type} */
export const choice = (choices) => ({
  reshapes: true,
  unset: choices[0][1],
  draw({ name, label, value, set, options }) {
    const own = choices.find(([known]) => known.toLowerCase() === String(value ?? choices[0][0]).toLowerCase());
    return select(name, label, own ? choices : [[value, value], ...choices], { ...options, value: own?.[0] ?? value, change: ({ target }) => set(target.value || null) });
  },
  words: (value) => choices.find(([known]) => known === value)?.[1] ?? value,
});

/** @param {unknown} value */
const yesOrNo = (value) => (value ? t('Yes', '是') : t('No', '否'));

/** @param {boolean} usual @returns {Type} */
export const flag = (usual) => ({
  draw: ({ name, label, value, set, options }) =>
    checkbox(name, label, { ...options, checked: value ?? usual, change: ({ target }) => set(target.checked === usual ? null : target.checked) }),
  words: yesOrNo,
  unset: yesOrNo(usual),
});

/** A table that is there or not. @param {() => Table} blank @returns {Type} */
export const feature = (blank) => ({
  reshapes: true,
  draw: (slot) => flag(false).draw({ ...slot, value: Boolean(slot.value), set: (isOn) => slot.set(isOn && blank()) }),
  words: yesOrNo,
  unset: yesOrNo(false),
});
