import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { MEI, TOM, cancelOrder, fillConcertForm, fillForm, newBuyer, pay, placeOrder, press, see, seeTitle, valueOf } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { story } from '../support/story.js';

const codeOf = (page, { name }) => page.getByRole('img', { name: `QR code of ${name}` });
const look = (page, number, secret) => page.request.get(`/v1/orders/${number}`, { headers: { authorization: `Bearer ${secret}` } });

story('the secret is copied, saved and printed', async ({ page }) => {
  await fillConcertForm(page);
  const { number, secret } = await placeOrder(page);
  const both = new RegExp(`New Year Concert.*${number}.*${secret}`, 's');
  await press(page, 'Copy');
  await see(page, 'are copied');
  assert.match(await page.evaluate('navigator.clipboard.readText()'), both);
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Save')]);
  assert.match(await readFile(await download.path(), 'utf8'), both);

  await page.evaluate('void (print = () => {})');
  await press(page, 'Print');
  await page.emulateMedia({ media: 'print' });
  assert.ok(await page.getByText(secret).isVisible());
}, { permissions: ['clipboard-read', 'clipboard-write'] });

story('tickets print without the secret, and one of them gets a new code', async ({ page }) => {
  await page.goto('/#buy/concert');
  await fillForm(page, [MEI, TOM]);
  const { secret } = await placeOrder(page);
  await pay(page);
  const codes = () => Promise.all([MEI, TOM].map((person) => codeOf(page, person).getAttribute('src')));
  const before = await codes();
  page.once('dialog', (dialog) => dialog.accept());
  await press(page.getByRole('article').last(), 'Replace this code');
  await see(page, 'has a new code');
  assert.deepEqual((await codes()).map((code, index) => code === before[index]), [true, false]);

  await page.emulateMedia({ media: 'print' });
  assert.deepEqual([await codeOf(page, TOM).isVisible(), await page.getByText(secret).isVisible()], [true, false]);
  await checkLooks(page, 'printed tickets');
});

story('a lost secret is replaced by a code to the order’s phone', async ({ page }) => {
  const { number, secret } = await placeOrder(await newBuyer(page, 'concert', MEI));
  await page.goto('/#find');
  await page.getByLabel('Phone or e-mail').fill('138 0013 8000');
  await press(page, 'Send a code');
  const code = await page.locator('.test b').innerText();
  await page.getByLabel('Code', { exact: true }).fill(code.replace(/\d/, (digit) => (Number(digit) + 1) % 10));
  await press(page, 'Set the new secret');
  await see(page, 'not the code that was sent');
  await checkLooks(page, 'recovery');
  await page.getByLabel('Code', { exact: true }).fill(code);
  await press(page, 'Set the new secret');
  await seeTitle(page, 'Held for you');
  assert.equal(await valueOf(page, 'Order number'), number);
  assert.equal((await look(page, number, secret)).status(), 404);
});

story('personal data is erased on request: later for a valid ticket, and at once for an old cancelled order', async ({ page, server }) => {
  async function erase(tab) {
    await press(tab, 'Erase my personal data');
    await seeTitle(tab, 'Erase my personal data');
    await checkLooks(tab, 'erasure');
    await press(tab, 'Erase it');
  }
  const tom = await newBuyer(page, 'concert', TOM, '139 0013 9000');
  await placeOrder(tom);
  await pay(tom);
  await erase(tom);
  await see(tom, 'will be erased once');
  await codeOf(tom, TOM).waitFor();

  await fillConcertForm(page);
  const { number, secret } = await placeOrder(page);
  await cancelOrder(page);
  await server.advanceClock(2 * 24 * 3600);
  await erase(page);
  await see(page, 'has been erased');
  assert.equal((await look(page, number, secret)).status(), 404);
  assert.doesNotMatch(await page.evaluate('sessionStorage.onsale'), /Chen Mei|E12345678/);
});

story('the seller is named, and the buyer agrees to the terms, again when they change', async ({ page, server }) => {
  const publish = (text) => server.apply('currency = "CNY"\ntime_zone = "Asia/Shanghai"\n[shop]\nname = "Moon Hall"\nsupport = "help@moon.example"\nterms = "terms.txt"', { 'terms.txt': btoa(text) });
  await publish('No umbrellas.');
  await fillConcertForm(page);
  await page.getByRole('banner').getByText('Moon Hall').waitFor();
  await press(page, 'Place order');
  await see(page, 'Please tick this');
  await checkLooks(page, 'consent');
  const [terms] = await Promise.all([page.waitForEvent('popup'), page.locator('form').getByRole('link', { name: 'Terms of sale' }).click()]);
  await see(terms, 'No umbrellas.');

  await page.getByLabel('I agree').check();
  await publish('No cameras.');
  await press(page, 'Place order');
  await see(page, 'terms have changed');
  assert.equal(await page.getByLabel('I agree').isChecked(), false);
  await page.getByLabel('I agree').check();
  const { number, secret } = await placeOrder(page);
  await page.getByRole('contentinfo').getByText('help@moon.example').waitFor();
  const { consent } = await (await look(page, number, secret)).json();
  assert.match(await (await page.request.get(consent.terms)).text(), /No cameras/);
});
