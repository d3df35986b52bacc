// Verdicts: the form for one, and what came of many.

import { explain, send, upload, url } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { FieldError, fields, form, select, textArea } from '../../lib/form.js';
import { link } from '../../lib/session.js';
import { blameFile, forExcel, save, sheetFields } from '../../lib/transfer.js';
import { button, card, stats, table } from '../../lib/ui.js';
import { count, t } from '../../lib/words.js';

/** @typedef {{verdict: string, reason?: string, waive_fee: boolean}} Verdict */
/** @typedef {{line: number, order: string, problem?: {code: string, detail: string}}} Result */

/** @type {Record<string, string>} */
const CAUSES = {
  corrected: t('The applicant has corrected it since you loaded it. Look at it again.', '考生在此期间修改了报名信息，请刷新后重新审核。'),
  wrong_stage: t('Its present status does not allow this verdict.', '该报名的当前状态不允许此操作。'),
};
explain(CAUSES);

/** @type {Record<string, string>} */
export const VERDICTS = {
  approve: t('Approve', '通过'),
  waive: t('Approve, and waive the fee', '通过并免缴费'),
  return: t('Return for correction', '退回修改'),
  reject: t('Reject', '不通过'),
};

/** Those worth offering. The server has the last word. @param {string} status */
export function verdictsFor(status) {
  /** @type {Record<string, string[]>} */
  const others = { held: ['waive', 'reject'], paid: ['reject'], expired: ['approve', 'waive'], rejected: ['approve', 'waive'] };
  return ['submitted', 'returned'].includes(status) ? Object.keys(VERDICTS) : (others[status] ?? []);
}

/** @param {string[]} choices @param {(verdict: Verdict) => unknown} decide */
export function verdictForm(choices, decide) {
  const needsReason = (/** @type {string} */ choice) => ['return', 'reject'].includes(choice);
  const reason = textArea('reason', t('Reason', '审核意见'), { rows: 2, maxlength: 500, hint: t('The applicant reads this. Whoever is rejected gets back what they paid.', '考生可见。不通过时，已缴费用将退回。') });
  reason.hidden = !needsReason(choices[0]);
  const which = select('verdict', t('Verdict', '审核结果'), choices.map((choice) => [choice, VERDICTS[choice]]), { change: ({ target }) => (reason.hidden = !needsReason(target.value)) });
  return form([which, reason], t('Give the verdict', '提交审核结果'), ({ verdict, reason }) => {
    if (!needsReason(verdict)) return decide({ verdict: 'approve', waive_fee: verdict === 'waive' });
    if (!reason.trim()) throw new FieldError('reason', t('Say why.', '请填写原因。'));
    return decide({ verdict, reason, waive_fee: false });
  });
}

/** @param {Result[]} rows @param {(row: Result) => import('../../lib/dom.js').Content} who */
export function outcome(rows, who) {
  const refused = rows.filter(({ problem }) => problem);
  const cause = (/** @type {Result} */ { problem }) => problem && (CAUSES[problem.code] ?? problem.detail);
  return [
    stats([[t('Decided', '已处理'), count(rows.length - refused.length)], [t('Not decided', '未能处理'), count(refused.length)]]),
    refused.length > 0 && table([[t('Application', '报名'), who], [t('Cause', '原因'), cause]], refused.slice(0, 500)),
  ];
}

/** @param {HTMLElement} body @param {{id: string}} exam */
export function fromFile(body, { id }) {
  const result = el('div');
  const take = async (/** @type {string} */ status) => save(forExcel(await (await send(url(`/v1/exams/${id}/applications.csv`, { status }))).blob()), `applications-${id}.csv`);
  /** @param {Record<string, any>} values */
  async function submit({ file, encoding }) {
    fill(result, null);
    const { rows, skipped } = await upload(`/v1/exams/${id}/reviews`, file, { encoding }).catch(blameFile);
    const passedOver = skipped > 0 && el('p.muted', t(`Rows without a verdict: ${count(skipped)}`, `未填写审核结果的行：${count(skipped)}`));
    const who = (/** @type {Result} */ { line, order }) => t(`Line ${line}: ${order}`, `第 ${line} 行：${order}`);
    fill(result, card(t('Results', '处理结果'), [outcome(rows, who), passedOver], el('a', t('See the applications', '查看报名'), { href: link('reviews', id, 'all') })));
  }
  const how = t('Fill in the column “verdict” with approve, return or reject, and “reason” for the last two. Put yes in “waive_fee” to waive the fee.', '在 verdict 列填写“通过”“退回”或“不通过”，后两者须在 reason 列写明原因。免缴费请在 waive_fee 列填“是”。');
  fill(body, [
    el('div.columns', [
      card(t('1. Download the list', '1. 下载名单'), [el('p.muted', how), el('div.actions', [button(t('Those to review', '待审核名单'), () => take('submitted')), button(t('All applications', '全部报名'), () => take(''))])]),
      card(t('2. Send it back', '2. 上传审核结果'), form(fields(sheetFields(t('The filled-in list', '填写好的名单'))), t('Give the verdicts', '提交审核结果'), submit)),
    ]),
    result,
  ]);
}
