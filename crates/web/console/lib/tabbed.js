// A page with several views, for one seller.

import { el, fill, useStyle } from './dom.js';
import { link, seller } from './session.js';
import { empty, heading, tabs } from './ui.js';
import { t } from './words.js';

/**
 * @param {HTMLElement} view
 * @param {{title: string, base: string[], current?: string, actions?: import('./dom.js').Content, note?: string}} page `base` is its address.
 * @param {[name: string, label: string, draw: (body: HTMLElement) => unknown][]} views
 */
export async function tabbed(view, { title, base, current, actions, note }, views) {
  await useStyle('tabbed.css', import.meta.url);
  if (!seller()) return fill(view, [heading(title), empty(t('Put something in the catalog first.', '请先在票务目录中添加项目。'))]);
  const [name, , draw] = views.find(([name]) => name === current) ?? views[0];
  const body = el('div.tabbed');
  await draw(body);
  return fill(view, [heading(title, actions, note), tabs(views.map(([own, label]) => [label, link(...base, own)]), link(...base, name)), body]);
}
