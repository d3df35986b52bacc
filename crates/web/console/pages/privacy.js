// How long personal data is kept, and erasing an order's when somebody asks.

import { get, path, post, Problem } from '../lib/api.js';
import { el, fill } from '../lib/dom.js';
import { field, FieldError, fields, form } from '../lib/form.js';
import { link } from '../lib/session.js';
import { card, confirm, facts, heading, notice, table } from '../lib/ui.js';
import { count, dateTime, money, orderStatus, t } from '../lib/words.js';

/** @type {Record<string, string>} */
const waitsFor = {
  decision: t('It is still unpaid, in line or in review.', '该订单仍在待支付、排队或审核中。'),
  ticket: t('Its tickets can still be used.', '该订单的票仍可使用。'),
  money: t('A payment or a refund is still under way.', '该订单仍有付款或退款未完成。'),
  delivery: t('Its goods have not been shipped.', '该订单的商品尚未发货。'),
  day: t('It was placed or ran out less than a day ago.', '该订单下单或过期未满一天。'),
};

/** @param {number} days */
const retention = (days) =>
  card(t('How long personal data is kept', '个人信息保存期限'), [
    el('p', [
      t('An order is erased by itself ', '订单的最后一场活动或行程结束 '),
      el('strong', t(`${count(days)} days`, `${count(days)} 天`)),
      t(' after its last event or journey has ended.', '后，个人信息自动删除。'),
    ]),
    el('p', [
      el('strong', t('What goes: ', '删除的内容：')),
      t('names, documents, phones, addresses, bank accounts, invoice details, answers and photos.', '姓名、证件、电话、邮箱、地址、银行账户、发票信息、报名资料和照片。'),
    ]),
    el('p', [el('strong', t('What stays: ', '保留的内容：')), t('order numbers, seats, prices, payments, refunds and the ledger.', '订单号、座位、价格、付款、退款和账目。')]),
    el('p.muted', t('Whoever runs the server sets this period. Backups keep what they had when they were made.', '期限由服务器管理员设置。备份中仍保留备份当时的数据。')),
  ]);

/** @param {string} number */
const find = (number) =>
  get(path`/v1/orders/${number}`).catch((error) => {
    throw error instanceof Problem && error.status === 404 ? new FieldError('order', error.message) : error;
  });

/** Shows whose it is first, since a mistyped number can be somebody else's. @param {any} order */
const isMeant = (order) =>
  confirm(
    t(`Erase order ${order.order}?`, `删除订单 ${order.order} 的个人信息？`),
    [
      facts([
        [t('People', '持票人'), [...new Set(order.tickets.map((/** @type {{name: string}} */ ticket) => ticket.name))].join(t(', ', '、'))],
        [t('Status', '状态'), orderStatus(order.status)[0]],
        [t('Total', '金额'), money(order.total, order.currency)],
      ]),
      el('p', t('This cannot be undone. The buyer will no longer be able to open the order.', '删除后无法恢复，购票人将无法再查看该订单。')),
    ],
    t('Erase for good', '永久删除'),
    'danger',
  );

/** @param {{order: string, waits_for?: string}} answer */
const outcome = ({ order, waits_for }) =>
  waits_for
    ? notice([t(`Order ${order} will be erased as soon as it can be. `, `订单 ${order} 将在条件满足后自动删除。`), waitsFor[waits_for]], 'warn')
    : notice(t(`The personal data of order ${order} has been erased.`, `订单 ${order} 的个人信息已删除。`), 'good');

/** @param {{order: string, asked_at: string}[]} rows */
const waitingTable = (rows) =>
  table(
    [
      [t('Order', '订单号'), ({ order }) => el('a', order, { href: link('orders', order) })],
      [t('Asked for', '申请时间'), ({ asked_at }) => dateTime(asked_at)],
    ],
    rows,
    t('No request is waiting.', '没有等待中的申请。'),
  );

/** @param {HTMLElement} view */
export default async function (view) {
  const privacy = await get('/v1/privacy');
  const result = el('div', null, { role: 'status' });
  const waiting = el('div', waitingTable(privacy.waiting));

  /** @param {Record<string, any>} values @param {HTMLFormElement} node */
  async function erase(values, node) {
    fill(result, null);
    const order = await find(values.order.trim());
    if (order.erasure !== 'done' && !(await isMeant(order))) return;
    fill(result, outcome(await post(path`/v1/orders/${order.order}/erase`)));
    node.reset();
    fill(waiting, waitingTable((await get('/v1/privacy')).waiting));
  }

  const hint = t('Erasing cancels nothing. An order that is still in use is erased once it is over.', '删除个人信息不会取消订单。仍在使用的订单将在结束后自动删除。');
  const number = field('order', t('Order number', '订单号'), { required: true, maxlength: 64, pattern: '.*\\S.*', hint });
  fill(view, [
    heading(t('Privacy', '隐私')),
    retention(privacy.retention_days),
    card(t('Erase an order on request', '按申请删除个人信息'), [form(fields(number), t('Continue', '继续'), erase), result]),
    card(t('Waiting to be erased', '等待删除'), waiting),
  ]);
}
