// Files with a person on each row: an institution's orders, and the tickets that an old system sold.

import { get, path, send, url } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { fields, form, select } from '../../lib/form.js';
import { link, seller } from '../../lib/session.js';
import { blameFile, saveTable, sheetFields } from '../../lib/transfer.js';
import { badge, button, card, empty, notice, stats, table } from '../../lib/ui.js';
import { count, orderStatus, t } from '../../lib/words.js';
import { ownKeys } from './keys.js';

/** @typedef {{line: number, status: number, secret?: string, old_order?: string, name?: string, ticket?: number, order?: any, problem?: {code: string, detail: string}}} Row */

const MOST_SHOWN = 200;

/** @type {Record<string, string>} */
const CAUSES = {
  sold_out: '余票不足',
  not_on_sale: '当前不在销售期',
  person_limit: '此人已达限购数量',
  trip_conflict: '与此人的其他行程冲突',
  repeated_row: '与前面的行重复',
  unknown_offer: '找不到该场次',
  order_ended: '此前的订单已结束',
};

/** @param {Row} row */
const causeOf = ({ problem }) => problem && t(problem.detail, CAUSES[problem.code] ?? `内容有误：${problem.detail}`);
/** @param {Row} row */
const ticketOf = ({ order, ticket }) => order?.tickets[ticket ?? 0];
/** @param {Row} row */
const nameOf = (row) => ticketOf(row)?.name ?? row.name;

/** @param {Row[]} rows */
function saveResults(rows) {
  const head = t(['Line', 'Name', 'Result', 'Order', 'Seat', 'Cause', 'Secret'], ['行号', '姓名', '结果', '订单号', '座位', '原因', '订单密码']);
  const cells = rows.map((row) => [row.line, nameOf(row), orderStatus(row.order?.status ?? 'refused')[0], row.order?.order, ticketOf(row)?.seat, causeOf(row), row.secret]);
  saveTable([head, ...cells], 'results.csv');
}

/** Reads as much as came: a reply that breaks off still tells of the rows before. @param {Response} response @returns {Promise<Row[]>} */
async function rowsOf(response) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  let text = '';
  for (let piece; (piece = await reader.read().catch(() => null)) && !piece.done; ) text += piece.value;
  return text.split('\n').slice(0, -1).map((line) => JSON.parse(line));
}

/** @param {Response} response */
async function results(response) {
  const rows = await rowsOf(response);
  const [refused, taken] = [rows.filter(({ problem }) => problem), rows.filter(({ problem }) => !problem)];
  const earlier = taken.filter(({ status }) => status === 200).length;
  const ignored = response.headers.get('onsale-ignored-columns');
  const shown = table(
    [
      [t('Line', '行号'), ({ line }) => line],
      [t('Name', '姓名'), nameOf],
      [t('Result', '结果'), ({ order }) => (order ? badge(...orderStatus(order.status)) : badge(t('Refused', '未成功'), 'bad'))],
      [t('Order or cause', '订单或原因'), (row) => causeOf(row) ?? (row.order.order && el('a.mono', row.order.order, { href: link('orders', row.order.order) }))],
    ],
    [...refused, ...taken].slice(0, MOST_SHOWN),
  );
  const content = [
    stats([[t('Taken', '成功'), count(taken.length - earlier)], [t('Sent before', '此前已提交'), count(earlier)], [t('Refused', '未成功'), count(refused.length)]]),
    rows.length < Number(response.headers.get('onsale-rows')) && notice(t('The answer broke off. Send the same file again: nothing is ordered twice.', '响应中断，请重新提交同一文件，不会重复下单。'), 'bad'),
    refused.length > 0 && notice(t('Correct the refused rows, and send the whole file again. The others add nothing.', '请修改未成功的行后重新提交整个文件，其余行不会重复处理。'), 'warn'),
    ignored && notice(t('Columns that were not read: ', '未读取的列：') + decodeURIComponent(ignored)),
    rows.some(({ secret }) => secret) && notice(t('The downloaded results have each order’s secret. Give each to its buyer only.', '下载的结果含有各订单的密码，请只交给对应的购票人。')),
    shown,
    rows.length > MOST_SHOWN && el('p.muted', t('Download the results to see every row.', '下载结果可查看全部行。')),
  ];
  return card(t('Results', '处理结果'), content, button(t('Download the results', '下载结果'), () => saveResults(rows), 'small'));
}

