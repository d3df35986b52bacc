// Says what a change would do, and applies it if that is agreed.

import { explain } from '../../lib/api.js';
import { el } from '../../lib/dom.js';
import { checkbox, form } from '../../lib/form.js';
import { chooseSeller, go, me } from '../../lib/session.js';
import { badge, button, dialog, notice, toast } from '../../lib/ui.js';
import { count, t } from '../../lib/words.js';
import { buyersLink } from './buyers.js';
import { contentsOf, inLanguage } from './reports.js';
import { readOut } from './settings.js';
import { sortOf } from './sorts.js';
import { isPast } from './times.js';

/** @typedef {{kind: string, currency: string, time_zone: string, settings: import('./types.js').Table, version: string | null}} Listing */
/** @typedef {{before: Listing | null, after: Listing}} Edit */
/** @typedef {{id: string, kind: string, created: boolean, details: string[]}} Change */
/** @typedef {{offer: string, class: string, tickets: number, cause: string}} Lost */
/** @typedef {{seller: string, changes: Change[], rebooks: Lost[], tickets: {told: number, reseated: number, refunded: number} | null}} Report */

const MOST_SHOWN = 50;

explain({
  strands_forms: t('Buyers are queued or have entered the draw, and this change would void their forms. Nothing was changed.', '已有购买者在排队或已登记抽签，此更改会使其失效，因此未作更改。'),
  draw_held: t('The draw has closed, and cannot be opened again. For another round, add an event.', '抽签已截止，无法重新开放。如需再抽一轮，请新建活动。'),
});

/** @param {Listing | null} listing */
function said(listing) {
  if (!listing) return new Map();
  const model = { ...listing.settings, currency: listing.currency, time_zone: listing.time_zone };
  return new Map(readOut(sortOf(listing).groups.flatMap(({ items }) => items), model, model));
}

/** @param {Edit} edit */
function differences({ before, after }) {
  const [old, now] = [said(before), said(after)];
  return [...new Set([...now.keys(), ...old.keys()])].flatMap((key) => {
    const [was, is] = [old.get(key), now.get(key)];
    if (was?.value === is?.value) return [];
    const shown = was?.words === is?.words ? t('Changed', '已更新') : [was && [el('del', was.words), ' → '], el('b', is?.words ?? t('removed', '已删除'))];
    return el('div', [el('dt', (is ?? was).label), el('dd', shown)]);
  });
}

/** What is over already can be edited without a warning. @param {Edit} edit */
function pastWarning({ before, after: { settings, time_zone } }) {
  const isKept = before && before.settings.starts === settings.starts && before.time_zone === time_zone;
  if (isKept || !isPast(settings.starts, time_zone)) return null;
  const words = settings.delivery ? t('The end of the sale is in the past. Check the date.', '结束时间已过，请核对日期。') : t('The start is in the past. Check the date.', '开始时间已过，请核对日期。');
  return notice(words, 'warn');
}

/** @param {Edit[]} edits @param {string} kind @param {string} id */
const editOf = (edits, kind, id) => edits.find(({ after }) => after.kind === kind && (kind === 'shop' || after.settings.id === id));

/** @param {Change[]} changes @param {Edit[]} edits @param {boolean} isUpload */
function describe(changes, edits, isUpload) {
  // A poster is reported apart from its event.
  const firsts = changes.filter((change, index) => index < 2 * MOST_SHOWN && changes.findIndex(({ kind, id }) => kind === change.kind && id === change.id) === index);
  const parts = firsts.slice(0, MOST_SHOWN).map(({ kind, id }) => {
    const own = changes.filter((change) => change.kind === kind && change.id === id);
    const [edit, details] = [editOf(edits, kind, id), own.flatMap((change) => change.details)];
    const [rows, contents] = [edit ? differences(edit) : [], contentsOf(details)];
    const isNew = own.some(({ created }) => created);
    // A file can change settings that no form shows, and only the report has those.
    const open = rows.length + contents.length === 0 || (isUpload && !isNew);
    return el('section.change', [
      el('h3', [edit?.after.settings.name ?? id, ' ', isNew ? badge(t('New', '新建'), 'good') : badge(t('Changed', '修改'), 'info')]),
      edit && pastWarning(edit),
      contents.map((line) => notice(line)),
      rows.length > 0 && el('dl', rows),
      el('details', [el('summary', t('The server’s full report', '服务器的完整报告（英文）')), el('ul', details.map((line) => el('li', line)), { lang: 'en' })], { open }),
    ]);
  });
  return [parts, firsts.length > MOST_SHOWN && el('p.muted', t(`${count(changes.length)} changes in all.`, `共 ${count(changes.length)} 项更改。`))];
}

