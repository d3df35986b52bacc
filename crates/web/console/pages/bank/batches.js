// Debits and refunds that go to the bank as a file.

import { explain, get, post, url } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { redraw, seller } from '../../lib/session.js';
import { csv, download, forExcel, save } from '../../lib/transfer.js';
import { badge, button, card, confirm, table, toast } from '../../lib/ui.js';
import { count, dateTime, money, t } from '../../lib/words.js';

/** @typedef {{batch: number, kind: 'debits' | 'refunds', made_at: string, count: number, total: string, currency: string, complete: boolean, unanswered: number}} Batch */

const MOST_SHOWN = 200;
const kinds = { debits: t('Debits', '代扣'), refunds: t('Refunds', '退款') };

explain({
  batch_answered: t('The bank has answered some of this batch, so it has the file already.', '银行已对该批次回盘，不能再次下载。'),
  batch_unfinished: t('This batch was interrupted. Make a batch of its kind to finish it.', '该批次生成时被中断，请再生成一次同类批次以完成它。'),
});

/** @param {Batch['kind']} kind */
async function make(kind) {
  const title = kind === 'debits' ? t('Put the waiting debits in a batch?', '将待扣款项生成批次？') : t('Put the waiting refunds in a batch?', '将待退款项生成批次？');
  if (!(await confirm(title, t('It cannot be undone. Download its file afterwards, and hand it to the bank once.', '此操作不可撤销。生成后请下载文件，且只向银行提交一次。'), t('Make the batch', '生成批次')))) return;
  const made = await post('/v1/bank/batches', { kind, seller: seller() });
  if (!made) return toast(t('Nothing is waiting.', '没有待处理的款项。'), 'info');
  toast(t(`Batch ${made.batch} is ready: ${money(made.total, made.currency)}.`, `批次 ${made.batch} 已生成，共 ${money(made.total, made.currency)}。`));
  redraw();
}

/** As an answer with its statuses blank, for when the bank will never give one. @param {Batch} batch */
async function saveUnanswered({ batch }) {
  const { rows, total, headings, total_word } = await get(`/v1/bank/batches/${batch}/unanswered`, { seller: seller() });
  const cells = rows.map((/** @type {Record<string, string>} */ { reference, amount }) => [reference, amount, '']);
  save(forExcel(csv([headings, ...cells, [total_word, total, '']])), `unanswered-${batch}.csv`);
}

/** @param {Batch} batch */
function state({ complete, unanswered, count: all }) {
  if (!complete) return badge(t('Interrupted', '未生成完'), 'bad');
  if (unanswered === 0) return badge(t('Answered', '已回盘'), 'good');
  return badge(unanswered === all ? t('Not answered yet', '待回盘') : t(`${count(unanswered)} not answered`, `${count(unanswered)} 笔未回盘`), 'warn');
}

/** @param {Batch} one */
function actions(one) {
  const { batch, kind, complete, unanswered } = one;
  const file = (/** @type {string} */ format, /** @type {string} */ label) =>
    button(label, () => download(url(`/v1/bank/batches/${batch}/file`, { seller: seller(), format }), `${kind}-${batch}.${format}`), 'small');
  return complete && unanswered > 0 && [unanswered === one.count && [file('csv', 'CSV'), file('xlsx', 'Excel')], button(t('Open rows', '未回盘明细'), () => saveUnanswered(one), 'small')];
}

/** @param {HTMLElement} body */
export async function batches(body) {
  /** @type {Batch[]} */
  const all = (await get('/v1/bank/batches', { seller: seller() })).batches.reverse();
  const list = table(
    [
      [t('Batch', '批次'), ({ batch, kind }) => el('b', `${batch} · ${kinds[kind]}`)],
      [t('Made', '生成时间'), ({ made_at }) => dateTime(made_at)],
      [t('Rows', '笔数'), (batch) => count(batch.count), 'number'],
      [t('Total', '金额'), ({ total, currency }) => money(total, currency), 'number'],
      [t('State', '状态'), state],
      [t('Download', '下载'), actions, 'actions'],
    ],
    all.filter(({ unanswered, complete }, index) => index < MOST_SHOWN || unanswered > 0 || !complete),
    t('No batch has been made yet.', '还没有生成过批次。'),
  );
  const about = t('Make a batch, hand its file to the bank once, and import the bank’s answer. To look at a file, take Excel: opening the CSV rounds long account numbers.', '生成批次，将文件提交银行（仅一次），再导入银行回盘。如需查看请下载 Excel 版，直接打开 CSV 会截断长账号。');
  const buttons = [button(t('Batch the debits', '生成代扣批次'), () => make('debits'), 'primary'), button(t('Batch the refunds', '生成退款批次'), () => make('refunds'))];
  fill(body, card(t('Batches for the bank', '银行批次'), [el('p.muted', about), list], buttons));
}
