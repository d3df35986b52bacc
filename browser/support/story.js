// Gives each test a server and a browser tab of its own, and fails it on any error in the page.

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launchChromium } from './chromium.js';
import { startDemo } from './server.js';

// Chromium logs every refusal and dropped reply, which some stories cause on purpose.
const FAILED_REQUEST = /^Failed to load resource/;

// The zone is far from the demo's, so that a time converted to the browser's zone would show.
const PHONE = { viewport: { width: 390, height: 780 }, locale: 'en-GB', timezoneId: 'America/Los_Angeles' };

const browser = await launchChromium();
after(() => browser.close());

export function story(name, steps, device = {}, start = startDemo) {
  test(name, { timeout: 180_000 }, async (t) => {
    const server = await start();
    t.after(() => server.stop());
    const context = await browser.newContext({ ...PHONE, ...device, baseURL: server.url });
    t.after(() => context.close());
    if (process.env.STEP_SECONDS) context.setDefaultTimeout(process.env.STEP_SECONDS * 1000);

    const errors = [];
    context.on('weberror', (failure) => errors.push(failure.error().stack));
    context.on('console', (message) => {
      if (message.type() === 'error' && !FAILED_REQUEST.test(message.text())) errors.push(message.text());
    });
    // An error in the page is the likelier cause of a step that fails.
    await Promise.resolve(steps({ page: await context.newPage(), server })).finally(() => assert.deepEqual(errors, []));
  });
}