/** @param {Lost[]} lost @param {Edit[]} edits */
function stranded(lost, edits) {
  const total = count(lost.reduce((sum, { tickets }) => sum + tickets, 0));
  const lines = lost.slice(0, 10).map(({ offer, class: own, tickets, cause }) => {
    const [id, ...run] = offer.split('~');
    const settings = edits.find(({ before }) => before?.settings.id === id)?.before?.settings;
    const className = settings?.class?.find((/** @type {{id: string}} */ { id }) => id === own)?.name ?? own;
    const what = [settings?.name ?? id, run.join(' ').replace(/(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3'), className].filter(Boolean).join(' · ');
    return el('li', t(`${what}: ${count(tickets)}, as ${cause}`, `${what}：${count(tickets)} 张，${inLanguage(cause)}`));
  });
  return [
    notice([el('b', t(`Tickets that would lose their places: ${total}`, `将有 ${total} 张票失去座位`)), el('ul', lines)], 'warn'),
    checkbox('rebook', t('Give them other seats where there are any, refund the rest in full, and tell the buyers', '有空位的改排座位，其余全额退款，并通知购买者'), { required: true }),
  ];
}

/** @param {Report[]} reports */
function finish(reports) {
  const sum = (/** @type {'told' | 'reseated' | 'refunded'} */ key) => reports.reduce((sum, { tickets }) => sum + (tickets?.[key] ?? 0), 0);
  const [told, reseated, refunded] = [sum('told'), sum('reseated'), sum('refunded')];
  const tickets = t(` Tickets reseated: ${reseated}, refunded: ${refunded}, told of new times: ${told}.`, `改排 ${reseated} 张，退款 ${refunded} 张，通知时间变更 ${told} 张。`);
  toast([t('The catalog has been changed.', '目录已更新。') + (told + reseated + refunded > 0 ? tickets : ''), ' ', buyersLink(reports[0].changes[0] ?? { kind: 'shop', id: '' })]);
  for (const { seller } of reports) if (!me.sellers.includes(seller)) me.sellers.push(seller);
  chooseSeller(reports[0].seller);
  go('catalog');
}

/** @param {(query: {dry_run?: boolean, rebook?: boolean}) => Promise<{reports: Report[], edits: Edit[]}>} send @param {boolean} [isUpload] */
export async function previewAndApply(send, isUpload = false) {
  const { reports, edits } = await send({ dry_run: true, rebook: true }).catch((error) => {
    if (error.code !== 'strands_tickets') throw error;
    const cause = t(`Tickets that this change would strand, and that cannot all be rebooked: ${error.body.tickets}.`, `此更改会影响 ${error.body.tickets} 张票，且无法全部改排，因此未作更改。`);
    throw new Error(`${cause}\n${error.message.split('\n').slice(1).join('\n')}`);
  });
  const [changes, lost] = [reports.flatMap((report) => report.changes), reports.flatMap((report) => report.rebooks)];
  if (changes.length === 0) return toast(t('The catalog is like this already.', '目录没有变化。'), 'info');
  const sellers = [...new Set(reports.map(({ seller }) => seller))];

  /** @param {{rebook?: boolean}} values */
  const apply = ({ rebook }) =>
    send({ rebook }).catch((error) => {
      throw error.code === 'strands_tickets' ? new Error(t('More has been sold since this preview. Go back, and preview it again.', '预览之后又有票售出，请返回并重新预览。')) : error;
    });
  const applied = await dialog(t('This will change', '即将生效的更改'), (close) => {
    const content = [
      sellers.some((id) => !me.sellers.includes(id)) && me.sellers.length > 0 && notice(t(`This adds a seller: ${sellers.join(', ')}`, `将新增售票方：${sellers.join('、')}`), 'warn'),
      // Or the dialog would open scrolled to its first button.
      el('div', describe(changes, edits, isUpload), { tabindex: -1, autofocus: true }),
      lost.length > 0 && stranded(lost, edits),
    ];
    return el('div.preview', form(content, t('Apply now', '立即生效'), async (values) => close(await apply(values)), { more: button(t('Back', '返回'), () => close()) }));
  });
  if (applied) finish(/** @type {{reports: Report[]}} */ (applied).reports);
}
