// One list of all that needs a person, the most pressing first.

import { Problem, get, path, post } from '../lib/api.js';
import { el, fill, useStyle } from '../lib/dom.js';
import { hasRole, link } from '../lib/session.js';
import { badge, button, card, confirm, empty, heading, linkButton, messageOf, notice, toast } from '../lib/ui.js';
import { count, dateTime, money, t } from '../lib/words.js';
import { gateFault, joined, methodName, tripName, tripTime } from './orders/words.js';

/** @typedef {import('../lib/dom.js').Content} Content */
/** Each of its `decisions` has a label, a question and what is then sent. @typedef {{title: string, kind: [string, string], text?: Content, details?: Content, order?: string, page?: string, decisions?: [string, string, () => Promise<unknown>][]}} Task */

const PAGE = 25;

/** @type {Record<string, [title: string, text: string]>} */
const MONEY = {
  late_payment: [t('A payment came too late', '付款逾期'), t('The hold had ended, and there was no place left.', '到账时订单已过期，且没有余票。')],
  failed_refund: [t('A refund failed', '退款失败'), t('The buyer is still owed this.', '该笔款项尚未退给购买人。')],
  double_refund: [t('A refund was paid twice', '重复退款'), t('It was paid by hand, and then by the provider too.', '已人工退款，之后支付渠道又退了一次。')],
  returned_debit: [t('The bank took a debit back', '银行退回扣款'), t('The tickets may have been used, or already refunded.', '票可能已使用或已退款。')],
  cash_refund: [t('Cash is to be paid out', '现金待退'), t('The buyer collects it at the counter.', '由购买人到柜台领取。')],
  shop_refund: [t('The shop has to refund', '商户待退款'), t('The shop took this money, and pays it back.', '款项由商户代收，应由商户退还。')],
  imported_refund: [t('An imported ticket is to be refunded', '导入票待退款'), t('It was paid in the earlier system.', '该款项在原系统中支付。')],
};

/** @type {Record<string, [label: string, question: string]>} */
const DECISIONS = {
  seat: [t('Give tickets', '出票'), t('The buyer gets tickets for this money, if a place is free or in reserve.', '如有余票或预留票，将用这笔款项出票。')],
  refund: [t('Send refund', '发起退款'), t('The money goes back the way that it came.', '款项将原路退回。')],
  paid_by_hand: [t('Paid by hand', '已人工退款'), t('Only if the buyer has the money. Nothing more is sent.', '请确认购买人已收到款项，系统不会再退款。')],
  dismiss: [t('Dealt with', '已处理'), t('It leaves this list, and no money moves.', '将从待办中移除，不涉及款项变动。')],
};

/** @type {Record<string, string>} */
const ALERTS = {
  saturation: t('The server is overloaded', '服务器过载'),
  stalled_journal: t('Orders cannot be stored', '订单无法写入'),
  stalled_folding: t('Reports are falling behind', '报表数据滞后'),
  low_disk: t('The disk is nearly full', '磁盘空间不足'),
  late_payments: t('Payments are coming late', '出现逾期付款'),
  failed_audit: t('The audit found a fault', '对账审计发现异常'),
  stalled_outbox: t('An outside service is not answering', '外部服务无响应'),
  overdue_draw: t('A draw is overdue', '抽签逾期未完成'),
  no_writer: t('A seller takes no orders', '售票方无法接单'),
  database_away: t('The database cannot be reached', '无法连接数据库'),
  clock_jump: t('The clock has jumped', '服务器时钟跳变'),
  wrong_payments: t('Payments do not match their orders', '付款与订单不符'),
};
/** Their causes are in the list themselves. */
const LISTED_ALERTS = ['tasks', 'trip_conflict', 'undelivered_events'];

/** @returns {Promise<Task[]>} */
async function alerts() {
  const firing = (await get('/v1/alerts')).alerts.filter((/** @type {any} */ { name }) => !LISTED_ALERTS.includes(name));
  return firing.map((/** @type {any} */ { name, since, detail }) => ({
    title: ALERTS[name] ?? name.replaceAll('_', ' '),
    kind: [t('Alert', '告警'), 'bad'],
    text: detail.replaceAll('`', ''),
    details: dateTime(since),
  }));
}

/** @returns {Promise<Task[]>} */
async function destinations() {
  const { webhooks, messages } = await get('/v1/webhooks');
  /** @type {Record<string, string>} */
  const names = { mail: t('Mail to buyers', '购买人邮件'), sms: t('Text messages', '短信'), staff_mail: t('Mail to staff', '员工邮件') };
  const failing = [...webhooks, ...messages].filter(({ state }) => state !== 'working');
  return failing.map(({ name, seller, backlog, failure }) => ({
    title: t(`Not delivered: ${names[name] ?? name}`, `发送失败：${names[name] ?? name}`),
    kind: [t('Messages', '消息'), 'bad'],
    text: failure,
    details: joined(seller, t(`${count(backlog)} waiting`, `${count(backlog)} 条待发送`)),
    page: hasRole() ? 'messages' : undefined,
  }));
}

