// The big figures of a seller or an offer, and their plots.

import { el } from '../../lib/dom.js';
import { stats } from '../../lib/ui.js';
import { count, t } from '../../lib/words.js';
import { refill } from './fresh.js';
import { plot } from './plot.js';

export const NAMES = { sold: t('Sold', '已售'), held: t('Held', '待支付'), left: t('Left', '余票'), line: t('Waitlist', '候补') };

/** @param {number | null} available */
export const left = (available) => (available === null ? t('No cap', '不限') : count(available));

/** @param {string} key What the figures are of. */
export function stock(key) {
  const figures = el('div');
  const tickets = plot(`tickets ${key}`, t('Tickets', '售票'), t('in all', '累计'), [NAMES.sold, NAMES.held], { whole: true });
  const crowds = [t('Queued', '排队'), NAMES.line, t('In a draw', '待抽签')];
  const crowd = plot(`crowd ${key}`, t('Queue and waitlist', '排队与候补'), t('orders', '订单数'), crowds, { whole: true });
  return {
    figures,
    plots: el('div.columns', [tickets.node, crowd.node]),
    /** @param {import('./types.js').Figures} latest */
    show({ sold, held, available, held_back, queued, entries, waiting, passes }) {
      /** @type {[string, number][]} */
      const occasional = [[t('Held back', '预留'), held_back], [crowds[0], queued], [crowds[2], entries], [t('Let in to buy', '已放行'), passes]];
      const more = occasional.filter(([, number]) => number).map(([name, number]) => /** @type {[string, string]} */ ([name, count(number)]));
      refill(figures, stats([[NAMES.sold, count(sold)], [NAMES.held, count(held)], [NAMES.left, left(available)], [NAMES.line, count(waiting)], ...more]));
      tickets.add([sold, held]);
      crowd.add([queued, waiting, entries]);
    },
  };
}
