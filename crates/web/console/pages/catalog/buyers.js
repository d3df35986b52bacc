// The way from the console to what buyers see.

import { el } from '../../lib/dom.js';
import { t } from '../../lib/words.js';

/** Trains are searched for on the front page. @param {{kind: string, id: string, within?: {id: string} | null}} offer @param {string} [look] */
export function buyersLink({ kind, id, within }, look = '') {
  const parts = { event: ['buy', id], exam: ['exam', id], post: ['exam', within?.id ?? ''] }[kind] ?? [];
  return el(`a.${look}`, t('Buyers’ page', '购票页面'), { href: `/#${parts.map(encodeURIComponent).join('/')}`, target: '_blank' });
}
