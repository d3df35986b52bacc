// An exam's applications, a page at a time.

import { get, upload } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { field, fields, select } from '../../lib/form.js';
import { csv } from '../../lib/transfer.js';
import { badge, button, card, dialog, messageOf, table, toast } from '../../lib/ui.js';
import { count, dateTime, t } from '../../lib/words.js';
import { deskOf, openApplication, stage } from './application.js';
import { VERDICTS, outcome, verdictForm } from './verdicts.js';

/** @typedef {import('./application.js').Application} Application */

const PAGE = 50;
const STATUSES = ['submitted', 'returned', 'held', 'paid', 'rejected', 'expired', 'cancelled'];

/** The verdicts go as a file, each with the corrections that the reviewer saw. @param {string} exam @param {Application[]} chosen */
async function decideAll(exam, chosen) {
  /** @param {import('./verdicts.js').Verdict} given */
  const file = ({ verdict, reason, waive_fee }) =>
    new Blob([csv([['order', 'verdict', 'reason', 'waive_fee', 'corrections'], ...chosen.map(({ order, corrections }) => [order, verdict, reason, waive_fee, corrections])])]);
  const title = t(`One verdict for the ${count(chosen.length)} chosen`, `批量审核 ${count(chosen.length)} 份报名`);
  /** @type {import('./verdicts.js').Result[] | undefined} */
  const rows = await dialog(title, (close) => verdictForm(Object.keys(VERDICTS), async (verdict) => close((await upload(`/v1/exams/${exam}/reviews`, file(verdict))).rows)));
  if (rows?.some(({ problem }) => problem)) await dialog(t('Results', '处理结果'), () => outcome(rows, ({ order }) => chosen.find((one) => one.order === order)?.name));
  else if (rows) toast(t(`Decided: ${count(rows.length)}.`, `已处理 ${count(rows.length)} 份报名。`));
  return Boolean(rows);
}

/** An exam can have more posts than a list can show, so the rest are searched for. @param {string} exam @param {(post: string) => void} choose */
async function postFilter(exam, choose) {
  const node = select('post', t('Post', '职位'), [], { change: ({ target }) => choose(target.value) });
  const control = /** @type {HTMLSelectElement} */ (node.children[1]);
  async function offer(q = '') {
    const { posts, next } = await get(`/v1/exams/${exam}/posts`, { q });
    const chosen = control.value && control.selectedOptions[0];
    const others = posts.filter((/** @type {any} */ { offer }) => offer !== control.value).map((/** @type {any} */ { offer, name }) => el('option', name, { value: offer }));
    fill(control, [Object.assign(el('option', t('All', '全部')), { value: '' }), chosen, others]).selectedIndex = chosen ? 1 : 0;
    return next;
  }
  const search = field('q', t('Narrow the list of posts', '筛选职位列表'), { type: 'search', change: ({ target }) => offer(target.value).catch(complain) });
  return [(await offer()) && search, node];
}

/** @param {unknown} error */
const complain = (error) => toast(messageOf(error), 'bad');

/** @param {HTMLElement} body @param {import('./application.js').Exam} exam @param {string} only The one status to show, if any. */
export async function applications(body, exam, only) {
  const list = el('div');
  const filter = { status: only, post: '' };
  /** Where each page up to this one starts. */
  let starts = [''];
  /** @type {Application[]} */
  let shown = [];
  let loads = 0;

  /** In the queue, the next one opens as soon as one is decided. @param {Application} first */
  async function open(first) {
    for (let own = first; own && (await openApplication(exam, own)); ) {
      const place = shown.indexOf(own);
      toast(t(`${own.name}: saved.`, `${own.name}：已保存。`));
      await load();
      if (!only || !list.isConnected) break;
      own = shown[place];
    }
  }

  async function load() {
    const turn = ++loads;
    const { applications, next } = await get(`/v1/exams/${exam.id}/applications`, { ...filter, after: starts.at(-1), limit: PAGE });
    if (turn !== loads) return;
    shown = applications;
    const boxes = new Map(shown.map((own) => [own, el('input', null, { type: 'checkbox', 'aria-label': t(`Choose ${own.name}`, `选择 ${own.name}`), change: recount })]));
    const chosen = () => shown.filter((own) => boxes.get(own)?.checked);
    const decide = button('', async () => (await decideAll(exam.id, chosen())) && load(), 'small.primary');
    function recount() {
      fill(decide, t(`Decide the chosen (${chosen().length})`, `批量审核（${chosen().length}）`)).disabled = chosen().length === 0;
    }
    function chooseAll() {
      const isAll = chosen().length === shown.length;
      for (const box of boxes.values()) box.checked = !isAll;
      recount();
    }
    recount();
    const rows = table(
      [
        [t('Name', '姓名'), (own) => el('span.who', [boxes.get(own), button(own.name, () => open(own), 'link')])],
        [t('Post', '职位'), ({ post_name }) => post_name],
        [t('Received', '提交时间'), ({ received_at }) => dateTime(received_at)],
        [t('Status', '状态'), (own) => [badge(...stage(own.status)), own.corrections > 0 && el('small', t('Corrected', '已修改')), own.room && el('small', deskOf(exam, own))]],
      ],
      shown,
      only ? t('Nothing is waiting for review.', '没有待审核的报名。') : t('No application matches.', '没有符合条件的报名。'),
    );
    const turnTo = (/** @type {string[]} */ pages) => () => ((starts = pages), load());
    fill(list, [
      shown.length > 0 && el('div.actions.bulk', [button(t('Choose all on this page', '全选本页'), chooseAll, 'small'), decide]),
      rows,
      el('div.actions.end', [starts.length > 1 && button(t('Previous', '上一页'), turnTo(starts.slice(0, -1))), next && button(t('Next', '下一页'), turnTo([...starts, next]))]),
    ]);
  }

  /** @param {Partial<typeof filter>} change */
  function narrow(change) {
    Object.assign(filter, change);
    starts = [''];
    load().catch(complain);
  }
  const statuses = [['', t('All', '全部')], ...STATUSES.map((status) => [status, stage(status)[0]])];
  const [byPost] = await Promise.all([postFilter(exam.id, (post) => narrow({ post })), load()]);
  fill(body, card(null, [fields([byPost, !only && select('status', t('Status', '状态'), statuses, { change: ({ target }) => narrow({ status: target.value }) })]), list]));
}