/** @param {number} limit @returns {Promise<Task[]>} */
async function moneyTasks(limit) {
  return (await get('/v1/tasks', { limit })).tasks.map((/** @type {any} */ task) => {
    const [title, text] = MONEY[task.kind] ?? [task.kind, task.cause];
    const deadline = task.deadline && t(`settles itself on ${dateTime(task.deadline)}`, `将于 ${dateTime(task.deadline)} 自动处理`);
    const decision = (/** @type {string} */ decision) => [...DECISIONS[decision], () => post(path`/v1/tasks/${task.task}`, { decision })];
    return {
      title: joined(title, money(task.amount, task.currency)),
      kind: [t('Money', '款项'), 'warn'],
      text: task.kind === 'failed_refund' ? `${text} (${task.cause})` : text,
      details: joined(methodName(task.method), dateTime(task.since), deadline),
      order: task.order,
      decisions: task.decisions.map(decision),
    };
  });
}

/** @param {number} limit @returns {Promise<Task[]>} */
async function ordersAndExams(limit) {
  const { reviews, trip_conflicts } = await get('/v1/desk/tasks', { limit });
  const review = (/** @type {any} */ { name, applications }) => ({
    title: name,
    kind: [t('Review', '审核'), 'info'],
    text: t(`Applications in review: ${count(applications)}`, `${count(applications)} 份报名正在审核`),
    page: 'reviews',
  });
  const overlap = (/** @type {any} */ trip) => ({
    title: t('One traveller is on two trains at once', '同一乘车人行程冲突'),
    kind: [t('Journey', '行程'), 'info'],
    text: t('The other ticket is with another seller. Refund one of them, or leave both.', '另一张票由其他售票方售出。可退掉其中一张，或保持不变。'),
    details: joined(tripName(trip), tripTime(trip)),
    order: trip.order,
    decisions: [[t('Leave it', '保持不变'), t('The ticket stays valid, and leaves this list.', '车票继续有效，并从待办中移除。'), () => post(path`/v1/desk/orders/${trip.order}/settle-conflict`, {})]],
  });
  return [...reviews.map(review), ...trip_conflicts.map(overlap)];
}

/** @returns {Promise<Task[]>} */
async function gateConflicts() {
  return (await get('/v1/gate/conflicts')).conflicts.map((/** @type {any} */ one) => ({
    title: t('An offline gate let somebody in wrongly', '离线检票放行有误'),
    kind: [t('Gate', '检票'), 'info'],
    text: t(`It would have refused the ticket: ${gateFault(one.cause)}.`, `如果在线则会拒绝：${gateFault(one.cause)}。`),
    details: joined(tripName(one), one.gate, dateTime(one.at)),
    order: one.order,
    decisions: [[...DECISIONS.dismiss, () => post(path`/v1/gate/conflicts/${one.conflict}/dismiss`, {})]],
  }));
}

/** Each with the roles that may ask it. @type {[(limit: number) => Promise<Task[]>, string[]][]} */
const SOURCES = [
  [alerts, ['sales', 'finance']],
  [destinations, ['sales']],
  [moneyTasks, ['sales', 'finance']],
  [ordersAndExams, ['sales', 'reviewer']],
  [gateConflicts, ['sales', 'finance']],
];

/** @param {Task} task @param {() => Promise<void>} reload */
function item({ title, kind, text, details, order, page, decisions = [] }, reload) {
  const buttons = decisions.map(([label, question, send]) => {
    const decide = async () => {
      if (!(await confirm(title, question, label))) return;
      await send();
      toast(t('Done.', '已处理。'));
      await reload();
    };
    return button(label, decide, 'small');
  });
  const about = [el('p', [el('b', title), badge(...kind)]), el('p', text), el('small', [order && [el('a', order, { href: link('orders', order) }), ' · '], details])];
  return el('li', [el('div', about), el('div.actions', [buttons, page && linkButton(t('Open', '前往处理'), link(page), 'small')])]);
}

/** @param {HTMLElement} view */
export default async function (view) {
  let shown = PAGE;

  // All that is shown is asked for again, since colleagues settle tasks too.
  async function load() {
    const answers = await Promise.allSettled(SOURCES.filter(([, roles]) => hasRole(...roles)).map(([source]) => source(shown + 1)));
    const tasks = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
    const failures = answers.flatMap((answer) => (answer.status === 'rejected' ? [answer.reason] : []));
    // What concerns the whole server is not for the members of one seller.
    const failure = failures.find((error) => !(error instanceof Problem && error.status === 403));
    const showMore = () => {
      shown += PAGE;
      return load();
    };
    const list = el('ul.desk-list', tasks.slice(0, shown).map((task) => item(task, load)));
    fill(view, [
      heading(t('To do', '待办'), button(t('Refresh', '刷新'), load)),
      failure && notice(t(`This list is not complete. ${messageOf(failure)}`, `列表不完整。${messageOf(failure)}`), 'bad'),
      (tasks.length > 0 || !failure) && card(null, [
        tasks.length ? list : empty(t('Nothing needs you at the moment.', '目前没有待办事项。')),
        tasks.length > shown && el('div.desk-more', button(t('Show more', '显示更多'), showMore)),
      ]),
    ]);
  }

  await useStyle('orders/style.css', import.meta.url);
  await load();
}
