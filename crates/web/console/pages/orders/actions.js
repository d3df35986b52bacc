// The dialogs in which staff change an order. Each says whether it has.

import { get, path, post } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { FieldError, checkbox, field, form, valuesOf } from '../../lib/form.js';
import { me } from '../../lib/session.js';
import { button, confirm, dialog, facts, messageOf, notice, toast } from '../../lib/ui.js';
import { money, t } from '../../lib/words.js';
import { joined, tripName } from './words.js';

/** @typedef {import('../../lib/dom.js').Content} Content */

const SEATS_OFFERED = 24;

/** @param {string} title @param {Content} content @param {string} verb @param {(values: Record<string, any>) => Promise<string>} work Gives what to say afterwards. */
async function ask(title, content, verb, work) {
  const news = await dialog(title, (close) => form(content, verb, async (values) => close(await work(values))));
  if (news) toast(String(news));
  return Boolean(news);
}

/** @param {any} order @param {string} action @param {unknown} [body] */
const atDesk = (order, action, body = {}) => post(path`/v1/desk/orders/${order.order}/${action}`, body);

/** The fee is quoted anew for each choice, and the refund is made at no higher one. @param {any} order @param {any[]} chosen */
export async function refund(order, chosen) {
  const valid = order.tickets.filter((/** @type {any} */ { state }) => state === 'valid');
  const label = (/** @type {any} */ one) => joined(one.name, one.seat ?? tripName(one), money(one.price, order.currency), one.used_at && t('checked in', '已检票'));
  const boxes = valid.map((/** @type {any} */ one) => checkbox(one.ticket, label(one), { checked: chosen.includes(one) && !one.used_at }));
  const waiver = me.role !== 'clerk' && checkbox('waive_fee', t('Waive the fee', '免收手续费'));
  const summary = el('div', null, { 'aria-live': 'polite' });
  /** @type {Promise<any>} */
  let quoted;

  /** @param {Record<string, any>} values */
  async function quote(values) {
    const tickets = valid.map((/** @type {any} */ { ticket }) => ticket).filter((/** @type {string} */ ticket) => values[ticket]);
    if (!tickets.length) throw new Error(t('Choose at least one ticket.', '请至少选择一张票。'));
    const wish = { tickets, waive_fee: Boolean(values.waive_fee) };
    return { wish, ...(await post(path`/v1/orders/${order.order}/cancel/quote`, wish)) };
  }

  /** @param {HTMLFormElement} node */
  async function showQuote(node) {
    const own = (quoted = quote(valuesOf(node)));
    const sums = (/** @type {any} */ { fee, refund, currency }) =>
      facts([[t('Fee', '手续费'), money(fee, currency)], [t('Goes back to the buyer', '应退金额'), el('b', money(refund, currency))]]);
    const content = await own.then(sums, (error) => notice(messageOf(error), 'warn'));
    if (own === quoted) fill(summary, content);
  }

  const news = await dialog(t('Refund tickets', '退票'), (close) => {
    const node = form([el('fieldset.desk-choice', [el('legend', t('Tickets', '选择要退的票')), boxes]), waiver, summary], t('Refund', '确认退票'), async () => {
      const { wish, fee, refund, currency } = await quoted;
      await post(path`/v1/orders/${order.order}/cancel`, { ...wish, fee });
      close(t(`${money(refund, currency)} goes back to the buyer.`, `将退还 ${money(refund, currency)}。`));
    });
    node.addEventListener('change', () => showQuote(node));
    showQuote(node);
    return node;
  });
  if (news) toast(String(news));
  return Boolean(news);
}

/** @param {any} order */
export async function cancel(order) {
  const text = t('It gives up its places, or its place in line. Anything prepaid goes back.', '取消后将释放所占席位或排队位置，预付款全额退还。');
  if (!(await confirm(t('Cancel this order?', '取消该订单？'), text, t('Cancel the order', '取消订单'), 'danger'))) return false;
  return post(path`/v1/orders/${order.order}/cancel`, {});
}

