// A buyer comes back to a tab whose secret, seat or order has changed meanwhile.

import assert from 'node:assert/strict';
import { MEI, TOM, cancelOrder, fillConcertForm, fillForm, group, newBuyer, pay, placeOrder, press, see, seeTitle, seeValue, valueOf, verifyPhone } from '../support/buyer.js';
import { story } from '../support/story.js';

const loseReply = (route) => route.fetch().then(() => route.abort());

async function recover(page) {
  await page.goto('/#find');
  await page.getByLabel('Phone or e-mail').fill('138 0013 8000');
  await press(page, 'Send a code');
  await page.getByLabel('Code', { exact: true }).fill(await page.locator('.test b').innerText());
  await press(page, 'Set the new secret');
  await seeTitle(page, 'Held for you');
  return valueOf(page, 'Secret');
}

story('after a lost reply and a recovery, the next order is told of the first, and takes the new secret', async ({ page }) => {
  await fillConcertForm(page);
  await page.route('**/v1/orders', loseReply);
  await press(page, 'Place order');
  await press(page, 'Stop trying');
  await page.unrouteAll({ behavior: 'wait' });
  const secret = await recover(page);
  await page.goto('/#buy/concert');
  await fillForm(page, [TOM], '139 0013 9000');
  await press(page, 'Place order');
  await page.getByRole('link', { name: 'Find the earlier order' }).waitFor();
  assert.equal((await placeOrder(page)).secret, secret);
  assert.match(await page.getByRole('article').innerText(), /Tom Baker/);
});

story('an order whose secret was changed elsewhere leads to finding it', async ({ page }) => {
  const old = await newBuyer(page, 'concert', MEI);
  const { number } = await placeOrder(old);
  await recover(page);
  await old.goto(`/#order/${number}/receipts`);
  await seeTitle(old, 'Find my order');
  await see(old, 'secret has changed');
  assert.equal(await old.getByLabel('Order number').inputValue(), number);
});

story('an erasure whose reply is lost leaves nothing in the tab', async ({ page, server }) => {
  await fillConcertForm(page);
  const { secret } = await placeOrder(page);
  await cancelOrder(page);
  await server.advanceClock(2 * 24 * 3600);
  await press(page, 'Erase my personal data');
  await page.route('**/erase', loseReply, { times: 1 });
  await press(page, 'Erase it');
  await see(page, 'has been erased');
  assert.doesNotMatch(await page.evaluate('sessionStorage.onsale'), new RegExp(`Chen Mei|E12345678|${secret}`));
});

story('a reload names the picked seat that was taken meanwhile', async ({ page, server }) => {
  await server.sell('', 'rows = 2\nlayout = "AB CD"');
  const [mei, tom] = [await newBuyer(page, 'show', MEI), await newBuyer(page, 'show', TOM)];
  for (const tab of [mei, tom]) {
    await press(tab, 'Choose seats on the map');
    await press(tab, '2C');
  }
  await placeOrder(mei);
  // The published map may trail the orders.
  await tom.waitForTimeout(1500);
  await tom.reload();
  await see(tom, 'Taken meanwhile: 2C.');
});

story('a paid order says that it is loading while its script is on the way', async ({ page }) => {
  const asked = new Promise((resolve) => page.route('**/scripts/order.js*', resolve));
  await fillConcertForm(page);
  await placeOrder(page);
  await press(page, 'Pay');
  await press(page, 'Pretend to pay');
  await see(page, 'Loading…');
  await (await asked).continue();
  await seeTitle(page, 'Paid');
});

story('without JavaScript, the first page moves on to the plain one', async ({ page }) => {
  await page.goto('/', { waitUntil: 'commit' });
  await page.waitForURL('**/plain');
}, { javaScriptEnabled: false });

story('goods ship once they are paid, and are refunded as items without a time', async ({ page }) => {
  await page.goto('/#buy/kettle');
  await group(page, 'Person 1').getByLabel('Name').fill(MEI.name);
  await page.getByLabel('Phone', { exact: true }).fill('138 0013 8000');
  await verifyPhone(page);
  await page.getByLabel('Address').fill('8 Binjiang Road');
  await placeOrder(page);
  await seeValue(page, 'Delivery', 'Ships once paid');
  await pay(page);
  await press(page, 'Refund');
  await seeTitle(page, 'Confirm the refund');
  await press(page, '中文');
  await seeTitle(page, '确认退款');
  assert.doesNotMatch(await page.locator('#view').innerText(), /票|\d:\d\d/);
});
