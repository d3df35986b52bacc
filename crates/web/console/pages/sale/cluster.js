// The nodes, and which of them decides for each seller.

import { get } from '../../lib/api.js';
import { el } from '../../lib/dom.js';
import { badge, card, facts, table } from '../../lib/ui.js';
import { count, t } from '../../lib/words.js';
import { poll, refill } from './fresh.js';

/** @typedef {{seller: string, writer: string | null, head: number, applied: number, promised: number, trouble: string | null}} Seller */

/** @param {Seller} seller */
function health({ writer, trouble }) {
  if (trouble) return [badge(t('Takes no orders', '无法下单'), 'bad'), el('small', trouble, { lang: 'en' })];
  return writer ? badge(t('Working', '正常'), 'good') : badge(t('Changing over', '切换中'), 'warn');
}

export async function clusterCard() {
  const content = el('div');
  async function load() {
    /** @type {{node: string, nodes: string[], sellers: Seller[]}} */
    const { node, nodes, sellers } = await get('/v1/cluster');
    refill(content, [
      facts([[t('Running', '运行中的节点'), nodes.join(', ')], [t('Answering you', '当前节点'), node]]),
      table(
        [
          [t('Seller', '售票方'), ({ seller }) => seller],
          [t('State', '状态'), health],
          [t('Decided by', '处理节点'), ({ writer }) => writer ?? '–'],
          [t('Batches behind here', '本节点落后批次'), ({ head, applied }) => count(head - applied), 'number'],
          [t('Orders waiting', '等待处理的订单'), ({ promised }) => count(promised), 'number'],
        ],
        sellers,
      ),
    ]);
  }
  await load();
  return card(t('Servers', '服务器'), [poll(load, 6000), content]);
}
