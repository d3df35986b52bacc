// An order's history in words.

import { el } from '../../lib/dom.js';
import { dateTime, money, t } from '../../lib/words.js';
import { gateFault, joined, methodName, refundReason, refundState } from './words.js';

/** @type {Record<string, string>} */
const MESSAGES = {
  'order.held': t('tickets held', '留票通知'),
  'order.paid': t('confirmation', '购票成功'),
  'order.expiring': t('reminder to pay', '付款提醒'),
  'order.cancelled': t('cancellation', '取消通知'),
  'order.tickets_cancelled': t('tickets refunded', '退票通知'),
  'order.changed': t('change', '改签通知'),
  'order.reseated': t('new seat', '座位调整'),
  'order.retimed': t('new time', '时间调整'),
  'order.shipped': t('shipping', '发货通知'),
  'order.resent': t('sent again', '重发'),
  'refund.returned': t('refund made', '退款通知'),
};

/** By the last part of the route that they called. @type {Record<string, string>} */
const CALLS = {
  reveal: t('revealed the personal details', '查看了完整个人信息'),
  cancel: t('cancelled or refunded', '办理了取消或退票'),
  reseat: t('changed a seat', '调整了座位'),
  resend: t('sent the message again', '重发了通知'),
  rename: t('corrected a name', '更正了姓名'),
  reissue: t('reissued a ticket', '重新签发了票'),
  ship: t('marked it as shipped', '标记了发货'),
  change: t('changed tickets', '办理了改签'),
  confirm: t('took payment', '办理了收款'),
  erase: t('asked for its erasure', '申请了删除个人信息'),
  quote: t('looked at a fee', '查看了手续费'),
  scans: t('checked it at a gate', '在检票口核验了此票'),
  print: t('printed tickets', '打印了票'),
  'free-document': t('freed a document', '解除了证件占用'),
  'settle-conflict': t('settled the overlap', '处理了行程冲突'),
};

/** @param {any} entry */
function staffLine({ member, action }) {
  const [method, route] = action.split(' ');
  const other = method === 'VIEW' ? t('looked at this order', '查看了订单') : t('worked on this order', '处理了订单');
  return `${member} ${CALLS[route.split('/').pop()] ?? other}`;
}

/** @param {any} entry @returns {[string, string?]} What happened, and its details. */
function words(entry) {
  const sum = entry.amount && money(entry.amount, entry.currency);
  switch (entry.kind) {
    case 'placed': return [t('Order placed', '已下单')];
    case 'expired': return [t('Expired', '已过期')];
    case 'paid': return [t(`Paid ${sum}`, `已支付 ${sum}`), methodName(entry.method)];
    case 'refund': return [`${refundState(entry.state)} ${sum}`, joined(methodName(entry.method), refundReason(entry.reason))];
    case 'changed': return [t('Ticket changed', '已改签')];
    case 'shipped': return [t('Shipped', '已发货')];
    case 'scanned': return [t('Let in', '已检票'), joined(entry.gate, entry.reason && t(`offline, although ${gateFault(entry.reason)}`, `离线放行，但${gateFault(entry.reason)}`))];
    case 'reissued': return [t('New code issued', '已签发新二维码')];
    case 'reseated': return [t(`Moved from seat ${entry.from} to ${entry.to}`, `座位由 ${entry.from} 调整为 ${entry.to}`)];
    case 'resent': return [t('Message queued again', '已安排重发通知')];
    case 'renamed': return [t('Name corrected', '姓名已更正')];
    case 'document_freed': return [t('Document freed for its owner', '已解除证件占用')];
    case 'recovered': return [t('The buyer set a new secret', '购买人已重设密码')];
    case 'conflict_settled': return [t('Overlap settled', '行程冲突已处理')];
    case 'message': {
      const what = entry.method === 'mail' ? t('E-mail', '邮件') : t('Text message', '短信');
      return [entry.state === 'sent' ? t(`${what} sent`, `${what}已发送`) : t(`${what} not delivered`, `${what}未能送达`), MESSAGES[entry.reason]];
    }
    default: return [staffLine(entry)];
  }
}

/** The call by which staff cause each kind of entry. @type {Record<string, string>} */
const CAUSES = { reseated: 'reseat', resent: 'resend', renamed: 'rename', reissued: 'reissue', shipped: 'ship', document_freed: 'free-document', conflict_settled: 'settle-conflict' };
const SAME_MOMENT_MS = 2000;

/** A step and the call that took it make one line. @param {any[]} entries */
function withMembers(entries) {
  const calls = new Set();
  const named = entries.map((entry) => {
    const isCause = (/** @type {any} */ call) =>
      !calls.has(call) && call.action?.split(' ')[1].endsWith(`/${CAUSES[entry.kind]}`) && Math.abs(Date.parse(call.at) - Date.parse(entry.at)) <= SAME_MOMENT_MS;
    const call = entries.find(isCause);
    calls.add(call);
    return call ? { ...entry, by: call.member } : entry;
  });
  return named.filter((entry) => !calls.has(entry));
}

/** @param {any[]} entries Newest first. @param {any[]} tickets */
export function historyList(entries, tickets) {
  const line = (/** @type {any} */ entry) => {
    const [what, details] = words(entry);
    const holder = tickets.length > 1 && tickets.find(({ ticket }) => ticket === entry.ticket)?.name;
    const isQuiet = entry.kind === 'staff' || entry.kind === 'message';
    return el(isQuiet ? 'li.quiet' : 'li', [what, el('small', joined(entry.at && dateTime(entry.at), holder, details, entry.by && t(`by ${entry.by}`, `经办：${entry.by}`)))]);
  };
  return el('ol.desk-history', withMembers(entries).map(line));
}
