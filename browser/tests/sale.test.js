// Watching and steering a sale from the console, and downloading its reports.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { checkLooks } from '../support/looks.js';
import { signIn } from '../support/staff.js';
import { story } from '../support/story.js';

const DESKTOP = { viewport: { width: 1280, height: 900 } };
const RAILWAY = 'railway';
const SECRET = { authorization: 'Bearer correct-horse' };

let people = 10_000_000;

/** Gives the order, or the refusal. */
async function order(server, offer, more = {}, size = 1) {
  const person = () => ({ name: '王小明', document: { type: 'passport', number: `E${++people}` } });
  const attendees = Array.from({ length: size }, person);
  const { now } = await server.call('/v1/time');
  const contact = { name: '王小明', phone: `+86138${people}` };
  const form = { form_id: randomUUID(), issued_at: now, secret: 'correct-horse', contact, offer, class: 'seat', attendees, ...more };
  return (await fetch(`${server.url}/v1/orders`, { method: 'POST', body: JSON.stringify(form) })).json();
}

async function buy(server, ...what) {
  const placed = await order(server, ...what);
  assert.ok(placed.order, JSON.stringify(placed));
  const { payment } = await server.call(`/v1/orders/${placed.order}/confirm`, { method: 'POST', headers: SECRET, body: '{"method": "test"}' });
  await server.call(`/v1/test/payments/${payment}/succeed`, { method: 'POST' });
  return placed.order;
}

const press = (within, name) => within.getByRole('button', { name, exact: true }).click();
const card = (page, name) => page.locator('.card', { has: page.getByRole('heading', { name, exact: true }) });
/** Waits until the figure of that name has that value. */
const shows = (within, name, value) =>
  within.locator('div:has(> dt)', { hasText: new RegExp(`^${name}${value}$`) }).first().waitFor();

async function open(page, server, role, ...parts) {
  await signIn(page, server, role, role === 'administrator' ? undefined : 'default');
  await page.goto(`/console/#/${parts.join('/')}`);
}

story(
  'the front page follows a sale by itself',
  async ({ page, server }) => {
    await server.sell('', 'capacity = 5');
    await open(page, server, 'administrator', 'sale');
    await shows(page.locator('.stats'), 'Sold', 0);
    await buy(server, 'show', {}, 3);
    await shows(page.locator('.stats'), 'Sold', 3);
    await order(server, 'show', {}, 2);
    await Promise.all([1, 2].map(() => order(server, 'show')));
    await shows(card(page, 'Tickets'), 'Held', 2);
    await shows(card(page, 'Why orders were refused'), 'Sold out', 2);
    await card(page, 'Servers').getByText('Working').first().waitFor();
    assert.equal(await page.getByRole('img', { name: /over time/ }).locator('canvas').count(), 6);
    await checkLooks(page, 'sale-overview-desktop');

    await page.getByLabel('Search').fill('the show');
    await page.getByRole('row', { name: /Concert/ }).first().waitFor({ state: 'detached' });
    await page.getByRole('row', { name: /The Show.*On sale 3 2 0 0/ }).waitFor();
    await page.route('**/v1/live?*', (route) => route.abort());
    await page.getByText('These figures are out of date.').waitFor();
    await page.unrouteAll();
    await page.getByText('These figures are out of date.').waitFor({ state: 'detached' });
  },
  DESKTOP,
);

story('staff check, pause, release, suspend and call off an event', async ({ page, server }) => {
  await server.sell('', 'name = "Stalls"\nrows = 6\nlayout = "ABCD EFGH"\nreserve = 8\nwave = [{ id = "late", size = 10 }]');
  const bought = await buy(server, 'show', {}, 3);
  await open(page, server, 'sales', 'sale', 'show');
  const [figures, dialog] = [page.locator('.stats'), page.getByRole('dialog')];
  await page.getByRole('img', { name: 'Seats: 48. With a ticket: 3.' }).waitFor();
  await checkLooks(page, 'sale-event-phone');

  await press(page, 'Check');
  await dialog.getByText('Some places wait for you to release them').waitFor();
  await checkLooks(page, 'sale-check-phone');
  await press(dialog, 'Close');

  await press(page, 'Pause');
  await page.getByText('New orders wait in a queue').waitFor();
  assert.equal((await order(server, 'show')).status, 'queued');
  await shows(figures, 'Queued', 1);
  await press(page, 'Resume');
  await shows(figures, 'Left', 26);

  await press(page.getByRole('row', { name: /Wave/ }), 'Release');
  await press(dialog, 'Release now');
  await shows(figures, 'Left', 36);
  for (const left of [39, 42]) {
    await press(page.getByRole('row', { name: /Reserve/ }), 'Release');
    await dialog.getByLabel('Places in Stalls').fill('3');
    await press(dialog, 'Release');
    await shows(figures, 'Left', left);
  }

  await press(page, 'Suspend');
  await press(dialog, 'Suspend');
  await page.getByText('Nothing is sold.').waitFor();
  await press(page, 'Reinstate');
  await press(dialog, 'Reinstate');
  await page.getByText('On sale', { exact: true }).waitFor();

  await press(page, 'Call off');
  await dialog.getByText('Sold tickets, refunded in full: 3').waitFor();
  await press(dialog, 'Call off for good');
  await dialog.getByText('Type “call off”.').waitFor();
  assert.equal((await server.call('/v1/offers/show')).called_off, false);
  await checkLooks(page, 'sale-call-off-phone');
  await dialog.getByRole('textbox').fill('call off');
  await press(dialog, 'Call off for good');
  await shows(card(page, 'Refunds'), 'Orders ended', 2);
  await shows(card(page, 'Refunds'), 'Still owed money', 0);
  assert.equal((await server.call(`/v1/orders/${bought}`, { headers: SECRET })).refunded, '30.00');
});

