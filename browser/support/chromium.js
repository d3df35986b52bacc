// Starts the system's Chromium.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export function launchChromium() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error('no chromium on the PATH; install it, or set CHROMIUM to the path of a Chrome');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