/** @param {any} order @param {any} ticket */
export async function reseat(order, ticket) {
  // The list is only a help: an offer that is not on show has none.
  const { seats } = await get(path`/v1/offers/${ticket.offer}/seats`, { class: ticket.class, from: ticket.from, to: ticket.to }).catch(() => ({ seats: [] }));
  const free = seats.filter((/** @type {any} */ seat) => seat.free).slice(0, SEATS_OFFERED);
  const box = field('seat', t('New seat', '新座位'), { maxlength: 64, hint: t('Leave it empty for the best that is free.', '留空则自动分配最佳空位。') });
  const input = /** @type {HTMLInputElement} */ (box.querySelector('input'));
  const choices = free.map((/** @type {any} */ { label }) => button(label, () => (input.value = label), 'small'));
  const content = [
    el('p', t(`${ticket.name} has seat ${ticket.seat}. The ticket gets a new code, and the buyer is told.`, `${ticket.name} 当前座位为 ${ticket.seat}。调整后将生成新的二维码并通知购买人。`)),
    box,
    choices.length > 0 && el('div.desk-seats', choices, { role: 'group', 'aria-label': t('Free seats', '空闲座位') }),
  ];
  return ask(t('Change the seat', '调整座位'), content, t('Move', '确认调整'), async ({ seat }) => {
    const { tickets } = await atDesk(order, 'reseat', { ticket: ticket.ticket, seat: seat.trim() || null });
    const now = tickets.find((/** @type {any} */ one) => one.ticket === ticket.ticket).seat;
    return t(`${ticket.name} now has seat ${now}.`, `${ticket.name} 的新座位为 ${now}。`);
  });
}

/** @param {any} order @param {string} name @param {string} [ticket] Without it, the contact is meant. */
export function rename(order, name, ticket) {
  const hint = t('For a misspelling. The document stays, so this gives no ticket to somebody else.', '仅用于更正错字。证件不变，不能用于转让。');
  return ask(t('Correct the name', '更正姓名'), field('name', t('Name', '姓名'), { value: name, maxlength: 100, hint }), t('Save', '保存'), async (values) => {
    if (!values.name.trim()) throw new FieldError('name', t('Give a name.', '请填写姓名。'));
    await atDesk(order, 'rename', { ticket, name: values.name });
    return t('The name is corrected.', '姓名已更正。');
  });
}

/** @param {any} order @param {any} ticket @param {number} issue Of its present code. */
export function reissue(order, ticket, issue) {
  const text = t(`The present code of ${ticket.name} stops working. The order’s page shows the new one.`, `${ticket.name} 现有的二维码将作废，新的二维码可在订单页查看。`);
  return ask(t('Reissue the ticket', '重新签发'), el('p', text), t('Reissue', '确认签发'), async () => {
    await post(path`/v1/orders/${order.order}/reissue`, { ticket: ticket.ticket, issue });
    return t('The ticket has a new code.', '已生成新的二维码。');
  });
}

/** @param {any} order @param {any} ticket */
export function freeDocument(order, ticket) {
  const effect =
    order.status === 'paid'
      ? t(`The tickets of ${ticket.name} in this order end, and are refunded without a fee.`, `本订单中 ${ticket.name} 的票将作废并全额退款。`)
      : t('This whole order ends.', '整个订单将被取消。');
  const content = [
    el('p', t('For a document that somebody used without its owner’s leave. Afterwards the owner can buy with it.', '适用于证件被他人冒用的情况。解除后，证件本人即可购票。')),
    notice(effect, 'warn'),
    checkbox('seen', t('I have checked that the person asking owns this document', '我已核实申请人是证件本人')),
  ];
  return ask(t('Free the document', '解除证件占用'), content, t('Free it', '确认解除'), async ({ seen }) => {
    if (!seen) throw new FieldError('seen', t('Check this first.', '请先核实。'));
    await atDesk(order, 'free-document', { ticket: ticket.ticket });
    return t('The document is free of this order.', '已解除该订单对证件的占用。');
  });
}

/** @param {any} order */
export function ship(order) {
  const hint = t('The buyer sees it. It may stay empty.', '购买人可见，可不填。');
  const box = field('tracking', t('Carrier and parcel number', '快递公司及单号'), { value: order.delivery.tracking, maxlength: 100, hint });
  return ask(t('Ship the order', '发货'), [el('p', order.delivery.address), box], t('Mark as shipped', '确认发货'), async ({ tracking }) => {
    await post(path`/v1/orders/${order.order}/ship`, { tracking });
    return t('It is marked as shipped.', '已标记发货。');
  });
}

/** @param {any} order */
export async function resend(order) {
  await atDesk(order, 'resend');
  toast(t('The message is on its way again.', '通知已安排重发。'));
  return true;
}

/** @param {any} order */
export async function settleConflict(order) {
  await atDesk(order, 'settle-conflict');
  return true;
}
