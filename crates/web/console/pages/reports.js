// Reports, as downloads: each reads all of a seller's orders, which no page should wait for.

import { get, path, url } from '../lib/api.js';
import { el, fill } from '../lib/dom.js';
import { FieldError, checkbox, field, fields, form, select } from '../lib/form.js';
import { hasRole, link, seller } from '../lib/session.js';
import { card, empty, heading, notice, toast } from '../lib/ui.js';
import { t } from '../lib/words.js';
import { describe } from './sale/list.js';

/** @typedef {import('./sale/types.js').Summary} Summary */
/** @typedef {{name: string, title: string, about: string, roles: string[], inputs: () => import('../lib/dom.js').Content}} Report */

const FORMATS = [
  ['xlsx', t('Excel workbook', 'Excel 工作簿')],
  ['spreadsheet_csv', t('CSV, for a spreadsheet', 'CSV（用表格软件打开）')],
  ['csv', t('CSV, for another system', 'CSV（导入其他系统）')],
];

const days = () => [field('from', t('From', '开始日期'), { type: 'date' }), field('to', t('To', '结束日期'), { type: 'date' })];

/** @type {Report} */
const SALES = {
  name: 'sales',
  title: t('Sales', '销售报表'),
  about: t('Tickets sold and returned, with their money, by day, event or train, and class. The sums agree with the ledger.', '按日期、活动或车次、票档统计售票、退票和金额，与总账一致。'),
  roles: ['sales', 'finance'],
  inputs: days,
};

/** @type {Report} */
const LOAD = {
  name: 'load',
  title: t('Load by leg', '区间客座率'),
  about: t('How full each train is between each two stops, by its date of travel.', '按开行日期列出各车次每个区间的上座情况。'),
  roles: ['sales', 'finance'],
  inputs: days,
};

/** @type {Report} */
const MANIFEST = {
  name: 'manifest',
  title: t('Manifest', '人员名单'),
  about: t('Everyone with a ticket, their seats, and who has been checked in. Each download is logged.', '所有持票人及其座位、检票情况。每次下载都会记入日志。'),
  roles: ['sales'],
  inputs: () => checkbox('full', t('Show documents and phones in full', '显示完整证件号和手机号')),
};

/** @type {Report[]} */
const RECORDS = [
  {
    name: 'tickets',
    title: t('All tickets', '全部票据'),
    about: t('A row for each ticket ever ordered, with its holder’s name. Each download is logged.', '每张票一行，含持票人姓名。每次下载都会记入日志。'),
    roles: ['sales', 'finance'],
    inputs: () => null,
  },
  { name: 'payments', title: t('Payments', '收付款明细'), about: t('Each sum that a provider has taken or paid back.', '各支付渠道的每笔收款和退款。'), roles: ['finance'], inputs: days },
  { name: 'ledger', title: t('Ledger', '总账'), about: t('Each entry, with its debit and credit account.', '每条分录及其借贷科目。'), roles: ['finance'], inputs: days },
  {
    name: 'invoices',
    title: t('Invoice requests', '开票申请'),
    about: t('What buyers have asked an invoice for, by tax rate. Each download is logged.', '购票人的开票申请，按税率分列。每次下载都会记入日志。'),
    roles: ['finance'],
    inputs: () => field('since', t('New or changed since', '此日期后新增或变更'), { type: 'date' }),
  },
];

/** @param {Report} report @param {import('../lib/api.js').Query} scope */
function reportCard({ name, title, about, inputs }, scope) {
  /** @param {Record<string, any>} values */
  function download(values) {
    if (values.from && values.to && values.to < values.from) throw new FieldError('to', t('This is before the first day.', '结束日期早于开始日期。'));
    // Programs go by the columns' own names.
    const language = values.format === 'csv' ? undefined : t('en', 'zh');
    // The browser saves it as it comes, however large it is.
    el('a', null, { href: url(`/v1/export/${name}`, { ...scope, ...values, language }), download: true }).click();
    toast(t('The download is starting. During a rush it gives way to buyers.', '即将开始下载。抢购高峰期间会放慢，以保证购票顺畅。'));
  }
  const content = fields([inputs(), select('format', t('Format', '格式'), FORMATS)]);
  return card(title, [el('p.muted', about), form(content, t('Download', '下载'), download)]);
}

/** @param {Report[]} reports @param {import('../lib/api.js').Query} scope */
const cards = (reports, scope) => el('div.columns', reports.filter(({ roles }) => hasRole(...roles)).map((report) => reportCard(report, scope)));

/** @param {string} id */
async function ofOffer(id) {
  /** @type {Summary} */
  const offer = await get(path`/v1/live/offers/${id}`);
  const reports = { timetable: [SALES, LOAD], run: [SALES, LOAD, MANIFEST], exam: [SALES] }[offer.kind] ?? [SALES, MANIFEST];
  const note = [el('a', offer.name, { href: link('sale', id) }), ` · ${describe(offer)}`];
  return [heading(t('Reports', '报表'), el('a', t('All reports', '全部报表'), { href: link('reports') }), note), cards(reports, { offer: id })];
}

async function ofSeller() {
  const title = t('Reports', '报表');
  if (!seller()) return [heading(title), card(null, empty(t('Nothing is on sale yet.', '目前还没有在售项目。')))];
  const sale = el('a', t('Live sale', '销售实况'), { href: link('sale') });
  const pointer = t(
    ['For a manifest, or the reports of one event or train, open it under ', sale, ' and choose Reports.'],
    ['如需人员名单或单个活动、车次的报表，请在', sale, '中打开该项目，再选择“报表”。'],
  );
  const note = t('Leave the dates empty for all days.', '不填日期则包含全部日期。');
  // Timetables are listed first.
  const hasTrains = (await get('/v1/live/offers', { seller: seller() })).offers[0]?.kind === 'timetable';
  return [heading(title, null, note), hasRole('sales') && notice(pointer), cards([SALES, ...(hasTrains ? [LOAD] : []), ...RECORDS], { seller: seller() })];
}

/** @param {HTMLElement} view @param {string[]} args */
export default async function (view, [id]) {
  fill(view, id ? await ofOffer(id) : await ofSeller());
}
