// Finds an order that was placed elsewhere, to take its payment or print its tickets.

import { get, path, post } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { field, form } from '../../lib/form.js';
import { badge, button, card, table } from '../../lib/ui.js';
import { money, orderStatus, t } from '../../lib/words.js';
import { tripName, tripTime } from '../orders/words.js';
import { orderCard } from './order.js';

/** @param {HTMLElement} body @param {string} [number] An order to open at once. */
export async function showCollect(body, number) {
  const results = el('div');
  const open = async (/** @type {string} */ order) => fill(results, orderCard(await get(path`/v1/orders/${order}`), []));
  const box = field('q', t('Order number, document or phone', '订单号、证件号码或手机号'), { required: true, maxlength: 200 });
  const search = form(box, t('Find', '查找'), async ({ q }) => {
    const { orders } = await post('/v1/desk/search', { q: q.trim() });
    if (orders.length === 1) return open(orders[0].order);
    /** @type {Parameters<typeof table<any>>[0]} */
    const columns = [
      [t('Order', '订单'), (row) => button(row.order, () => open(row.order), 'link')],
      [t('For', '内容'), (row) => [tripName(row), el('small', tripTime(row))]],
      [t('Status', '状态'), (row) => badge(...orderStatus(row.status))],
      [t('Total', '金额'), (row) => money(row.total, row.currency), 'number'],
    ];
    fill(results, card(null, table(columns, orders, t('Nothing matches.', '没有匹配的订单。'))));
  });
  fill(body, [card(null, search), results]).querySelector('input')?.focus();
  if (number) await open(number);
}
