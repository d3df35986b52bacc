import assert from 'node:assert/strict';
import { MEI, TOM, assertTenMinutesLeft, cancelOrder, fillConcertForm, newBuyer, pay, placeOrder, press, see, seeTitle, valueOf } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { blockSockets, refuse, refuseAsBusy, shedReads } from '../support/network.js';
import { story } from '../support/story.js';

const FORMS = '**/v1/orders';

async function queue(page, person) {
  const tab = await newBuyer(page, 'show', person);
  await see(tab, 'The sale is paused');
  await press(tab, 'Place order');
  await seeTitle(tab, 'In the queue');
  return tab;
}

story('an unpaid order that is left open gets its news by a socket, whose address does not name the secret', async ({ page, server }) => {
  await fillConcertForm(page);
  await page.getByLabel('Secret').fill('我的 100% secret');
  const opened = page.waitForEvent('websocket');
  const { number } = await placeOrder(page);
  assert.match((await opened).url(), /\/v1\/orders\/\w{24}\/watch$/);
  await server.asStaff(`/v1/orders/${number}/cancel`, {});
  await seeTitle(page, 'Cancelled');
});

story('forms in a paused sale wait in turn, and their pages move when it goes on', async ({ page, server }) => {
  await server.sell('');
  await server.asStaff('/v1/offers/show/pause');
  const mei = await queue(page, MEI);
  const tom = await queue(page, TOM);
  assert.equal(await valueOf(tom, 'Your place in line'), '2');
  await checkLooks(tom, 'queued');

  await server.asStaff('/v1/offers/show/resume');
  await seeTitle(tom, 'No tickets');
  await see(tom, 'Not enough tickets are left');
  await checkLooks(tom, 'refused');
  await seeTitle(mei, 'Held for you');
  await pay(mei);
});

story('without WebSockets an order moves by polling', async ({ page, server }) => {
  await server.sell('');
  await server.asStaff('/v1/offers/show/pause');
  await blockSockets(page.context());
  const mei = await queue(page, MEI);
  await server.asStaff('/v1/offers/show/resume');
  await seeTitle(mei, 'Held for you');
  await pay(mei);
});

story('a queued form can be withdrawn, and one that is left lapses', async ({ page, server }) => {
  await server.sell('');
  await server.asStaff('/v1/offers/show/pause');
  await cancelOrder(await queue(page, MEI));
  const tom = await queue(page, TOM);
  await server.advanceClock(3700);
  await see(tom, 'not decided within an hour');
});

story('a form is resent under one id for as long as the server is busy', async ({ page }) => {
  const ids = [];
  page.on('request', (request) => request.method() === 'POST' && ids.push(request.postDataJSON().form_id));
  await fillConcertForm(page);
  await page.route(FORMS, refuseAsBusy(1), { times: 4 });
  await page.route(FORMS, refuse(429, 2, { code: 'rate_limited', limit: 'unpaid_per_network' }), { times: 1 });
  await press(page, 'Place order');
  await see(page, /too many unpaid tickets.*tries again by itself/);
  await seeTitle(page, 'Held for you');
  assert.deepEqual(ids, Array(6).fill(ids[0]));
});

story('the buyer can stop the resending, and send again later', async ({ page }) => {
  await fillConcertForm(page);
  await page.route(FORMS, refuseAsBusy(50), { times: 1 });
  await press(page, 'Place order');
  await see(page, 'tries again by itself');
  await checkLooks(page, 'resending');
  await press(page, 'Stop trying');
  await see(page, 'Try again in 50 s');
  await placeOrder(page);
});

story('a holder opens and pays their order while reads are shed', async ({ page }) => {
  await fillConcertForm(page);
  const { number } = await placeOrder(page);
  await shedReads(page);
  await page.goto('/');
  await page.reload();
  await page.getByRole('link', { name: 'Limited Sneakers' }).click();
  await see(page, 'It is very busy');
  await page.goBack();
  await page.getByRole('link', { name: number }).click();
  await seeTitle(page, 'Held for you');
  await page.reload();
  await assertTenMinutesLeft(page);
  await pay(page);
});

story('stock that is held back is told, with its next wave', async ({ page, server }) => {
  await page.goto('/#buy/museum');
  await see(page, /2 left.*10 held back.*Next release/);
  for (const person of [MEI, TOM]) await placeOrder(await newBuyer(page, 'museum', person));

  const late = await newBuyer(page, 'museum', { name: 'Li Wei', passport: 'G1122334' });
  await press(late, 'Place order');
  await see(late, /Not enough tickets.*may return at.*Next release/);
  await late.reload();
  await see(late, /None right now.*2 unpaid may come back/);
  await checkLooks(late, 'waves');
  await server.advanceClock(5 * 60);
  await placeOrder(late);
});
