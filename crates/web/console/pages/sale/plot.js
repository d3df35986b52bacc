// A plot of the last half hour. The server keeps no history, so this tab does.

import { el, fill } from '../../lib/dom.js';
import { locale, t } from '../../lib/words.js';
import uPlot from '../../vendor/uplot/uPlot.esm.js';
import { PAUSE_MS } from './fresh.js';

const [SHORTEST_SECONDS, LONGEST_SECONDS] = [60, 1800];
const HEIGHT = 170;
/** As the legend's classes in style.css. */
const COLOURS = ['#0b7285', '#d97706', '#7c3aed', '#c2255c', '#64748b'];
const AXIS = { stroke: '#55626e', font: '12px system-ui, sans-serif', ticks: { show: false }, grid: { stroke: '#edf0f3', width: 1 } };

/** By plot: the times, and then each series. @type {Map<string, (number | null)[][]>} */
const histories = new Map();

/** @param {number | null | undefined} value */
const shown = (value) => (typeof value === 'number' ? value.toLocaleString(locale, { maximumFractionDigits: value < 10 ? 2 : 0 }) : '–');
/** @param {number} seconds */
const clock = (seconds) => new Date(seconds * 1000).toLocaleTimeString('en-GB');
/** @param {number} value */
const compact = (value) => value.toLocaleString(locale, { notation: 'compact', maximumSignificantDigits: 3 });

/**
 * @param {string} key Plots with the same one share their history.
 * @param {string} title
 * @param {string} unit
 * @param {string[]} names Of the series.
 * @param {{whole?: boolean}} [options] Whether it shows counts.
 */
export function plot(key, title, unit, names, { whole = false } = {}) {
  const data = histories.get(key) ?? [[], ...names.map(() => [])];
  histories.set(key, data);
  const values = names.map(() => el('dd'));
  const legend = el('dl.legend', names.map((name, index) => el(`div.series-${index}`, [el('dt', name), values[index]])));
  const label = t(`${title}, over time. The latest figures follow.`, `${title}走势图，最新数据见下方。`);
  const frame = el('div.plot', null, { role: 'img', 'aria-label': label });

  /** Those under the pointer, or else the latest. @param {uPlot} chart */
  const tell = ({ cursor }) => values.forEach((node, index) => fill(node, shown(data[index + 1].at(cursor.idx ?? -1))));
  /** Its last point is a dot, so that there is something to see from the start. @param {number} series */
  const latest = (series) => (typeof data[series].at(-1) === 'number' ? [data[0].length - 1] : null);
  const steps = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));
  const options = {
    width: 280,
    height: HEIGHT,
    legend: { show: false },
    cursor: { y: false, drag: { x: false } },
    padding: [8, 28, 0, 0],
    hooks: { setCursor: [tell] },
    scales: {
      x: { range: () => [Math.min(data[0][0] ?? Infinity, Date.now() / 1000 - SHORTEST_SECONDS), Date.now() / 1000] },
      y: { range: (/** @type {uPlot} */ _, /** @type {number} */ __, /** @type {number} */ most) => [0, Math.max(most * 1.1 || 0, whole ? 4 : 1)] },
    },
    axes: [
      { ...AXIS, size: 28, space: 80, values: (/** @type {uPlot} */ _, /** @type {number[]} */ ticks) => ticks.map(clock) },
      { ...AXIS, size: 44, ...(whole && { incrs: steps }), values: (/** @type {uPlot} */ _, /** @type {number[]} */ ticks) => ticks.map(compact) },
    ],
    series: [{}, ...names.map((_, index) => ({ stroke: COLOURS[index], width: 2, points: { show: false, size: 6, fill: COLOURS[index], filter: () => latest(index + 1) } }))],
  };
  const chart = new uPlot(options, data, frame);
  const sizes = new ResizeObserver(() => frame.clientWidth && chart.setSize({ width: frame.clientWidth, height: HEIGHT }));
  sizes.observe(frame);
  const leave = () => {
    sizes.disconnect();
    chart.destroy();
  };
  addEventListener('hashchange', leave, { once: true });

  /** @param {number} time @param {(number | null)[]} point */
  const push = (time, point) => data.forEach((series, index) => series.push(index ? (point[index - 1] ?? null) : time));
  return {
    node: el('section.card', [el('div.heading', [el('h2', title), el('small', unit)]), frame, legend]),
    /** @param {(number | null)[]} point */
    add(point) {
      const [now, last] = [Date.now() / 1000, data[0].at(-1)];
      // No line is drawn through a time when nobody was looking.
      if (last && now - last > (5 * PAUSE_MS) / 1000) push(last + 1, []);
      push(now, point);
      while (Number(data[0][0]) < now - LONGEST_SECONDS) data.forEach((series) => series.shift());
      chart.setData(data);
      tell(chart);
    },
  };
}
