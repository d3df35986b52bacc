// What is on sale: the list, and the ways to add to it or change it.

import { get, url } from '../lib/api.js';
import { el, fill, useStyle } from '../lib/dom.js';
import { field } from '../lib/form.js';
import { link, seller } from '../lib/session.js';
import { download } from '../lib/transfer.js';
import { badge, button, card, heading, linkButton, messageOf, table, toast } from '../lib/ui.js';
import { count, dateTime, t } from '../lib/words.js';
import { buyersLink } from './catalog/buyers.js';
import { editor } from './catalog/editor.js';
import { folderPage } from './catalog/folder.js';
import { sorts } from './catalog/sorts.js';

/** @param {HTMLElement} view @param {string[]} args */
export default async function (view, [action, kind, id]) {
  await useStyle('catalog/style.css', import.meta.url);
  if (action === 'upload') return folderPage(view);
  if (action === 'shop') return editor(view, 'edit', 'shop', '');
  if (action) return editor(view, action, kind, id);

  const list = el('div');
  let latest = '';
  async function show(q = '') {
    latest = q;
    const { listings, more } = seller() ? await get('/v1/catalog/listings', { seller: seller(), q }) : { listings: [], more: 0 };
    const ifEmpty = q ? t('Nothing has this name.', '没有匹配的项目。') : t('Nothing is on sale yet. Begin with one of the choices above.', '还没有在售项目，请从上方选择一种开始。');
    if (q === latest) fill(list, [table(columns, listings, ifEmpty), more > 0 && el('p.muted', t(`${count(more)} more. Search to find them.`, `另有 ${count(more)} 项，请搜索查找。`))]);
    return listings.length;
  }
  const hasAny = (await show()) > 0;
  const search = field('q', t('Search by name', '按名称搜索'), { type: 'search', input: ({ target }) => show(target.value).catch((error) => toast(messageOf(error), 'bad')) });
  const starts = ['event', 'goods', 'timetable', 'exam'].map((sort) => el('a.start', [el('b', sorts[sort].create), el('small', sorts[sort].about)], { href: link('catalog', 'new', sort) }));
  fill(view, [
    heading(t('Catalog', '票务目录'), [
      linkButton(t('Your shop', '店铺信息'), link('catalog', 'shop')),
      linkButton(t('Upload', '上传目录'), link('catalog', 'upload')),
      hasAny && button(t('Download', '下载目录'), () => download(url('/v1/catalog/download', { seller: seller() }), `catalog-${seller()}.zip`)),
    ]),
    el('div.starts', starts),
    card(null, [hasAny && search, list]),
  ]);
}

/** @type {Record<string, [string, string]>} */
const stages = { open: [t('On sale', '销售中'), 'good'], upcoming: [t('Not open yet', '未开售'), 'info'], closed: [t('Closed', '已停售'), ''] };

/** @type {[string, (listing: any) => import('../lib/dom.js').Content, 'actions'?][]} */
const columns = [
  [t('Name', '名称'), ({ kind, id, name }) => el('a', name, { href: link('catalog', 'edit', kind, id) })],
  [t('Kind', '类型'), ({ kind, is_goods }) => sorts[is_goods ? 'goods' : kind].name],
  [t('Date', '时间'), ({ starts }) => starts && dateTime(starts)],
  [t('Sale', '状态'), ({ sale }) => badge(...stages[sale])],
  [t('Actions', '操作'), ({ kind, id }) => [linkButton(t('Edit', '编辑'), link('catalog', 'edit', kind, id), 'small'), linkButton(t('Copy', '复制'), link('catalog', 'copy', kind, id), 'small'), buyersLink({ kind, id }, 'button.small')], 'actions'],
];
