import assert from 'node:assert/strict';
import { MEI, fillConcertForm, fillPerson, pay, placeOrder, press, seeTitle, valueOf } from '../support/buyer.js';
import { story } from '../support/story.js';

/** A new tab knows nothing of the orders placed in another. */
async function findInNewTab(page, label) {
  const tab = await page.context().newPage();
  await tab.goto('/');
  await tab.getByRole('link', { name: 'Find my order' }).click();
  return { tab, form: tab.locator('form', { has: tab.getByLabel(label) }) };
}

story('a paid order is found by number and secret, and refunded once confirmed', async ({ page }) => {
  await fillConcertForm(page);
  const { number, secret } = await placeOrder(page);
  await pay(page);

  const { tab, form } = await findInNewTab(page, 'Order number');
  await form.getByLabel('Order number').fill(number);
  await form.getByLabel('Secret').fill('not-the-secret');
  await press(form, 'Find my order');
  await tab.getByText('No order matches').waitFor();
  await form.getByLabel('Secret').fill(secret);
  await press(form, 'Find my order');

  await press(tab, 'Refund');
  await seeTitle(tab, 'Confirm the refund');
  await tab.getByRole('link', { name: 'Back to the order' }).click();
  await tab.reload();
  await seeTitle(tab, 'Paid');

  await press(tab, 'Refund');
  await press(tab, 'Agree and refund');
  await seeTitle(tab, 'Cancelled');
  assert.equal(await valueOf(tab, 'Returned'), '¥680.00');
});

story("an order is found by name, document and a secret of the buyer's own", async ({ page }) => {
  const secret = '我的 100% secret';
  await fillConcertForm(page);
  await page.getByLabel('Secret').fill(secret);
  const { number } = await placeOrder(page);

  const { tab, form } = await findInNewTab(page, 'Document number');
  await fillPerson(form, MEI);
  await form.getByLabel('Secret').fill(secret);
  await press(form, 'Find my order');
  await seeTitle(tab, 'Held for you');
  assert.equal(await valueOf(tab, 'Order number'), number);
});

story('an unpaid order turns expired by itself', async ({ page, server }) => {
  await page.clock.install();
  await fillConcertForm(page);
  await placeOrder(page);
  await server.advanceClock(11 * 60);
  await page.clock.runFor(20_000);
  await seeTitle(page, 'Expired');
  assert.equal(await page.getByRole('button', { name: 'Pay' }).count(), 0);
});
