import assert from 'node:assert/strict';
import { MEI, TOM, fillForm, newBuyer, pay, placeOrder, press, see, seeTitle, seeValue } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { delayNews, shedReads } from '../support/network.js';
import { liveWithShop, withWallets } from '../support/providers.js';
import { story } from '../support/story.js';

const IPHONE = 'Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148';
const DESKTOP = { viewport: { width: 1100, height: 800 } };
const PHONE = { userAgent: IPHONE, viewport: { width: 320, height: 640 } };
const IN_WECHAT = { userAgent: `${IPHONE} MicroMessenger/8.0.50` };
const BANK = 'bank = { cut_off = "48h", per_person = 2, per_offer = 100 }';

const follow = (page, name) => page.getByRole('link', { name }).click();

async function hold(page, server, terms = '') {
  await server.sell(terms);
  await page.goto('/#buy/show');
  await fillForm(page, [MEI]);
  return placeOrder(page);
}

story('a computer shows WeChat’s code, and moves on when the money has come', async ({ page, server }) => {
  await hold(page, server);
  await press(page, 'WeChat Pay');
  const code = page.getByRole('img', { name: 'The code to scan' });
  await code.waitFor();
  await checkLooks(page, 'pay page with a code');
  assert.ok(await code.evaluate((image) => image.naturalWidth > 0));

  await server.payAtWechat();
  await see(page, 'Your tickets are issued.');
  await checkLooks(page, 'pay page when paid');
  await follow(page, 'See the order');
  await seeTitle(page, 'Paid');
  assert.match(await page.getByRole('article').innerText(), /Chen Mei Valid/);
}, DESKTOP, withWallets);

story('the pay page moves on without JavaScript, on a device that knows no secret', async ({ page, server }) => {
  await hold(page, server);
  await press(page, 'WeChat Pay');
  await page.getByRole('img').waitFor();
  const plain = await page.context().browser().newContext({ javaScriptEnabled: false });
  const other = await plain.newPage();
  await other.goto(page.url());
  await follow(other, '中文');
  await seeTitle(other, '微信支付');
  await server.payAtWechat();
  await seeTitle(other, '支付成功');
  await plain.close();
}, DESKTOP, withWallets);

story('a phone goes to Alipay’s mobile checkout, and neither Back nor the return sends it there again', async ({ page, server }) => {
  await hold(page, server, BANK);
  await page.getByRole('button', { name: 'Alipay' }).waitFor();
  await checkLooks(page, 'ways to pay');
  await press(page, 'Alipay');
  await seeTitle(page, 'The provider');
  assert.equal(server.seen.visits[0].url.searchParams.get('method'), 'alipay.trade.wap.pay');
  await page.goBack();
  await seeTitle(page, 'Held for you');

  await press(page, 'Alipay');
  await follow(page, 'Return');
  await seeTitle(page, 'No payment has arrived yet');
  await checkLooks(page, 'pay page on return');
  await follow(page, 'I have not paid');
  await seeTitle(page, 'The provider');
}, PHONE, withWallets);

story('a buyer who waited for the checkout is sent on, and Back still leads to the order', async ({ page, server }) => {
  await hold(page, server);
  const open = server.holdUpWechat();
  await press(page, 'WeChat Pay');
  await seeTitle(page, 'Waiting for the checkout');
  await checkLooks(page, 'pay page while waiting');
  open();
  await seeTitle(page, 'The provider');
  assert.equal(server.seen.visits[0].referer, `${server.url}/`);
  await page.goBack();
  await seeTitle(page, 'Held for you');
}, PHONE, withWallets);

