// An order at the counter: take its cash, print its tickets, or take it back.

import { Problem, explain, get, path, post } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { FieldError, field, form } from '../../lib/form.js';
import { go, keepFresh, link } from '../../lib/session.js';
import { badge, button, card, confirm, linkButton, notice, table } from '../../lib/ui.js';
import { money, orderStatus, t } from '../../lib/words.js';
import { tripName, tripTime } from '../orders/words.js';
import { printTickets } from './paper.js';

const VOID_LIMIT = t('Only your own cash sale of the last 15 minutes can be voided. Refund it from its page instead.', '只能作废本人 15 分钟内售出的现金票。请在订单页办理退票。');

const WAITING = t('It has no places yet, so take no cash. The sale may be paused. This changes by itself.', '尚未占到座位，请勿收款。销售可能已暂停，此页会自动更新。');

explain({ no_ticket: t('This order has no valid ticket for that document.', '该订单没有此证件的有效票。') });

/** @param {string} given @param {string} due @param {string} currency */
function changeFor(given, due, currency) {
  const decimals = due.split('.')[1]?.length ?? 0;
  const change = Number(given) - Number(due);
  return given && change >= 0 && t('Change: ', '找零：') + money(change.toFixed(decimals), currency);
}

const isCashOwed = (/** @type {any} */ { method, status }) => method === 'cash' && status === 'owed';
const isUndecided = (/** @type {any} */ { status }) => ['queued', 'waiting'].includes(status);

/** @param {any} first The order. @param {string[]} seen The documents that the clerk has typed for this sale. */
export function orderCard(first, seen) {
  const node = el('div');
  const address = first.order ? path`/v1/orders/${first.order}` : '';
  const reload = async (/** @type {import('../../lib/dom.js').Content} */ news) => draw(await get(address), news);

  /** @param {any} order @param {string} due */
  function cashForm(order, due) {
    const change = el('p.counter-change', null, { 'aria-live': 'polite' });
    const input = (/** @type {{target: HTMLInputElement}} */ { target }) => fill(change, changeFor(target.value, due, order.currency));
    const giveUp = order.status === 'held' && seen.length > 0 && button(t('Give up', '放弃'), async () => draw(await post(`${address}/cancel`, {})));
    const content = [field('given', t('Cash given, to work out the change', '实收现金（用于计算找零）'), { inputmode: 'decimal', input }), change];
    async function take(/** @type {Record<string, string>} */ { given }) {
      if (given.trim() && !(Number(given) >= Number(due))) throw new FieldError('given', t(`That is not ${money(due, order.currency)} or more.`, `不足 ${money(due, order.currency)}。`));
      try {
        await post(`${address}/confirm`, { method: 'cash', due });
      } catch (error) {
        if (!(error instanceof Problem && ['not_payable', 'other_sum'].includes(error.code ?? ''))) throw error;
        return reload(notice(t('This order has changed, and this press booked no cash. If your last press got no answer, it may have.', '订单已变化，本次操作未收款。若上一次操作没有响应，可能已收款。'), 'warn'));
      }
      await reload(notice([t('Cash taken. ', '已收款。'), change.textContent], 'good'));
      if (seen.length) await printTickets(address, seen);
    }
    return form(content, t(`Take ${money(due, order.currency)}`, `收款 ${money(due, order.currency)}`), take, { more: giveUp });
  }

  /** @param {any} order */
  async function voidSale(order) {
    const quote = await post(`${address}/cancel/quote`, { waive_fee: true }).catch((error) => {
      throw error.code === 'staff_only' ? new Error(VOID_LIMIT) : error;
    });
    const sum = money(quote.refund, order.currency);
    const text = t(`Take the tickets back, and hand over ${sum}.`, `请收回车票，并退还 ${sum}。`);
    if (!(await confirm(t('Void this sale?', '作废此单？'), text, t('Void', '作废'), 'danger'))) return;
    draw(await post(`${address}/cancel`, { waive_fee: true }), notice(t(`Voided. Hand over ${sum}.`, `已作废，请退还 ${sum}。`), 'good'));
  }

  /** Cash that the order was promised elsewhere. @param {any} refund */
  function payOutButton({ refund, amount, currency }) {
    const sum = money(amount, currency);
    async function payOut() {
      // The server takes a second report quietly, so another counter's must be seen first.
      const { refunds } = await get(address);
      if (!refunds.some((/** @type {any} */ one) => one.refund === refund && isCashOwed(one))) return reload(notice(t('This has been paid out already.', '该款项已退还。'), 'warn'));
      draw(await post(path`/v1/tasks/${refund}`, { decision: 'paid_by_hand' }), notice(t(`Hand over ${sum}.`, `请退还 ${sum}。`), 'good'));
    }
    return el('p', button(t(`Pay out ${sum}`, `退还现金 ${sum}`), payOut, 'primary'));
  }

  /** @param {any} order */
  function paidActions(order) {
    const more = [button(t('Void', '作废'), () => voidSale(order), 'danger'), linkButton(t('Refund, and more', '退票及更多'), link('orders', order.order))];
    if (seen.length) return el('div.actions', [button(t('Print again', '重新打印'), () => printTickets(address, seen)), more]);
    const box = field('documents', t('Number on the document that they show', '出示的证件号码'), { required: true, hint: t('The phone, for a ticket without a document', '无证件的票请输入手机号') });
    return form(box, t('Print', '打印'), ({ documents }) => printTickets(address, [documents]), { more });
  }

  /** @param {any} order @param {import('../../lib/dom.js').Content} [news] */
  function draw(order, news) {
    const due = order.status === 'held' ? order.total : order.change_due;
    /** @type {Parameters<typeof table<any>>[0]} */
    const columns = [
      [t('Name', '姓名'), (row) => row.name],
      [t('For', '内容'), (row) => [tripName(row), el('small', tripTime(row))]],
      [t('Class and seat', '席别与座位'), (row) => [row.class_name, el('small', row.seat)]],
      [t('Price', '票价'), (row) => money(row.price, order.currency), 'number'],
    ];
    const live = order.tickets.filter((/** @type {any} */ ticket) => ['held', 'valid', 'wanted'].includes(ticket.state));
    const next = button(t('Next customer', '下一位'), () => go('counter', 'sell'), due ? '' : 'primary');
    const job = due ? cashForm(order, due) : order.status === 'paid' ? paidActions(order) : isUndecided(order) && notice(WAITING, 'warn');
    const title = [order.order, ' ', badge(...orderStatus(order.status))];
    const fee = live.length > 0 && order.booking_fee && el('p.number', t('Booking fee ', '服务费 ') + money(order.booking_fee, order.currency));
    const jobs = el('div.counter-narrow', [order.refunds?.filter(isCashOwed).map(payOutButton), job]);
    fill(node, card(title, [news, live.length > 0 && table(columns, live), fee, jobs], next));
    async function watch() {
      const now = await get(address);
      if (!isUndecided(now)) draw(now);
    }
    if (isUndecided(order) && address) keepFresh(jobs, 2000, watch, () => {});
    queueMicrotask(() => (node.querySelector('input') ?? next).focus());
  }

  draw(first);
  return node;
}
