import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { MEI, fillConcertForm, fillForm, pay, placeOrder, press, see, seeTitle } from '../support/buyer.js';
import { recordRequests } from '../support/network.js';
import { liveWithShop } from '../support/providers.js';
import { inMinutes } from '../support/server.js';
import { story } from '../support/story.js';
import { FEED, runLocalTrains } from '../support/trains.js';

const FIRST_PAGE_BYTES = 14_000;
const PAGE_BYTES = 30_000;
const HEAD = 'currency = "CNY"\ntime_zone = "Asia/Shanghai"\n';

const isPicture = (address) => /\/pictures\/|^(GET )?data:/.test(address);

/** Each as its method and path, with `*` for an order or a payment. */
const outline = (requests) =>
  requests.filter((request) => !isPicture(request)).map((request) => request.replace(/http:\/\/[^/]+|\?.*/g, '').replace(/(orders|payments)\/[^/]+/, '$1/*').replace(/railway.*/, '*'));

async function bytesOf(request) {
  const { responseBodySize, responseHeadersSize } = await request.sizes();
  return responseBodySize + responseHeadersSize;
}

/** All that a view needs with an empty cache, but for pictures. The tickets' QR codes are pictures. */
async function weigh(page, isReady) {
  const requests = [];
  const note = (request) => isPicture(request.url()) || request.url().endsWith('/tickets') || requests.push(request);
  // Any route turns the cache off.
  await page.route('**/nothing', (route) => route.abort());
  await isReady();
  page.on('request', note);
  await page.reload();
  await isReady();
  page.off('request', note);
  return (await Promise.all(requests.map(bytesOf))).reduce((sum, bytes) => sum + bytes);
}

story('the first page is one small request that caches can keep, under a strict CSP', async ({ page }) => {
  const requests = recordRequests(page);
  const reply = await page.goto('/');
  await page.getByRole('link', { name: 'Museum Night' }).waitFor();
  const bytes = await bytesOf(reply.request());
  assert.ok(bytes > 5000 && bytes <= FIRST_PAGE_BYTES, `${bytes} bytes`);
  assert.deepEqual(outline(requests), ['GET /']);
  assert.equal(await page.getByRole('button', { name: 'More events' }).count(), 0);

  const headers = reply.headers();
  assert.match(headers['content-security-policy'], /^default-src 'none';.* script-src 'self' 'sha256-[^']+';/);
  assert.match(headers['cache-control'], /^public/);
  await sleep(2100);
  assert.equal((await page.request.get('/', { headers: { 'if-none-match': headers.etag } })).status(), 304);
});

story('listings that do not fit are cut short, and their text stays text', async ({ page, server }) => {
  const event = (n, name) => `[[event]]\nid = "e${n}"\nname = "${name}"\nstarts = "2034-01-01T09:${10 + n % 50}"\nclass = [{ id = "a", price = "1.00", capacity = 1 }]\n`;
  const events = Array.from({ length: 70 }, (_, n) => event(n + 1, randomUUID()));
  await server.apply(HEAD + event(0, '</script><!-- Gala') + events.join(''));
  const reply = await page.goto('/');
  assert.ok(await bytesOf(reply.request()) <= FIRST_PAGE_BYTES);
  await see(page, '</script><!-- Gala');
  await press(page, 'More events');
  await page.getByRole('link', { name: 'Museum Night' }).waitFor();
});

story('the first page is usable within 1.5 s at 400 kbit/s and 400 ms', async ({ page, server }) => {
  await fetch(server.url);
  const link = await page.context().newCDPSession(page);
  await link.send('Network.enable');
  await link.send('Network.setCacheDisabled', { cacheDisabled: true });
  await link.send('Network.emulateNetworkConditions', { offline: false, latency: 400, downloadThroughput: 50_000, uploadThroughput: 50_000 });
  const times = [];
  for (let tries = 0; tries < 3; tries++) {
    await page.goto('/', { waitUntil: 'domcontentloaded' });
    // The page is drawn while it is parsed, and so needs nothing that comes later.
    assert.ok(await page.getByRole('button', { name: 'Search trains' }).isVisible());
    times.push(await page.evaluate(() => performance.getEntriesByType('navigation')[0].domInteractive));
  }
  // The link is emulated without the round trip of a new connection. The best try is the least disturbed.
  assert.ok(Math.min(...times) > 600 && Math.min(...times) + 400 < 1500, `${times} ms`);
});

const AFTER_PAYING = ['GET /scripts/order.js', 'GET /v1/orders/*/tickets'];

