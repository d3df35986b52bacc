import assert from 'node:assert/strict';
import { MEI, fillForm, placeOrder, press, seeTitle } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { story } from '../support/story.js';

const MOST_BYTES = 14_000;
const MOST_BYTES_IN_ALL = 30_000;

story('the page is one small request under a strict CSP', async ({ page }) => {
  const paths = [];
  page.on('request', (request) => paths.push(new URL(request.url()).pathname));
  const reply = await page.goto('/');
  await seeTitle(page, 'Buy tickets');

  const { responseBodySize } = await reply.request().sizes();
  assert.ok(responseBodySize > 0 && responseBodySize < MOST_BYTES, `${responseBodySize} bytes`);
  assert.deepEqual(paths, ['/', '/v1/listings']);
  assert.match(reply.headers()['content-security-policy'], /script-src( 'sha256-[^']+')+;.* connect-src 'self' ws:\/\/127\.0\.0\.1:\d+ wss:/);

  const second = page.waitForResponse(/rush\.js/);
  await page.getByRole('link', { name: 'Farewell Tour' }).click();
  await seeTitle(page, 'Farewell Tour');
  const paying = page.waitForResponse(/pay\.js/);
  await page.evaluate(() => globalThis.fetch('/scripts/pay.js').then((reply) => reply.text()));
  const sizeOf = async (reply) => (await (await reply).request().sizes()).responseBodySize;
  const inAll = responseBodySize + (await sizeOf(second)) + (await sizeOf(paying));
  assert.ok(inAll < MOST_BYTES_IN_ALL, `${inAll} bytes`);
});

story('every step passes axe and fits a small phone', async ({ page }) => {
  const check = (step) => checkLooks(page, step);

  await page.goto('/');
  await press(page, 'Search trains');
  await page.getByRole('article').first().waitFor();
  await check('journeys');
  await page.getByRole('combobox', { name: 'To' }).fill('sh');
  await page.getByRole('option').first().waitFor();
  await page.keyboard.press('ArrowDown');
  await check('suggestions');
  await page.keyboard.press('Escape');

  await page.getByRole('button', { name: 'Second' }).first().click();
  await page.getByText('More (optional)').click();
  await press(page, 'Place order');
  await check('form with errors');
  await fillForm(page, [MEI]);
  await placeOrder(page);
  await check('held order');
  await press(page, 'Pay');
  await seeTitle(page, 'Test checkout');
  await check('checkout');
  await press(page, 'Pretend to pay');
  await seeTitle(page, 'Paid');
  await press(page, '中文');
  await seeTitle(page, '已支付');
  await check('paid order');
  await page.getByRole('link', { name: '查询订单' }).click();
  await seeTitle(page, '查询订单');
  await check('find');
}, { viewport: { width: 320, height: 640 } });
