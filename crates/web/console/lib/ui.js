// The parts that pages are made of. Forms are in form.js.

import { el } from './dom.js';
import { t } from './words.js';

/** @typedef {import('./dom.js').Content} Content */

/** A page's title, with its main actions. @param {string} title @param {Content} [actions] @param {Content} [note] */
export function heading(title, actions, note) {
  document.title = `${title} · onsale`;
  return el('div.heading', [el('div', [el('h1', title), note && el('p.muted', note)]), actions && el('div.actions', actions)]);
}

/** @param {Content} title @param {Content} content @param {Content} [actions] */
export const card = (title, content, actions) =>
  el('section.card', [title && el('div.heading', [el('h2', title), actions && el('div.actions', actions)]), content]);

/** @param {Content} text @param {string} [tone] `good`, `warn`, `bad` or `info`. */
export const badge = (text, tone = '') => el(`span.badge.${tone}`, text);

/** @param {Content} content @param {string} [tone] */
export const notice = (content, tone = 'info') => el(`div.notice.${tone}`, content, { role: tone === 'bad' && 'alert' });

/** @param {Content} text */
export const empty = (text) => el('p.empty', text);

/** Big figures in a row. @param {[string, Content][]} figures */
export const stats = (figures) => el('dl.stats', figures.map(([name, value]) => el('div', [el('dt', name), el('dd', value)])));

/** Names and values. Those without a value are left out. @param {[string, Content][]} pairs */
export const facts = (pairs) =>
  el('dl.facts', pairs.filter(([, value]) => value || value === 0).map(([name, value]) => el('div', [el('dt', name), el('dd', value)])));

/**
 * On a phone, each row becomes a block with the columns' names.
 * @template Row
 * @param {[name: string, cell: (row: Row) => Content, look?: 'number' | 'actions'][]} columns
 * @param {Row[]} rows
 * @param {Content} [ifEmpty]
 */
export function table(columns, rows, ifEmpty = t('Nothing here yet.', '暂无内容。')) {
  if (!rows.length) return empty(ifEmpty);
  const head = columns.map(([name, , look = '']) => el(`th.${look}`, look === 'actions' ? el('span.unseen', name) : name, { scope: 'col' }));
  const cells = (/** @type {Row} */ row) => columns.map(([name, cell, look = '']) => el(`td.${look}`, el('div', cell(row)), { 'data-name': name }));
  return el('table', [el('thead', el('tr', head)), el('tbody', rows.map((row) => el('tr', cells(row))))]);
}

/** @param {[label: string, href: string][]} links @param {string} current The `href` of the open one. */
export const tabs = (links, current) =>
  el('nav.tabs', links.map(([label, href]) => el('a', label, { href, 'aria-current': href === current && 'page' })), { 'aria-label': t('Views', '视图') });

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** A short message that goes by itself. @param {Content} text @param {string} [tone] */
export function toast(text, tone = 'good') {
  const node = el(`div.notice.${tone}`, text);
  node.addEventListener('click', () => node.remove());
  // Nothing shows above an open dialog.
  (document.querySelector('dialog[open]') ?? document.getElementById('toasts'))?.append(node);
  setTimeout(() => node.remove(), tone === 'bad' ? 12_000 : 4000);
}

/** It takes no second press while `action` runs, and shows what that throws. @param {Content} label @param {() => unknown} action @param {string} [look] `primary`, `danger`, `link` or `small`, joined by dots. */
export function button(label, action, look = '') {
  const node = el(`button.${look}`, label, { type: 'button' });
  node.addEventListener('click', () => whileBusy(node, action).catch((error) => toast(messageOf(error), 'bad')));
  return node;
}

/** Not `disabled`, which would lose the keyboard's place. @param {HTMLElement} node @param {() => unknown} work */
export async function whileBusy(node, work) {
  if (node.hasAttribute('aria-busy')) return;
  node.setAttribute('aria-busy', 'true');
  try {
    await work();
  } finally {
    node.removeAttribute('aria-busy');
  }
}

/** A link that looks like a button, as for a download. @param {Content} label @param {string} href @param {string} [look] */
export const linkButton = (label, href, look = '') => el(`a.button.${look}`, label, { href });

/** Gives what `close` is called with, or undefined if it is dismissed. @template T @param {string} title @param {(close: (result?: T) => void) => Content} content @returns {Promise<T | undefined>} */
export function dialog(title, content) {
  return new Promise((resolve) => {
    /** @param {T} [result] */
    const close = (result) => {
      node.close();
      node.remove();
      resolve(result);
    };
    const dismiss = el('button.link.dismiss', '×', { type: 'button', 'aria-label': t('Close', '关闭'), click: () => close() });
    const node = el('dialog', [el('h2', title), content(close), dismiss], { 'aria-label': title, close: () => close() });
    document.body.append(node);
    node.showModal();
  });
}

/** @param {string} title @param {Content} text @param {string} verb What the button says. @param {string} [look] */
export async function confirm(title, text, verb, look = 'primary') {
  const buttons = (/** @type {(yes?: any) => void} */ close) => [button(t('Back', '返回'), () => close(false)), button(verb, () => close(true), look)];
  return Boolean(await dialog(title, (close) => [el('div', text), el('div.actions.end', buttons(close))]));
}