async function payAndSeeCode(page) {
  await placeOrder(page);
  await pay(page);
  await page.getByRole('img', { name: 'QR code' }).waitFor();
}

story('an event is paid for with the fourth request', async ({ page }) => {
  const requests = recordRequests(page);
  await fillConcertForm(page);
  await payAndSeeCode(page);
  assert.deepEqual(outline(requests), ['GET /', 'GET /v1/offers/concert', 'POST /v1/orders', 'POST /v1/test/payments/*/succeed', ...AFTER_PAYING]);
});

story('a train is paid for with the fifth request', async ({ page }) => {
  const requests = recordRequests(page);
  await page.goto('/');
  await press(page, 'Search trains');
  await page.getByRole('button', { name: 'Second' }).first().click();
  await fillForm(page, [MEI]);
  await payAndSeeCode(page);
  assert.deepEqual(outline(requests), ['GET /', 'GET /v1/journeys', 'GET /v1/offers/*', 'POST /v1/orders', 'POST /v1/test/payments/*/succeed', ...AFTER_PAYING]);
});

story('on a live server, the fifth request leads to the provider', async ({ page, server }) => {
  await server.sell('');
  const requests = recordRequests(page);
  const reply = await page.goto('/');
  assert.ok(await bytesOf(reply.request()) <= FIRST_PAGE_BYTES);
  await page.getByRole('link', { name: 'The Show' }).click();
  await fillForm(page, [MEI]);
  await placeOrder(page);
  await press(page, 'The shop’s checkout');
  await seeTitle(page, 'The provider');
  const own = outline(requests.filter((request) => request.includes(server.url)));
  assert.match(own.join(), /^GET \/,GET \/v1\/offers\/show,POST \/v1\/orders,POST \/v1\/orders\/\*\/confirm,GET \/pay\/[^,]+$/);
}, {}, liveWithShop);

story('the heaviest views stay under 30 KB', async ({ page, server }) => {
  await server.sell('', 'rows = 250\nseats_per_row = 200');
  const weights = {};
  const trains = Array.from({ length: 100 }, (_, n) => [`T${n}`, `${10 + Math.floor(n / 50)}:${10 + n % 50}:00`]);
  const date = await runLocalTrains(server, {
    ...FEED,
    'trips.txt': ['route_id,service_id,trip_id,trip_short_name', ...trains.map(([id]) => `L,all,${id},${id}`)].join('\n'),
    'stop_times.txt': ['trip_id,arrival_time,departure_time,stop_id,stop_sequence', ...trains.map(([id, at]) => `${id},${at},${at},A,1\n${id},20:00:00,20:00:00,C,2`)].join('\n'),
  });
  await page.goto(`/#trains/Ash/Cedar/${date}`);
  weights.hundredTrains = await weigh(page, () => page.getByRole('article').nth(99).waitFor());
  await page.goto('/#buy/show');
  await press(page, 'Choose seats on the map');
  weights.stadium = await weigh(page, () => page.locator('.seat').first().waitFor());
  await page.goto('/#buy/tour');
  await press(page, 'Choose seats on the map');
  weights.roomWithSeats = await weigh(page, () => page.locator('.seat').first().waitFor());
  await page.goto('/#buy/kettle');
  weights.goods = await weigh(page, () => page.getByLabel('Address').waitFor());
  await page.goto('/#buy/service.1001');
  weights.exam = await weigh(page, () => page.getByLabel('Highest degree').waitFor());

  await page.goto('/#buy/marathon');
  await fillForm(page, [MEI]);
  await press(page, 'Enter the draw');
  await seeTitle(page, 'In the draw');
  weights.draw = await weigh(page, () => see(page, 'Hash of the seed'));
  await server.sell(`door = "room"\nverify = ["phone"]\nsale_opens = ${inMinutes(20)}`, 'rows = 250\nseats_per_row = 200');
  await page.goto('/#buy/show');
  await press(page, 'Choose seats on the map');
  weights.stadiumWithRoomBeforeTheSale = await weigh(page, () => page.locator('.seat').first().waitFor());
  await fillConcertForm(page);
  await payAndSeeCode(page);
  weights.tickets = await weigh(page, () => page.getByRole('img', { name: 'QR code' }).waitFor());
  await press(page, 'Refund');
  weights.refund = await weigh(page, () => seeTitle(page, 'Confirm the refund'));
  assert.ok(Object.values(weights).every((bytes) => bytes > FIRST_PAGE_BYTES && bytes <= PAGE_BYTES), JSON.stringify(weights));
});
