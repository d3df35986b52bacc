// What the back office's stories share.

import { randomUUID } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startServer } from './server.js';

export const DESKTOP = { viewport: { width: 1280, height: 800 }, timezoneId: 'Asia/Shanghai' };
export const CHINESE = { locale: 'zh-CN', timezoneId: 'Asia/Shanghai' };

export const follow = (page, name) => page.getByRole('link', { name, exact: true }).click();
export const label = (scope, text) => scope.getByLabel(text, { exact: true });
export const file = (name, text) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(text) });

/** The error that stands beside a field. */
export const errorOf = (field) => field.locator('xpath=ancestor::div[contains(@class, "field")][1]').locator('.error:not(:empty)').innerText();

/** The content of the file that pressing `control` saves. */
export async function saved(control) {
  const [download] = await Promise.all([control.page().waitForEvent('download'), control.click()]);
  return readFile(await download.path());
}

/** A server in test mode with nothing on sale. */
export async function startEmpty(config = '') {
  const folder = await mkdtemp(join(tmpdir(), 'onsale-browser-'));
  await writeFile(join(folder, 'config.toml'), `[limits]\nexempt_networks = ["127.0.0.0/8"]\n${config}`);
  const server = await startServer(['serve', '--data', join(folder, 'data'), '--config', join(folder, 'config.toml'), '--listen', '127.0.0.1:0', '--test-mode']);
  return { ...server, stop: () => server.stop().then(() => rm(folder, { recursive: true })) };
}

let people = 0;

/** Places an order for one person. `as` makes a call on it with its secret. */
export async function order(server, offer, own, name, more = {}) {
  const [secret, number] = [randomUUID(), String(++people).padStart(4, '0')];
  const attendees = [{ name, document: { type: 'passport', number: `E0000${number}` } }];
  const form = { form_id: randomUUID(), issued_at: new Date().toISOString(), secret, contact: { name, phone: `+861380013${number}` }, offer, class: own, attendees, ...more };
  const placed = await server.call('/v1/orders', { method: 'POST', body: JSON.stringify(form) });
  const as = (path, body) => server.call(`/v1/orders/${placed.order}${path}`, { method: body ? 'POST' : 'GET', headers: { authorization: `Bearer ${secret}` }, body: JSON.stringify(body) });
  const pay = async () => server.asStaff(`/v1/test/payments/${(await as('/confirm', { method: 'test' })).payment}/succeed`);
  return { number: placed.order, as, pay, status: async () => (await as('')).status };
}
