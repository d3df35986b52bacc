// All that one seller has on sale.

import { get } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { hasRole, link, me, seller } from '../../lib/session.js';
import { card, empty, heading, linkButton, notice } from '../../lib/ui.js';
import { dateTime, t } from '../../lib/words.js';
import { clusterCard } from './cluster.js';
import { poll, refill } from './fresh.js';
import { offerList } from './list.js';
import { stock } from './stock.js';
import { traffic } from './traffic.js';
import { alertName } from './words.js';

const GRAVE = ['stalled_journal', 'no_writer', 'database_away', 'failed_audit', 'clock_jump'];

/** @param {import('./types.js').Work['alerts'][0]} alert */
function alertNotice({ name, since, detail }) {
  const more = name === 'tasks' ? el('a', t('Open the to-do list', '查看待办'), { href: link('tasks') }) : el('span', detail, { lang: 'en' });
  const content = [el('b', alertName(name)), ` · ${t('since', '始于')} ${dateTime(since)}`, el('div', more)];
  return notice(content, GRAVE.includes(name) ? 'bad' : 'warn');
}

/** @param {HTMLElement} view */
export async function showOverview(view) {
  const [id, title] = [seller(), t('Live sale', '销售实况')];
  if (!id) {
    const start = hasRole('sales') && el('p', linkButton(t('Put something on sale', '创建票务'), link('catalog'), 'primary'));
    return fill(view, [heading(title), card(null, empty([t('Nothing is on sale yet.', '目前还没有在售项目。'), start]))]);
  }
  const read = () => get('/v1/live', { seller: id });
  const [first, list] = await Promise.all([read(), offerList(t('Events, trains and exams', '活动、车次与考试'))]);
  const [alerts, totals, work] = [el('div'), stock(`~${id}`), traffic(id)];

  /** @param {{figures: import('./types.js').Figures, node: import('./types.js').Work}} pulse */
  function show({ figures, node }) {
    refill(alerts, node.alerts.map(alertNotice));
    totals.show(figures);
    work.show(node);
  }

  const cluster = me.role === 'administrator' && !me.seller && (await clusterCard());
  const note = t('Everything that is not over yet. It updates by itself.', '所有未结束的项目，数据自动更新。');
  fill(view, [heading(title, null, note), poll(() => read().then(show)), alerts, totals.figures, totals.plots, list, work.node, cluster]);
  return show(first);
}
