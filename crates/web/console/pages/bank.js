// Files to and from the bank, statements, and requests for invoices.

import { url } from '../lib/api.js';
import { el, fill } from '../lib/dom.js';
import { field, fields, form } from '../lib/form.js';
import { seller } from '../lib/session.js';
import { tabbed } from '../lib/tabbed.js';
import { download } from '../lib/transfer.js';
import { card } from '../lib/ui.js';
import { t } from '../lib/words.js';
import { answers } from './bank/answers.js';
import { batches } from './bank/batches.js';
import { reconcile } from './bank/reconcile.js';

/** @param {HTMLElement} body */
function invoices(body) {
  const since = field('since', t('Asked for or changed since', '申请或变更日期不早于'), { type: 'date', hint: t('If blank, all of them.', '留空则导出全部。') });
  const about = t(
    'Buyers ask for an invoice (fapiao) on their order. This list has each title, tax number and sum, for your accountant to issue them. A request is marked as changed if a refund has altered its sum since that day.',
    '购买者可在订单页申请发票。此表列出抬头、税号与金额，供财务开具。若该日期之后因退款导致金额变化，会标记为 changed。',
  );
  const save = (/** @type {Record<string, string>} */ { since }) => download(url('/v1/export/invoices', { since, seller: seller(), format: 'xlsx' }), 'invoices.xlsx');
  fill(body, card(t('Requests for invoices', '开票申请'), [el('p.muted', about), form(fields(since), t('Download the list', '下载开票清单'), save)]));
}

/** @param {HTMLElement} view @param {string[]} args */
export default (view, [current]) =>
  tabbed(view, { title: t('Bank', '银行'), base: ['bank'], current }, [
    ['batches', t('Batches', '批次'), batches],
    ['answers', t('Answers', '导入回盘'), answers],
    ['reconcile', t('Reconcile', '对账'), reconcile],
    ['invoices', t('Invoices', '发票'), invoices],
  ]);