story('WeChat’s H5 checkout sees our origin and no token, also from a link that was typed', async ({ page, server }) => {
  await hold(page, server);
  const visited = page.waitForRequest(/\/pay\//);
  await press(page, 'WeChat Pay');
  await seeTitle(page, 'The provider');
  await page.goto((await visited).url());
  await checkLooks(page, 'pay page with a link');
  await follow(page, 'Open WeChat');
  await seeTitle(page, 'The provider');
  assert.deepEqual(server.seen.visits.map(({ referer }) => referer), [`${server.url}/`, `${server.url}/`]);

  await follow(page, 'Return');
  await server.payAtWechat();
  await seeTitle(page, 'Paid');
}, PHONE, withWallets);

story('inside WeChat the buyer is signed in, and its bridge is called once unasked', async ({ page, server }) => {
  const calls = [];
  await page.exposeFunction('recordCall', (name, argument) => calls.push([name, argument.package]));
  await page.addInitScript(() => (globalThis.WeixinJSBridge = { invoke: (name, argument, done) => globalThis.recordCall(name, argument).then(done) }));
  await hold(page, server);
  await see(page, 'For Alipay, open this site in your browser');
  await press(page, 'WeChat Pay');
  await see(page, 'Confirm the payment in WeChat.');
  await checkLooks(page, 'pay page in WeChat');
  assert.deepEqual(server.seen.trades.map(({ payer }) => payer), [{ openid: 'the-payer' }]);
  await page.reload();
  assert.deepEqual(calls, [['getBrandWCPayRequest', 'prepay_id=abc']]);

  await press(page, 'Pay with WeChat');
  await server.payAtWechat();
  await seeTitle(page, 'Paid');
  assert.equal(calls.length, 2);
}, IN_WECHAT, withWallets);

story('after the time to pay, the buyer is told to wait while the provider is asked', async ({ page, server }) => {
  await hold(page, server);
  await press(page, 'WeChat Pay');
  await page.getByRole('img').waitFor();
  await server.advanceClock(10 * 60 + 20);
  await seeTitle(page, 'The time to pay is up');
  await follow(page, 'Back to the order');
  await see(page, 'You will know within');
  assert.equal(await page.getByRole('button', { name: /Pay/ }).count(), 0);
  await checkLooks(page, 'closing');
  await server.payAtWechat();
  await seeTitle(page, 'Paid');
}, {}, withWallets);

story('on a live server, an order is found on another device and paid there while reads are shed', async ({ page, server }) => {
  const { number, secret } = await hold(page, server);
  const other = await page.context().newPage();
  await shedReads(other);
  await other.goto(`/#order/${number}`);
  await other.locator('#key').fill(secret);
  await other.keyboard.press('Enter');
  await other.getByRole('button', { name: 'The shop’s checkout' }).waitFor();
  assert.deepEqual(await other.locator('.primary').allInnerTexts(), ['The shop’s checkout']);
  await checkLooks(other, 'live order');
  await press(other, 'The shop’s checkout');
  await seeTitle(other, 'The provider');
  assert.equal(server.seen.visits[0].url.pathname, `/shop/${number}`);

  await server.reportAsShop(number, '9.00');
  await see(page, 'The sum that came was not the one asked for');
  await server.reportAsShop(number, '10.00');
  await seeTitle(page, 'Paid');
  await seeValue(page, 'To be sent', '¥9.00');
}, {}, liveWithShop);

story('a debit needs the buyer’s tick, and then waits for the bank', async ({ page, server }) => {
  await hold(page, server, BANK);
  await press(page, 'Bank debit');
  assert.equal(await page.getByLabel('Account holder').inputValue(), MEI.name);
  await page.getByLabel('Bank', { exact: true }).fill('Bank of Nanjing');
  await page.getByLabel('Account number').fill('?');
  await press(page, 'Agree to the debit');
  await see(page, 'Please tick this');
  await checkLooks(page, 'bank form');
  await page.getByLabel(/allow the seller to debit it once, with ¥10.00/).check();
  await press(page, 'Agree to the debit');
  await page.locator('#account[aria-invalid=true]').waitFor();
  await page.getByLabel('Account number').fill('6222 0212 3456 7890 128');
  await press(page, 'Agree to the debit');

  await see(page, /has paid by .*30 Dec 2035 19:00/);
  await checkLooks(page, 'waiting for the bank');
  await page.getByText('Pay now instead').click();
  await press(page, 'The shop’s checkout');
  await seeTitle(page, 'The provider');
}, PHONE, liveWithShop);

story('late money that finds no place is explained, and the buyer can have it back at once', async ({ page, server }) => {
  await delayNews(page);
  await hold(page, server, 'late_payments = "staff"');
  await press(page, 'Pay');
  await seeTitle(page, 'Test checkout');
  await server.advanceClock(11 * 60);
  const tom = await newBuyer(page, 'show', TOM, '138 0013 8001');
  await placeOrder(tom);
  await pay(tom);
  await press(page, 'Pretend to pay');
  await seeValue(page, 'Staff are looking for places', '¥10.00');
  await see(page, 'Your payment came after the tickets were released');
  await checkLooks(page, 'late money');
  await press(page, 'Refund me now instead');
  await seeValue(page, 'Returned', '¥10.00');
});
