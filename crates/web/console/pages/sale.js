// The live sale: all that a seller has, or one event, timetable, run or exam.

import { useStyle } from '../lib/dom.js';
import { showOffer } from './sale/offer.js';
import { showOverview } from './sale/overview.js';

/** @param {HTMLElement} view @param {string[]} args */
export default async function (view, [id]) {
  await Promise.all(['sale/style.css', '../vendor/uplot/uPlot.min.css'].map((name) => useStyle(name, import.meta.url)));
  await (id ? showOffer(view, id) : showOverview(view));
}