/**
 * @param {HTMLElement} body
 * @param {{title: string, about: string, verb: string, example: string[][], more?: HTMLElement, address: (values: Record<string, any>) => string, query?: import('../../lib/api.js').Query}} job
 */
async function uploader(body, { title, about, verb, example, more, address, query }) {
  /** @type {{id: string, name: string, classes: string[][]}[]} */
  const listings = (await get('/v1/catalog/listings', { seller: seller() })).listings;
  const classes = listings.flatMap(({ id, name, classes }) => classes.map(([own, label]) => [`${id} ${own}`, `${name} · ${label}`]));
  const result = el('div');
  /** @param {Record<string, any>} values */
  async function submit(values) {
    const [offer, own] = values.what.split(' ');
    fill(result, null);
    const response = await send(url(address(values), { ...query, offer, class: own, encoding: values.encoding }), { method: 'POST', body: values.file }).catch(blameFile);
    fill(result, await results(response)).scrollIntoView({ block: 'nearest' });
  }
  const what = select('what', t('Event and class', '场次与票档'), [['', t('As each row says', '以文件中各行为准')], ...classes]);
  const sample = button(t('Get an example', '下载模板'), () => saveTable(example, 'example.csv'), 'link');
  fill(body, [card(title, [el('p.muted', about), form([fields([more, what]), fields(sheetFields(t('File', '文件')))], verb, submit, { more: sample })]), result]);
}

/** @param {HTMLElement} body */
export async function bulkOrders(body) {
  const names = (await ownKeys()).filter(({ role }) => role === 'institution').map(({ name }) => [name, name]);
  if (names.length === 0) return fill(body, card(null, empty([t('Group orders belong to an institution. ', '团体订单须归属于某个机构。'), el('a', t('Issue it a key first.', '请先为其发放密钥。'), { href: link('customers', 'keys') })])));
  return uploader(body, {
    title: t('Order for an institution', '为机构批量下单'),
    about: t('A person on each row. Rows with the same group make one order, and sit together. The orders are held until they are paid.', '每行一人，分组相同的行合为一单并安排相邻座位。订单在支付前为保留状态。'),
    verb: t('Place the orders', '提交订单'),
    example: t([['name', 'document_type', 'document_number', 'group'], ['Li Wei', 'passport', 'E12345678', '1']], [['姓名', '证件类型', '证件号码', '分组'], ['李伟', '护照', 'E12345678', '1']]),
    more: select('institution', t('Institution', '机构'), names),
    address: ({ institution }) => path`/v1/keys/${institution}/orders`,
    query: { seller: seller() },
  });
}

/** @param {HTMLElement} body */
export const oldTickets = (body) =>
  uploader(body, {
    title: t('Import tickets that another system sold', '导入旧系统已售的票'),
    about: t('A ticket on each row. They become paid orders, and their money stays with the old system. Import before the sale opens here.', '每行一张票，导入后成为已支付订单，票款仍留在旧系统。请在本系统开售前导入。'),
    verb: t('Import the tickets', '导入'),
    example: t(
      [['order', 'train', 'date', 'from', 'to', 'class', 'seat', 'price', 'name', 'document_type', 'document'], ['E1001', '', '', '', '', '', '', '553.00', 'Li Wei', 'passport', 'E12345678']],
      [['订单号', '车次', '乘车日期', '出发站', '到达站', '席别', '座位', '票价', '姓名', '证件类型', '证件号码'], ['E1001', '', '', '', '', '', '', '553.00', '李伟', '护照', 'E12345678']],
    ),
    address: () => '/v1/import/tickets',
  });
