// Finds orders, and shows one.

import { useStyle } from '../lib/dom.js';
import { showOrder } from './orders/order.js';
import { showSearch } from './orders/search.js';

/** @param {HTMLElement} view @param {string[]} args */
export default async function (view, [number]) {
  await useStyle('orders/style.css', import.meta.url);
  await (number ? showOrder(view, number) : showSearch(view));
}
