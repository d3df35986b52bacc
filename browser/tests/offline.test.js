import assert from 'node:assert/strict';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { pathToFileURL } from 'node:url';
import { MEI, TOM, fillPerson, group, press, see, seeTitle, valueOf } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { recordRequests } from '../support/network.js';
import { liveWithShop } from '../support/providers.js';
import { inMinutes } from '../support/server.js';
import { story } from '../support/story.js';

const SEND = 'Send as soon as it is on sale';
const folder = await mkdtemp(join(tmpdir(), 'onsale-offline-'));
after(() => rm(folder, { recursive: true }));

async function openSaved(page, server, query = 'offer=show&language=en') {
  const file = Buffer.from(await (await fetch(`${server.url}/offline?${query}`)).arrayBuffer());
  assert.ok(file.length < 30_000, `${file.length} bytes`);
  await writeFile(join(folder, 'form.html'), file);
  await page.goto(pathToFileURL(join(folder, 'form.html')).href);
}

async function fillForm(page, person = MEI) {
  await fillPerson(group(page, 'Person 1'), person);
  await page.getByLabel('Phone').fill('138 0013 8000');
}

/** Moves the device's clock, which goes on running. */
const skewClock = (page, minutes) => page.addInitScript((ms) => {
  const real = Date.now;
  Date.now = () => real() + ms;
}, minutes * 60_000);

