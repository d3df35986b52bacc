import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { TOM, assertTenMinutesLeft, fillConcertForm, fillPerson, group, placeOrder, press, seeTitle, valueOf } from '../support/buyer.js';
import { refuseAsBusy } from '../support/network.js';
import { story } from '../support/story.js';

const DAY_MS = 24 * 3600 * 1000;
const FORMS = '**/v1/orders';

async function loseReply(route) {
  await route.fetch();
  await route.abort();
}

async function assertOneHeldTicket(server) {
  // Published counts may trail the orders by a fraction of a second.
  await sleep(1000);
  assert.equal(await server.heldTickets('concert'), 1);
}

async function orderAndLoseEveryReply(page) {
  await fillConcertForm(page);
  await page.route(FORMS, loseReply);
  await press(page, 'Place order');
  await page.getByText('No reply').waitFor();
  await page.unroute(FORMS);
}

story('a clock that is a day wrong changes neither the order nor its time left', async ({ page }) => {
  await page.clock.install({ time: Date.now() - DAY_MS });
  await fillConcertForm(page);
  await placeOrder(page);
  await assertTenMinutesLeft(page);
});

story('a clock that goes wrong after the page loaded is corrected from the refusal', async ({ page, server }) => {
  const answers = [];
  page.on('response', (reply) => reply.url().endsWith('/v1/orders') && answers.push(reply.status()));
  await fillConcertForm(page);
  await server.advanceClock(DAY_MS / 1000);
  await placeOrder(page);
  assert.deepEqual(answers.map((status) => status < 300), [false, true]);
  await assertTenMinutesLeft(page);
});

story('a lost reply makes one order', async ({ page, server }) => {
  await fillConcertForm(page);
  await page.route(FORMS, loseReply, { times: 1 });
  await placeOrder(page);
  await assertOneHeldTicket(server);
});

story('a reload finds the order whose replies were all lost', async ({ page, server }) => {
  await orderAndLoseEveryReply(page);
  await page.reload();
  await seeTitle(page, 'Held for you');
  await assertOneHeldTicket(server);
});

story('a form changed after its replies were lost leads to the first order', async ({ page, server }) => {
  await orderAndLoseEveryReply(page);
  await fillPerson(group(page, 'Person 1'), TOM);
  await placeOrder(page);
  assert.match(await page.getByRole('article').innerText(), /Chen Mei/);
  await page.getByText('Your later changes were not sent').waitFor();
  await assertOneHeldTicket(server);
});

story('a double click, a reload and going back all keep the one order', async ({ page, server }) => {
  await fillConcertForm(page);
  await page.getByRole('button', { name: 'Place order' }).dblclick();
  const number = await valueOf(page, 'Order number');
  await page.reload();
  assert.equal(await valueOf(page, 'Order number'), number);
  await page.goBack();
  await page.getByRole('link', { name: number }).click();
  await seeTitle(page, 'Held for you');
  await assertOneHeldTicket(server);
});

story('a short Retry-After is waited out', async ({ page }) => {
  const sentAt = [];
  page.on('request', (request) => request.method() === 'POST' && sentAt.push(performance.now()));
  await fillConcertForm(page);
  await page.route(FORMS, refuseAsBusy(3), { times: 1 });
  await placeOrder(page);
  assert.ok(sentAt[1] - sentAt[0] > 2500, `sent at ${sentAt}`);
});

story('a long Retry-After is told to the buyer', async ({ page }) => {
  await fillConcertForm(page);
  await page.route(FORMS, refuseAsBusy(600), { times: 1 });
  await press(page, 'Place order');
  assert.equal(await page.getByRole('alert').locator('p').innerText(), 'It is very busy. Try again in 10 min.');
  await placeOrder(page);
});

story('a damaged link opens the first page', async ({ page }) => {
  await page.goto('/#trains/%E5%8C');
  assert.equal(await page.getByRole('heading', { level: 1 }).innerText(), 'Buy tickets');
});

story('a script that does not come is asked for again, and one of another version is refused', async ({ page }) => {
  await fillConcertForm(page);
  await page.route('**/scripts/*', (route) => route.abort(), { times: 2 });
  await press(page, 'Choose seats on the map');
  await page.locator('.seat').first().waitFor();
  assert.equal((await page.request.get('/scripts/seats.js?00000000')).status(), 410);
});
