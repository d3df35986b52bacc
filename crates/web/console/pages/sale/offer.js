// One event, timetable, run or exam.

import { get, path } from '../../lib/api.js';
import { el, fill } from '../../lib/dom.js';
import { hasRole, link } from '../../lib/session.js';
import { button, card, facts, heading, linkButton, notice, table } from '../../lib/ui.js';
import { count, dateTime, t } from '../../lib/words.js';
import { buyersLink } from '../catalog/buyers.js';
import { showCheck } from './check.js';
import { controls } from './controls.js';
import { poll, refill } from './fresh.js';
import { describe, offerList } from './list.js';
import { seatsCard } from './seats.js';
import { NAMES, left, stock } from './stock.js';
import { namer, stateBadge } from './words.js';

/** @typedef {import('./types.js').Offer} Offer */

const stageName = namer({
  open: t('Taking entries', '报名中'),
  closed: t('Closed', '已截止'),
  sealed: t('Entries sealed', '名单已封存'),
  deciding: t('Being drawn', '抽签中'),
  decided: t('Drawn', '已开奖'),
});

/** @param {Offer} offer */
function stateNotice({ state, paused, suspended, within, sale_opens }) {
  const parent = within && !(state === 'paused' ? paused : suspended) && t(` This applies to all of ${within.name}.`, `该状态作用于整个“${within.name}”。`);
  if (state === 'paused') return notice([t('New orders wait in a queue, and are decided in turn when the sale goes on. Holders can still pay.', '新订单将排队，恢复销售后依次处理。已占座的订单仍可支付。'), parent], 'warn');
  if (state === 'suspended') return notice([t('Nothing is sold. Tickets stay valid, and are refunded without a fee.', '已停止销售。已售票仍然有效，可免费退票。'), parent], 'warn');
  return state === 'not_open' && sale_opens && notice(t(`The sale opens on ${dateTime(sale_opens)}.`, `将于 ${dateTime(sale_opens)} 开售。`));
}

/** @param {Offer} offer */
async function callOffCard({ id, state }) {
  if (state !== 'called_off' || !hasRole('sales')) return null;
  const { at, percent, orders, owed, failed } = await get(path`/v1/offers/${id}/call-off`);
  return card(
    t('Refunds', '退款进度'),
    facts([
      [t('Called off', '取消时间'), dateTime(at)],
      [t('Progress', '进度'), `${percent}%`],
      [t('Orders ended', '已结束订单'), count(orders)],
      [t('Still owed money', '尚待退款'), count(owed)],
      [t('Need a person', '需人工处理'), failed ? el('a', count(failed), { href: link('tasks') }) : '0'],
    ]),
  );
}

/** @param {Offer} offer */
function drawCard({ id, draw }) {
  if (!draw) return null;
  const record = draw.sealed_at && el('a', t('Download', '下载'), { href: path`/v1/draws/${id}/record`, download: 'draw.json' });
  return card(
    t('Draw', '抽签'),
    facts([
      [t('Stage', '阶段'), stageName(draw.stage)],
      [t('Entries', '报名数'), count(draw.entries)],
      [t('Closes', '截止时间'), dateTime(draw.closes)],
      [t('Randomness', '随机来源'), draw.source === 'drand' ? t('The public drand beacon', 'drand 公共随机数') : t('A seed sealed beforehand', '事先封存的种子')],
      [t('Public record', '公开记录'), record],
    ]),
  );
}

/** @param {Offer} offer */
function classesCard({ classes, kind }) {
  const rows = classes.flatMap(({ name, size, counts }) => (counts ? [{ name, size, ...counts }] : []));
  const list = table(
    [
      [t('Class', '票档'), ({ name }) => name],
      [t('Places', '总数'), ({ size }) => left(size), 'number'],
      [NAMES.sold, ({ sold }) => count(sold), 'number'],
      [NAMES.held, ({ held }) => count(held), 'number'],
      [t('Held back', '预留'), ({ held_back }) => count(held_back), 'number'],
      [kind === 'run' ? t('Left all the way', '全程余票') : NAMES.left, ({ size, available }) => left(size === null ? null : available), 'number'],
    ],
    rows,
  );
  return rows.length > 0 && card(t('Classes', '票档'), el('div.compact', list));
}

/** @param {Offer} offer @param {ReturnType<typeof controls> | false} can */
function heldBackCard({ classes, kind }, can) {
  const whenever = kind === 'timetable' ? t('As the catalog says', '按目录设置') : t('When you release it', '手动放出');
  const rows = classes.flatMap((seats) => {
    const waves = seats.waves.map((wave) => ({
      name: seats.name,
      what: t(`Wave “${wave.id}”`, `批次“${wave.id}”`),
      size: wave.size,
      when: wave.at ? dateTime(wave.at) : whenever,
      release: can && can.releaseWave(seats, wave),
    }));
    const size = seats.reserve - seats.reserve_released;
    const reserve = { name: seats.name, what: t('Reserve', '预留票'), size, when: t('When you release it', '手动放出'), release: can && can.releaseReserve(seats) };
    return size ? [...waves, reserve] : waves;
  });
  const list = table(
    [
      [t('What', '类型'), ({ what }) => what],
      [t('Class', '票档'), ({ name }) => name],
      [t('Goes on sale', '放票时间'), ({ when }) => when],
      [kind === 'timetable' ? t('Places on each train', '每车次张数') : t('Places', '张数'), ({ size }) => count(size), 'number'],
      [t('Release', '放票'), ({ release }) => release && button(t('Release', '放票'), release, 'small'), 'actions'],
    ],
    rows,
  );
  return rows.length > 0 && card(t('Not on sale yet', '尚未放出的票'), list);
}

/** @param {HTMLElement} view @param {string} id */
export async function showOffer(view, id) {
  /** @returns {Promise<Offer>} */
  const read = () => get(path`/v1/live/offers/${id}`);
  const first = await read();
  const [top, details, totals] = [el('div'), el('div'), stock(id)];
  const seats = seatsCard(first);
  const parts = { timetable: t('Trains', '车次'), exam: t('Posts', '职位') }[first.kind];
  const list = parts && (await offerList(parts, first));

  /** @param {Offer} offer */
  async function show(offer) {
    const can = hasRole('sales') && !['called_off', 'over'].includes(offer.state) && controls(offer, refresh);
    const check = can && offer.kind !== 'exam' && button(t('Check', '开售检查'), () => showCheck(id));
    const actions = [buyersLink(offer, 'button'), linkButton(t('Reports', '报表'), link('reports', id)), check, can && can.buttons];
    refill(top, [heading(offer.name, actions, [stateBadge(offer.state), ' ', describe(offer)]), stateNotice(offer)]);
    totals.show(offer.figures);
    refill(details, [await callOffCard(offer), drawCard(offer), classesCard(offer), heldBackCard(offer, can)]);
    await seats?.show(offer);
    return offer;
  }
  /** @returns {Promise<Offer>} */
  const refresh = () => read().then(show);

  const up = first.within ? el('a', first.within.name, { href: link('sale', first.within.id) }) : null;
  const trail = el('p.trail', [el('a', t('Live sale', '销售实况'), { href: link('sale') }), up && [' / ', up]]);
  fill(view, [trail, top, poll(refresh), totals.figures, details, list, seats?.node, totals.plots]);
  await show(first);
}
