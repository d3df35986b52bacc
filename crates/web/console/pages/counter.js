// The counter: a clerk sells, takes payment and prints within a shift.

import { get } from '../lib/api.js';
import { el, fill, useStyle } from '../lib/dom.js';
import { hasRole, link, me, seller } from '../lib/session.js';
import { empty, heading, notice, tabs } from '../lib/ui.js';
import { t } from '../lib/words.js';
import { showCollect } from './counter/collect.js';
import { showSell } from './counter/sell.js';
import { openingCard, shiftCard, shiftsCard } from './counter/shifts.js';

/** @param {HTMLElement} view @param {string[]} args */
export default async function (view, [job = 'sell', order]) {
  await useStyle('counter/style.css', import.meta.url);
  const title = heading(t('Counter', '售票窗口'));
  if (!seller()) return fill(view, [title, empty(t('Nothing is on sale yet.', '还没有在售的票。'))]);
  if (me.role !== 'clerk') {
    const how = t('Cash is sold and counted under a clerk’s own name. To sell here, sign in with a clerk’s account.', '现金按售票员记账。如需售票，请使用售票员账号登录。');
    return fill(view, [title, hasRole() && notice(how), await shiftsCard()]);
  }
  const { latest } = await get('/v1/shifts/own', { seller: seller() });
  if (!latest || latest.closed_at) return fill(view, [title, openingCard(), latest && shiftCard(latest)]).querySelector('input')?.focus();

  const body = el('div');
  /** @type {[string, string][]} */
  const jobs = [
    [t('Sell', '售票'), link('counter', 'sell')],
    [t('Pay or collect', '付款与取票'), link('counter', 'collect')],
    [t('Cash up', '结账'), link('counter', 'shift')],
  ];
  fill(view, [title, tabs(jobs, link('counter', job)), body]);
  if (job === 'shift') fill(body, shiftCard(latest));
  else if (job === 'collect') await showCollect(body, order);
  else await showSell(body);
}
