// One order: its tickets, people, money and history.

import { get, path, post } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { hasRole, link, me } from '../../lib/session.js';
import { badge, button, card, facts, heading, notice } from '../../lib/ui.js';
import { dateTime, money, orderStatus, t } from '../../lib/words.js';
import { cancel, freeDocument, refund, reissue, rename, resend, reseat, settleConflict, ship } from './actions.js';
import { historyList } from './history.js';
import { channelName, documentName, joined, methodName, ticketState, tripName, tripTime } from './words.js';

/** A button whose work, if it changes the order, has it drawn again. @typedef {(label: string, work: () => Promise<unknown>, look?: string) => HTMLElement} Action */

const UNPAID = ['queued', 'waiting', 'held', 'submitted', 'returned'];

const documentText = (/** @type {any} */ document) => document && `${documentName(document.type)} ${document.number}`;
const isAboveZero = (/** @type {string | undefined} */ amount) => Number(amount) > 0;

/** @param {any} file @param {any} ticket @param {Action} action */
function ticketItem({ order, holders, is_erased }, ticket, action) {
  const { document, used_at, has_code, issue } = holders.find((/** @type {any} */ one) => one.ticket === ticket.ticket);
  const [isValid, isLive] = [ticket.state === 'valid', ['valid', 'held'].includes(ticket.state)];
  const serves = hasRole('sales', 'clerk') && !is_erased;
  const mayFree = isValid ? me.role !== 'clerk' : UNPAID.includes(order.status);
  const seats = ticket.seats?.map((/** @type {any} */ { seat }) => seat).join(' → ') ?? ticket.seat;
  const about = [
    el('p', [el('b', ticket.name || '—'), used_at ? badge(t('Checked in', '已检票'), 'info') : badge(...ticketState(ticket.state))]),
    el('p', joined(tripName(ticket), tripTime(ticket))),
    el('p', joined(ticket.class_name, seats && t(`seat ${seats}`, `座位 ${seats}`), money(ticket.price, order.currency))),
    el('small', joined(ticket.ticket, documentText(document))),
  ];
  const actions = [
    isValid && order.tickets.length > 1 && action(t('Refund', '退票'), () => refund(order, [ticket]), 'small'),
    serves && isLive && ticket.seat && action(t('Change seat', '调整座位'), () => reseat(order, ticket), 'small'),
    serves && (isLive || ticket.state === 'wanted') && action(t('Correct name', '更正姓名'), () => rename(order, ticket.name, ticket.ticket), 'small'),
    serves && has_code && !used_at && action(t('Reissue', '重新签发'), () => reissue(order, ticket, issue), 'small'),
    serves && document && mayFree && action(t('Free document', '解除证件占用'), () => freeDocument(order, ticket), 'small'),
  ];
  return el('li', [el('div', about), el('div.actions', actions)]);
}

/** @param {any} file @param {Action} action @param {() => Promise<unknown>} reveal */
function buyerCard({ order, contact, is_erased, is_revealed }, action, reveal) {
  if (is_erased) return card(t('Buyer', '购买人'), el('p.muted', t('This order keeps no personal data.', '该订单已不保存个人信息。')));
  const details = facts([
    [t('Name', '姓名'), [contact.name, ' ', hasRole('sales', 'clerk') && action(t('Correct', '更正'), () => rename(order, contact.name), 'link.small')]],
    [t('Phone', '手机号'), contact.phone],
    [t('E-mail', '邮箱'), contact.email],
    ['QQ', contact.qq],
    [t('Document', '证件'), documentText(contact.document)],
    [t('Bank account', '银行账户'), joined(contact.bank, contact.account)],
    [t('Address', '收货地址'), order.delivery?.address],
    [t('Parcel', '物流信息'), order.delivery?.tracking],
    [t('Their reference', '机构单号'), order.reference],
  ]);
  const note = is_revealed && notice(t('The log notes that you have seen these details.', '本次查看已记入操作日志。'));
  return card(t('Buyer', '购买人'), [details, note], !is_revealed && button(t('Reveal details', '显示完整信息'), reveal, 'small'));
}

/** @param {any} file */
function moneyCard({ order, payments }) {
  const sum = (/** @type {string | undefined} */ amount) => isAboveZero(amount) && money(String(amount), order.currency);
  const sums = facts([
    [t('Total', '订单金额'), money(order.total, order.currency)],
    [t('Paid', '已付'), money(order.paid, order.currency)],
    [t('Refunded', '已退'), sum(order.refunded)],
    [t('Still to go back', '待退'), sum(order.refund_due)],
    [t('Fees kept', '手续费'), sum(order.fees)],
    [t('To pay by', '支付截止'), order.status === 'held' && dateTime(order.pay_by)],
  ]);
  const payment = (/** @type {any} */ one) =>
    el('li', el('div', [el('p', joined(methodName(one.method), money(one.amount, one.currency))), el('small', joined(one.payment, one.reference))]));
  return card(t('Money', '款项'), [sums, payments.length > 0 && el('ul.desk-list', payments.map(payment))]);
}

/** @param {any} file @param {Action} action */
function orderActions({ order, can_resend }, action) {
  const valid = order.tickets.filter((/** @type {any} */ { state }) => state === 'valid');
  const shipping = order.delivery?.state === 'shipped' ? t('Correct parcel number', '更正物流信息') : t('Ship', '发货');
  return [
    hasRole('sales', 'clerk') && order.delivery && order.status === 'paid' && action(shipping, () => ship(order), 'primary'),
    hasRole('sales', 'clerk') && can_resend && action(t('Resend message', '重发通知'), () => resend(order)),
    valid.length > 0 && action(t('Refund order', '整单退票'), () => refund(order, valid), 'danger'),
    UNPAID.includes(order.status) && action(t('Cancel order', '取消订单'), () => cancel(order), 'danger'),
  ];
}

/** @param {HTMLElement} view @param {string} number */
export async function showOrder(view, number) {
  const load = () => get(path`/v1/desk/orders/${number}`).then(draw);
  const reveal = () => post(path`/v1/desk/orders/${number}/reveal`, {}).then(draw);
  /** @type {Action} */
  const action = (label, work, look) => button(label, async () => (await work()) && load(), look);

  /** @param {any} file */
  function draw(file) {
    const { order } = file;
    const origin = joined(dateTime(file.placed_at), channelName(file.channel), file.sold_by, me.sellers.length > 1 && file.seller);
    const overlap = t('A traveller on this order is on another seller’s train at the same time. ', '该订单的乘车人同一时间还持有其他售票方的车票。');
    fill(view, [
      el('a.desk-back', t('← All orders', '← 全部订单'), { href: link('orders') }),
      heading(t(`Order ${order.order}`, `订单 ${order.order}`), orderActions(file, action), [badge(...orderStatus(order.status)), ' ', origin]),
      order.code === 'displaced' && notice(t('It was ended to free a document for its owner.', '该订单因解除证件占用而取消。')),
      file.has_open_conflict && notice([overlap, hasRole('sales') && action(t('Mark as settled', '标记为已处理'), () => settleConflict(order), 'small')], 'warn'),
      card(t('Tickets', '票务信息'), el('ul.desk-list', order.tickets.map((/** @type {any} */ ticket) => ticketItem(file, ticket, action)))),
      el('div.columns.desk-columns', [el('div', [buyerCard(file, action, reveal), moneyCard(file)]), card(t('History', '历史记录'), historyList(file.history, order.tickets))]),
    ]);
  }

  await load();
}
