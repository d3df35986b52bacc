// Keeps a part of the page up to date without taking the keyboard's place.

import { el, fill } from '../../lib/dom.js';
import { keepFresh } from '../../lib/session.js';
import { messageOf, notice } from '../../lib/ui.js';
import { t } from '../../lib/words.js';

export const PAUSE_MS = 2000;

/** @param {HTMLElement} node @param {import('../../lib/dom.js').Content} content */
export function refill(node, content) {
  const fresh = fill(/** @type {HTMLElement} */ (node.cloneNode()), content);
  if (fresh.isEqualNode(node)) return;
  const controls = () => /** @type {HTMLElement[]} */ ([...node.querySelectorAll('a, button')]);
  const focused = controls().findIndex((control) => control === document.activeElement);
  node.replaceChildren(...fresh.childNodes);
  controls()[focused]?.focus({ preventScroll: true });
}

/** Repeats `work` after each pause. Gives the place, to be put on the page, that says when it has failed. @param {() => Promise<unknown>} work @param {number} [pauseMs] */
export function poll(work, pauseMs = PAUSE_MS) {
  const trouble = el('div');
  const attempt = () => work().then(() => refill(trouble, null));
  const fail = (/** @type {unknown} */ error) =>
    refill(trouble, notice(`${t('These figures are out of date.', '以下数据未能更新。')} ${messageOf(error)}`, 'warn'));
  setTimeout(() => trouble.isConnected && keepFresh(trouble, pauseMs, attempt, fail), pauseMs);
  return trouble;
}