/** Sells some rides on one train of the demo, and gives its timetable and journey. */
async function fillTrain(page, server) {
  const [timetable] = (await server.call('/v1/listings')).timetables;
  const date = new Date(Date.parse(timetable.first_date) + 2 * 86_400_000).toISOString().slice(0, 10);
  const search = async (from, to) => (await server.call(`/v1/journeys?${new URLSearchParams({ from, to, date })}`)).journeys;
  const [journey] = await search(timetable.example.from, timetable.example.to);
  const { stops, classes } = await (await page.request.get(`/v1/live/offers/${journey.offer}`)).json();
  for (const [from, to] of [[0, -1], [0, 1], [1, -1], [1, 2], [0, 2], [0, 1]]) {
    const ride = (await search(stops.at(from).name, stops.at(to).name)).find(({ offer }) => offer === journey.offer);
    await buy(server, ride.offer, { from: ride.from, to: ride.to, class: classes[0].id }, 2);
  }
  return { timetable, journey, date, stops };
}

story(
  'finance find a train by its date, and see its seats leg by leg without any control',
  async ({ page, server }) => {
    await signIn(page, server, 'finance', RAILWAY);
    const { timetable, journey, date, stops } = await fillTrain(page, server);
    await page.getByRole('link', { name: timetable.name }).click();
    await page.getByLabel('Date', { exact: true }).fill(date);
    await page.getByRole('row', { name: new RegExp(`${journey.train}.* 12 0 `) }).waitFor();
    await checkLooks(page, 'sale-timetable-desktop');
    await page.getByRole('link', { name: journey.train, exact: true }).click();

    await card(page, 'Seats, leg by leg').getByText(/^8 \//).first().waitFor();
    await page.getByText('The taken seats, as a list').click();
    await page.getByRole('listitem').getByText(`${stops[0].name} → ${stops[1].name}; ${stops[1].name} → ${stops.at(-1).name}`).first().waitFor();
    assert.equal(await page.locator('main').getByRole('button').count(), 0);
    await checkLooks(page, 'sale-run-desktop');
  },
  DESKTOP,
);

story(
  'the pages speak Chinese on a phone',
  async ({ page, server }) => {
    await signIn(page, server, 'administrator', RAILWAY);
    const { journey } = await fillTrain(page, server);
    await shows(page.locator('.stats'), '已售', 12);
    await checkLooks(page, 'sale-overview-phone-zh');
    await page.goto(`/console/#/sale/${journey.offer}`);
    await page.getByRole('img', { name: /个已占用/ }).waitFor();
    await checkLooks(page, 'sale-run-phone-zh');
    await open(page, server, 'finance', 'sale', 'marathon');
    await shows(card(page, '抽签'), '阶段', '报名中');
    await page.goto('/console/#/reports');
    await card(page, '总账').waitFor();
    await checkLooks(page, 'reports-phone-zh');
  },
  { locale: 'zh-CN' },
);

async function download(page, report) {
  const [file] = await Promise.all([page.waitForEvent('download'), press(report, 'Download')]);
  return { name: file.suggestedFilename(), text: await readFile(await file.path(), 'utf8') };
}

story(
  'staff download the sales as a workbook, and a manifest masked or in full',
  async ({ page, server }) => {
    await server.sell('');
    await buy(server, 'show');
    await open(page, server, 'sales', 'reports');
    const [sales, manifest] = [card(page, 'Sales'), card(page, 'Manifest')];
    await sales.getByLabel('From').fill('2020-02-02');
    await sales.getByLabel('To').fill('2020-02-01');
    await press(sales, 'Download');
    await sales.getByText('This is before the first day.').waitFor();
    for (const absent of ['Ledger', 'Load by leg']) assert.equal(await card(page, absent).count(), 0);
    await checkLooks(page, 'reports-desktop');
    await sales.getByLabel('To').fill('');
    const workbook = await download(page, sales);
    assert.match(`${workbook.name} ${workbook.text}`, /^sales-[\d-]+\.xlsx PK/);

    await page.goto('/console/#/sale/show');
    await page.locator('main').getByRole('link', { name: 'Reports' }).click();
    await manifest.getByLabel('Format').selectOption('spreadsheet_csv');
    assert.match((await download(page, manifest)).text, /^\ufeffOrder number,.*,Checked in,/);
    await manifest.getByLabel('Format').selectOption('csv');
    const masked = (await download(page, manifest)).text;
    assert.ok(masked.startsWith('order,') && masked.includes('王小明') && !masked.includes(`E${people}`), masked);
    await manifest.getByLabel('Show documents and phones in full').check();
    assert.ok((await download(page, manifest)).text.includes(`E${people}`));

    await signIn(page, server, 'finance', RAILWAY);
    await page.goto('/console/#/reports');
    await card(page, 'Load by leg').waitFor();
  },
  DESKTOP,
);
