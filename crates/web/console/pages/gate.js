// Checks people in.

import { useStyle } from '../lib/dom.js';
import { chooseView } from './gate/choose.js';
import { savedSetup } from './gate/device.js';
import { scanView } from './gate/scan.js';

/** @param {HTMLElement} view @param {string[]} args */
export default async function (view, [step]) {
  await useStyle('gate/style.css', import.meta.url);
  const setup = savedSetup();
  await (setup && step !== 'choose' ? scanView(view, setup) : chooseView(view, setup));
}
