// Draws settings as a form, and reads them out for a preview. Which there are is in sorts.js.

import { el } from '../../lib/dom.js';
import { button } from '../../lib/ui.js';
import { t } from '../../lib/words.js';

/** @typedef {import('./types.js').Table} Table */
/** @typedef {import('./types.js').Draft} Draft */
/**
 * `key` may lead into tables, like `presale.opens`. With `get` and `set`, it stands for other keys. `hint` is for one that depends on other settings.
 * @typedef {{key: string, label: string, type: import('./types.js').Type, options?: import('../../lib/form.js').Options, wide?: boolean, hint?: (model: Table) => string,
 *   when?: (owner: Table, model: Table) => unknown, get?: (owner: Table) => unknown, set?: (owner: Table, value: any) => void}} Setting
 */
/** @typedef {{key: string, label: string, add: string, each: Item[], blank: (rows: Table[], model: Table) => Table, when?: Setting['when'], pin?: (rows: Table[]) => void}} List */
/** @typedef {Setting | List} Item */
/** @typedef {{title: string, note?: string, isOpen?: boolean, items: Item[]}} Group */

/** @param {Table} owner @param {string} key @returns {any} */
const read = (owner, key) => key.split('.').reduce((table, name) => table?.[name], owner);

/** @param {Table} owner @param {string} key @param {unknown} value */
function write(owner, key, value) {
  const [last, ...way] = key.split('.').reverse();
  way.reduceRight((table, name) => (table[name] ??= {}), owner)[last] = value;
}

/** @param {Item[]} items @param {Table} owner @param {Table} model */
const shown = (items, owner, model) => items.filter(({ when }) => !when || when(owner, model));

/** @param {Setting} setting @param {Table} owner */
const valueOf = ({ key, get }, owner) => (get ? get(owner) : read(owner, key));

/** @param {List} list @param {Table} row @param {number} index */
const titleOf = ({ key, label }, row, index) => row.name ?? row.label ?? (key === 'class' && row.id ? row.id : `${label} ${index + 1}`);

/** @param {Item[]} items @param {Table} owner @param {Draft} draft @param {string} [prefix] How the server names the owner. @returns {HTMLElement} */
export function drawItems(items, owner, draft, prefix = '') {
  const draw = (/** @type {Item} */ item) => ('each' in item ? drawList(item, owner, draft, prefix) : drawSetting(item, owner, draft, prefix));
  return el('div.settings', shown(items, owner, draft.model).map(draw));
}

/** @param {Setting} setting @param {Table} owner @param {Draft} draft @param {string} prefix */
function drawSetting(setting, owner, draft, prefix) {
  const { key, label, type, hint } = setting;
  const options = { hint: hint?.(draft.model), ...setting.options };
  /** @param {unknown} value */
  function set(value) {
    if (setting.set) setting.set(owner, value);
    else write(owner, key, value);
    if (type.reshapes) draft.redraw(prefix + key);
  }
  const node = type.draw({ name: prefix + key, label, value: valueOf(setting, owner), set, options, draft });
  if (setting.wide) node.classList.add('wide');
  return node;
}

/** @param {List} list @param {Table} owner @param {Draft} draft @param {string} prefix */
function drawList(list, owner, draft, prefix) {
  /** @type {Table[]} */
  const rows = read(owner, list.key) ?? [];
  const name = prefix + list.key;
  /** @param {() => Table[]} changed @param {string} focus */
  function change(changed, focus) {
    list.pin?.(rows);
    const kept = changed();
    write(owner, list.key, kept.length ? kept : null);
    draft.redraw(focus);
  }
  const drawn = rows.map((row, index) => {
    const remove = button(t('Remove', '删除'), () => change(() => rows.filter((other) => other !== row), name), 'link.remove');
    return el('fieldset.row', [el('legend', titleOf(list, row, index)), drawItems(list.each, row, draft, `${name}[${index}].`), remove]);
  });
  const add = button(`+ ${list.add}`, () => change(() => [...rows, list.blank(rows, draft.model)], `${name}[${rows.length}]`), 'small');
  add.dataset.list = name;
  return el('div.wide.rows', [drawn, add]);
}

/**
 * Each setting in words, under a key that stays the same when rows move.
 * @param {Item[]} items @param {Table} owner @param {Table} model
 * @returns {[key: string, said: {label: string, words: string, value?: string}][]}
 */
export function readOut(items, owner, model, keyPrefix = '', labelPrefix = '') {
  return shown(items, owner, model).flatMap((item) => {
    if ('each' in item) {
      /** @type {Table[]} */
      const rows = [read(owner, item.key) ?? []].flat();
      const place = (/** @type {Table} */ row, /** @type {number} */ index) => (item.key === 'class' ? `${row.id}.${rows.slice(0, index).filter(({ id }) => id === row.id).length}` : index);
      return rows.flatMap((row, index) => readOut(item.each, row, model, `${keyPrefix}${item.key}[${place(row, index)}].`, `${labelPrefix}${titleOf(item, row, index)} · `));
    }
    const value = valueOf(item, owner) ?? undefined;
    const [key, label] = [keyPrefix + item.key, labelPrefix + item.label];
    if (value === undefined) return [[key, { label, words: item.type.unset ?? t('not set', '未设置') }]];
    // A table's own settings follow it, but a file can change and keep its name.
    const words = item.type.words(value, model);
    const isTable = typeof value === 'object' && !Array.isArray(value) && !value.$file;
    return [[key, { label, words, value: isTable ? words : JSON.stringify(value) }]];
  });
}
