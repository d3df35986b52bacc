// Checks the bank's answer, and then applies it.

import { upload } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { field, fields, form } from '../../lib/form.js';
import { seller } from '../../lib/session.js';
import { blameFile, sheetFields } from '../../lib/transfer.js';
import { button, card, notice, table } from '../../lib/ui.js';
import { count, money, t } from '../../lib/words.js';

/** @typedef {{currency: string, effects: {effect: string, count: number, total: string}[], remarks: {line: number, reference: string, effect: string}[]}} Summary */

/** @type {Record<string, string>} */
const EFFECTS = {
  new: t('Answered for the first time', '首次回盘'),
  revised: t('Differs from an earlier answer', '与此前回盘不一致'),
  repeated: t('Known already; nothing changes', '此前已导入，不作处理'),
  pending: t('The bank has not decided yet', '银行处理中'),
  settled: t('Paid; the tickets are issued', '扣款成功，已出票'),
  unwanted: t('Paid late or twice; the money goes back or to staff', '逾期或重复扣款，将退回或转人工'),
  released: t('Not paid; the places are released', '扣款失败，座位已释放'),
  reversed: t('Taken back; the tickets are void', '扣款被退回，票已作废'),
  reversed_for_staff: t('Taken back too late; see To do', '扣款被退回，请在待办中处理'),
  refunded: t('Refund paid', '退款成功'),
  refund_failed: t('Refund failed; see To do', '退款失败，请在待办中处理'),
  overruled: t('Contradicts an earlier answer, which stands; ask the bank', '与此前回盘矛盾，以此前为准，请向银行核实'),
};

/** @param {Summary} summary */
const tables = ({ currency, effects, remarks }) => [
  table([[t('Outcome', '结果'), ({ effect }) => EFFECTS[effect]], [t('Rows', '笔数'), (row) => count(row.count), 'number'], [t('Total', '金额'), ({ total }) => money(total, currency), 'number']], effects),
  remarks.length > 0 && [
    el('h3', t('Rows to look at', '需要留意的行')),
    table([[t('Line', '行号'), ({ line }) => line], [t('Reference', '流水号'), ({ reference }) => el('code', reference)], [t('Outcome', '结果'), ({ effect }) => EFFECTS[effect]]], remarks.slice(0, 500)),
  ],
];

/** @param {HTMLElement} body */
export function answers(body) {
  const result = el('div');
  /** @param {Record<string, any>} values */
  async function check({ file, ...options }) {
    const send = (/** @type {boolean} */ dry_run) => upload('/v1/bank/answers', file, { ...options, seller: seller(), dry_run });
    const apply = async () => fill(result, card(t('Imported', '已导入'), tables(await send(false))));
    fill(result, null);
    const content = [notice(t('The file adds up. Nothing has been changed yet.', '文件校验通过，尚未作任何更改。')), tables(await send(true).catch(blameFile))];
    fill(result, card(t('Checked', '校验结果'), [content, el('div.actions.end', button(t('Import it', '确认导入'), apply, 'primary'))])).scrollIntoView({ block: 'nearest' });
  }
  const totals = el('details', [
    el('summary', t('The file has no totals row', '文件没有合计行')),
    fields([field('count', t('The bank’s count of rows', '银行给出的总笔数'), { type: 'number', min: 0 }), field('total', t('The bank’s total', '银行给出的总金额'), { inputmode: 'decimal' })]),
  ]);
  const node = form([fields(sheetFields(t('The bank’s file', '回盘文件'))), totals], t('Check the file', '校验文件'), check);
  // What was checked is no longer what the form shows.
  node.addEventListener('input', () => fill(result, null));
  const about = t('Nothing is applied unless the whole file is right. Importing a file twice does no harm.', '整个文件无误才会生效，重复导入不会造成影响。');
  fill(body, [card(t('Import the bank’s answer', '导入银行回盘'), [el('p.muted', about), node]), result]);
}