const paths = (requests) => requests.map((request) => request.replace(/http:\/\/[^/]+|payments\/[^/]+\//g, ''));

story('a saved form is filled in with no connection, outlasts its tab, and buys in two requests', async ({ page, server }) => {
  const context = page.context();
  await context.setOffline(true);
  await openSaved(page, server, 'offer=concert&language=en');
  await fillForm(page);
  await press(page, '+ Add a person');
  await fillPerson(group(page, 'Person 2'), TOM);
  await page.getByRole('radio', { name: /Standing/ }).check();
  await page.reload();
  await checkLooks(page, 'offline form');
  const tab = await context.newPage();
  await tab.goto(page.url());
  await page.close();

  await context.setOffline(false);
  const requests = recordRequests(tab);
  await press(tab, SEND);
  await seeTitle(tab, 'Held for you');
  assert.equal(await valueOf(tab, 'Total'), '¥240.00');
  await checkLooks(tab, 'offline order');
  await press(tab, 'Pretend to pay');
  await seeTitle(tab, 'Paid');
  assert.deepEqual(paths(requests), ['POST /v1/orders', 'POST /v1/test/succeed']);

  const headers = { authorization: `Bearer ${await valueOf(tab, 'Secret')}` };
  assert.equal((await server.call(`/v1/orders/${await valueOf(tab, 'Order number')}`, { headers })).status, 'paid');
  tab.once('dialog', (dialog) => dialog.accept());
  await press(tab, 'Erase my details');
  await tab.reload();
  assert.equal(await tab.getByLabel('Phone').inputValue(), '');
});

for (const minutes of [-20, 20, 200]) story(`a device whose clock is off by ${minutes} minutes sends when the server’s sale opens`, async ({ page, server }) => {
  await server.sell(`sale_opens = ${inMinutes(60)}`);
  await openSaved(page, server);
  await fillForm(page);
  const { sale_opens: opens } = await server.call('/v1/offers/show');
  await server.advanceClock(Math.floor((Date.parse(opens) - Date.now()) / 1000) - 12);
  // The server is now an hour on.
  await skewClock(page, 60 + minutes);
  await page.reload();
  const requests = recordRequests(page);
  await press(page, SEND);
  await see(page, 'By the seller’s clock');
  if (minutes < 0) await checkLooks(page, 'offline waiting');
  assert.equal(await server.heldTickets('show'), 0);
  await seeTitle(page, 'Held for you');
  assert.ok(requests.length <= 3, requests.join());
});

story('a saved form waits out a lost connection, a busy server and a lost reply, and makes one order', async ({ page, server }) => {
  await server.sell('per_person = 5', 'capacity = 5');
  await openSaved(page, server);
  await fillForm(page);
  await page.context().setOffline(true);
  await press(page, SEND);
  await see(page, 'No connection.');

  const tries = [];
  const headers = { 'retry-after': '4', 'access-control-allow-origin': '*', 'access-control-expose-headers': 'retry-after' };
  await page.route('**/v1/orders', async (route) => {
    tries.push({ at: Date.now(), id: route.request().postDataJSON().form_id });
    if (tries.length === 1) return route.fulfill({ status: 503, headers, json: { code: 'overloaded' } });
    if (tries.length > 2) return route.continue();
    await route.fetch();
    return route.abort();
  });
  await page.context().setOffline(false);
  await see(page, 'It is very busy.');
  await see(page, 'No connection.');
  await page.reload();
  await seeTitle(page, 'Held for you');
  assert.ok(tries[1].at - tries[0].at >= 4000);
  assert.equal(new Set(tries.map(({ id }) => id)).size, 1);
  assert.equal(await server.heldTickets('show'), 1);
});

story('a saved form says what is wrong beside the field, and when the sale has got a door', async ({ page, server }) => {
  await server.sell('');
  await openSaved(page, server);
  await fillForm(page, { ...MEI, passport: '?' });
  await press(page, SEND);
  await page.locator('[id$="number"][aria-invalid="true"]').waitFor();
  await server.sell('door = "room"');
  await page.getByLabel('Document number').fill(MEI.passport);
  await press(page, SEND);
  await see(page, 'a saved form cannot pass it');
});

story('a saved form enters a draw, and pays once it has won', async ({ page, server }) => {
  await server.sell(`door = "draw"\ndraw_closes = ${inMinutes(10)}`);
  await openSaved(page, server);
  await fillForm(page);
  await press(page, SEND);
  await seeTitle(page, 'In the draw');
  await server.advanceClock(660);
  await page.reload();
  await press(page, 'Go on to pay');
  await press(page, 'Pretend to pay');
  await seeTitle(page, 'Paid');
});

story('a train’s saved form works in Chinese', async ({ page, server }) => {
  const date = new Date(Date.now() + 2 * 864e5).toISOString().slice(0, 10);
  const [{ offer, from, to }] = (await server.call(`/v1/journeys?from=北京南&to=上海虹桥&date=${date}`)).journeys;
  await openSaved(page, server, new URLSearchParams({ offer, from, to, language: 'zh' }));
  await page.getByLabel('姓名').fill('李伟');
  await page.getByLabel('证件号码', { exact: true }).fill('110101199003077758');
  await page.getByLabel('手机').fill('13800138000');
  await checkLooks(page, 'offline train');
  await press(page, '开售即自动提交');
  await seeTitle(page, '待支付');
}, { viewport: { width: 1100, height: 800 } });

story('a live saved form carries consent, and leads to the provider', async ({ page, server }) => {
  await server.sell('');
  await server.apply('currency = "CNY"\ntime_zone = "Asia/Shanghai"\n[shop]\nterms = "terms.txt"', { 'terms.txt': btoa('No refunds.') });
  await openSaved(page, server);
  await fillForm(page);
  await press(page, SEND);
  await see(page, 'Please tick this');
  await page.getByRole('checkbox').check();
  await press(page, SEND);
  const opened = page.context().waitForEvent('page');
  await page.getByRole('link', { name: 'Pay', exact: true }).click();
  await seeTitle(await opened, 'The provider');
}, {}, liveWithShop);

story('a saved form that is changed after a lost reply says that the order is the earlier one', async ({ page, server }) => {
  await openSaved(page, server, 'offer=concert&language=en');
  await fillForm(page);
  await page.route('**/v1/orders', (route) => route.fetch().then(() => route.abort()));
  await press(page, SEND);
  await see(page, 'No connection');
  await press(page, 'Stop, and change the form');
  await page.unrouteAll({ behavior: 'wait' });
  await fillForm(page, TOM);
  await press(page, SEND);
  await see(page, 'Your later changes were not sent');
  await see(page, MEI.name);
});
