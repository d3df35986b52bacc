// What one node has done for a seller: orders, refusals, the time to decide, and payments.

import { el } from '../../lib/dom.js';
import { card, empty } from '../../lib/ui.js';
import { count, t } from '../../lib/words.js';
import { refill } from './fresh.js';
import { plot } from './plot.js';
import { causeName } from './words.js';

/** @typedef {import('./types.js').Work} Work */
/** @typedef {import('./types.js').Counts} Counts */

const ACCEPTED = ['placed', 'queued', 'resent', 'waiting', 'cancelled'];

/** Each cause belongs to the first that matches. @type {[string, RegExp][]} */
const KINDS = [
  [t('No tickets', '无票'), /^(sold_out|not_on_sale|called_off|seat_taken)$/],
  [t('Limits', '限购'), /_limit$|^trip_conflict$/],
  [t('Too fast', '限流'), /^(rate_limited|overloaded)$/],
  [t('Checks', '验证'), /^(pass|quiz|code|phone|identity)_/],
  [t('Other', '其他'), /./],
];

/** @param {Work} work @returns {Counts} */
function refusals({ forms, forms_of_no_seller, stored_forms }) {
  /** @type {Counts} */
  const sums = {};
  for (const [cause, number] of [forms, forms_of_no_seller, stored_forms].flatMap(Object.entries)) {
    if (!ACCEPTED.includes(cause)) sums[cause] = (sums[cause] ?? 0) + number;
  }
  return sums;
}

/** @param {Counts} counts @param {(outcome: string) => boolean} isWanted */
const sum = (counts, isWanted) => Object.entries(counts).reduce((all, [outcome, number]) => all + (isWanted(outcome) ? number : 0), 0);

/** The bound, in milliseconds, that `share` of the batches between two readings kept to. @param {Work} earlier @param {Work} work @param {number} share */
function milliseconds(earlier, { batches }, share) {
  const added = batches.map((bucket, index) => bucket.count - earlier.batches[index].count);
  let rest = added.reduce((all, number) => all + number) * share;
  return rest ? batches[added.findIndex((number) => (rest -= number) <= 0)].up_to_seconds * 1000 : null;
}

/** @param {Work} work */
function origin({ name, clustered, writer }) {
  if (!clustered) return t('Counted since the server started.', '自服务器启动以来的统计。');
  const own = t(`Counted by node ${name} alone, since it started.`, `仅为节点 ${name} 自启动以来的统计。`);
  return writer ? own : `${own} ${t('Another node decides this seller’s orders, and has their times and payments.', '该售票方的订单由其他节点处理，耗时和支付数据在该节点上。')}`;
}

/** @param {string} seller */
export function traffic(seller) {
  const perSecond = t('per second', '每秒');
  const orders = plot(`orders ${seller}`, t('Orders', '下单'), perSecond, [t('Taken', '成功'), t('Refused', '被拒')]);
  const refused = plot(`refusals ${seller}`, t('Refusals', '拒绝'), perSecond, KINDS.map(([name]) => name));
  const times = plot(`times ${seller}`, t('Time to decide and save', '处理耗时'), t('milliseconds, at most', '毫秒（上限）'), [t('Typical', '一般'), t('Slowest 1%', '最慢 1%')]);
  const payments = plot(`payments ${seller}`, t('Payments', '支付'), perSecond, [t('In time', '按时'), t('Late', '超时'), t('Sent back', '已退回')]);
  const [note, causes] = [el('p.muted'), el('div')];
  /** Behind a load balancer, any node may answer. @type {Map<string, Work>} */
  const readings = new Map();

  /** @param {Work} earlier @param {Work} work */
  function addRates(earlier, work) {
    const seconds = (work.uptime_ms - earlier.uptime_ms) / 1000;
    /** @param {(work: Work) => Counts} counts @param {(outcome: string) => boolean} isWanted */
    const rate = (counts, isWanted) => (sum(counts(work), isWanted) - sum(counts(earlier), isWanted)) / seconds;
    orders.add([rate(({ forms }) => forms, (outcome) => ['placed', 'queued'].includes(outcome)), rate(refusals, () => true)]);
    refused.add(KINDS.map((kind) => rate(refusals, (cause) => KINDS.find(([, causes]) => causes.test(cause)) === kind)));
    times.add([0.5, 0.99].map((share) => milliseconds(earlier, work, share)));
    const paid = [/^paid$/, /^paid_late$/, /^(?!paid)/].map((outcomes) => rate(({ payments }) => payments, (outcome) => outcomes.test(outcome)));
    payments.add(work.writer ? paid : []);
  }

  return {
    node: [
      el('div.part', [el('h2', t('Orders as they come', '下单情况')), note]),
      el('div.columns', [orders.node, refused.node, times.node, payments.node]),
      card(t('Why orders were refused', '拒绝原因'), causes),
    ],
    /** @param {Work} work */
    show(work) {
      const earlier = readings.get(work.name);
      readings.set(work.name, work);
      // A node that has started again counts from nothing.
      if (earlier && earlier.uptime_ms < work.uptime_ms) addRates(earlier, work);
      const rows = Object.entries(refusals(work)).sort((one, other) => other[1] - one[1]);
      const bar = (/** @type {number} */ value) => el('meter', null, { value, max: rows[0][1], 'aria-hidden': 'true' });
      refill(note, origin(work));
      refill(
        causes,
        rows.length
          ? el('dl.bars', rows.map(([cause, number]) => el('div', [el('dt', causeName(cause)), el('dd', [bar(number), el('b', count(number))])])))
          : empty(t('No order has been refused.', '没有订单被拒绝。')),
      );
    },
  };
}
