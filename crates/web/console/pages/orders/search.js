// One box that finds an order by whatever the caller knows.

import { post } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { field, form } from '../../lib/form.js';
import { go, link } from '../../lib/session.js';
import { badge, button, card, heading, table } from '../../lib/ui.js';
import { dateTime, money, orderStatus, t } from '../../lib/words.js';
import { joined, tripName, tripTime } from './words.js';

/** For coming back from an order. It is personal data, so it is neither in the address nor stored. */
let lastQuery = '';

/** @param {any[]} orders @param {string} ifEmpty */
const ordersTable = (orders, ifEmpty) =>
  table(
    [
      [t('Order', '订单'), (row) => [el('a.mono', row.order, { href: link('orders', row.order) }), el('small', dateTime(row.placed_at))]],
      [t('Buyer', '购买人'), (row) => [row.name || '—', el('small', row.phone ?? row.email)]],
      [t('For', '内容'), (row) => [tripName(row), el('small', joined(tripTime(row), `${row.class_name} × ${row.people}`))]],
      [t('Status', '状态'), (row) => badge(...orderStatus(row.status))],
      [t('Total', '金额'), (row) => money(row.total, row.currency), 'number'],
    ],
    orders,
    ifEmpty,
  );

/** @param {HTMLElement} view */
export async function showSearch(view) {
  const results = el('div', null, { 'aria-live': 'polite' });

  /** @param {string} q @param {any[]} earlier @param {string} [after] */
  async function list(q, earlier, after) {
    const { orders, next } = await post('/v1/desk/search', { q, after });
    const all = [...earlier, ...orders];
    const title = q ? t('Found', '查询结果') : t('Latest orders', '最新订单');
    const ifEmpty = q
      ? t('Nothing matches. Give the whole name or number, not a part of it.', '没有匹配的订单。请输入完整的姓名或号码。')
      : t('There are no orders yet.', '还没有订单。');
    const more = next && el('div.desk-more', button(t('Show more', '显示更多'), () => list(q, all, next)));
    if (q === lastQuery) fill(results, card(title, [ordersTable(all, ifEmpty), more]));
    return all;
  }

  const hint = t('An order or ticket number, a name, a document, a phone, an e-mail address or a payment’s number', '订单号、票号、姓名、证件号码、手机号、邮箱或支付单号');
  const box = field('q', t('Find an order', '查找订单'), { type: 'search', value: lastQuery, maxlength: 200, hint });
  const search = form(box, t('Search', '查询'), async ({ q }) => {
    const query = (lastQuery = q.trim());
    const [first] = await list(query, []);
    if (first && query.toUpperCase().startsWith(first.order)) {
      lastQuery = '';
      go('orders', first.order);
    }
  });
  fill(view, [heading(t('Orders', '订单')), el('div.desk-search', card(null, search)), results]);
  await list(lastQuery, []);
}
