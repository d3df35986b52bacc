import assert from 'node:assert/strict';
import { MEI, TOM, fillPerson, group, press, see, seeTitle, valueOf } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { liveWithShop } from '../support/providers.js';
import { story } from '../support/story.js';

const NO_SCRIPT = { javaScriptEnabled: false };
const DESKTOP = { viewport: { width: 1100, height: 800 } };

const follow = (page, name) => page.getByRole('link', { name }).first().click();

async function fillForm(page, people) {
  for (const [index, person] of people.entries()) {
    if (index > 0) await press(page, '+ Add a person');
    await fillPerson(group(page, `Person ${index + 1}`), person);
  }
  await page.getByLabel('Phone', { exact: true }).fill('138 0013 8000');
}

async function buyConcert(page, look) {
  await page.goto('/plain');
  await look('listings');
  await follow(page, /New Year Concert/);
  await fillForm(page, [MEI, { ...TOM, passport: '?' }]);
  await page.getByLabel('Phone', { exact: true }).press('Enter');
  await page.locator('[aria-invalid="true"]:focus').waitFor();
  await look('form');
  await group(page, 'Person 2').getByLabel('Document number').fill(TOM.passport);
  await press(page, 'Continue');
  await press(page, 'Change the details');
  await press(page, 'Continue');
  await seeTitle(page, 'Check your order');
  await look('review');
  await press(page, 'Place order');
  await seeTitle(page, 'Held for you');
  await look('order');
  await press(page, 'Pay (test)');
  await press(page, 'Pretend to pay');
  await follow(page, 'Show tickets');
  await seeTitle(page, 'Your tickets');
  assert.equal(await page.getByRole('img', { name: 'The code to show' }).count(), 2);
  await look('tickets');
  await follow(page, 'Back to the order');
  await follow(page, 'Cancel and refund');
  await seeTitle(page, 'Cancel this order?');
  assert.equal(await valueOf(page, 'You get back'), '¥1360.00');
  await look('cancel');
  await press(page, 'Yes, cancel it');
  await seeTitle(page, 'Cancelled');
}

async function buyTrainInChinese(page, look) {
  await page.goto('/plain');
  await page.getByLabel('出发').fill('北京南');
  await page.getByLabel('到达').fill('上海虹桥');
  await press(page, '查询车票');
  await seeTitle(page, '车次');
  await look('trains');
  await follow(page, /Second class/);
  await group(page, '第 1 位').getByLabel('姓名').fill('李伟');
  await page.getByLabel('证件号码', { exact: true }).fill('110101199003077758');
  await page.getByLabel('手机').fill('13800138000');
  await look('train form');
  await press(page, '下一步');
  await press(page, '提交订单');
  await press(page, '支付（测试）');
  await press(page, '模拟支付');
  await seeTitle(page, '已支付');
  await look('train order');
  const [number, secret] = [await valueOf(page, '订单号'), await valueOf(page, '订单密码')];
  await page.context().clearCookies();
  await page.reload();
  await look('find');
  assert.equal(await page.getByLabel('订单号', { exact: true }).inputValue(), number);
  await page.getByLabel('订单密码').fill(secret);
  await press(page, '查询');
  await seeTitle(page, '已支付');
}

story('without JavaScript, two people buy, get their codes and cancel', ({ page }) => buyConcert(page, () => {}), NO_SCRIPT);

story('without JavaScript, a train is bought and found again in Chinese', ({ page }) => buyTrainInChinese(page, () => {}), { ...NO_SCRIPT, locale: 'zh-CN' });

// axe itself needs scripts.
story('the plain pages are accessible on a computer', ({ page }) => buyConcert(page, (step) => checkLooks(page, `plain ${step}`)), DESKTOP);

story('the plain pages are accessible on a phone', ({ page }) => buyTrainInChinese(page, (step) => checkLooks(page, `plain zh ${step}`)), { locale: 'zh-CN' });

story('without JavaScript, going back and sending again leads to the same order', async ({ page, server }) => {
  await server.sell('per_person = 5', 'capacity = 5');
  await page.goto('/plain');
  await follow(page, 'The Show');
  await fillForm(page, [MEI]);
  await press(page, 'Continue');
  await press(page, 'Place order');
  const number = await valueOf(page, 'Order number');
  await page.reload();
  // The review was not stored, so the browser asks whether to post it again, which a reload does.
  const asked = page.waitForEvent('load');
  await assert.rejects(page.goBack(), /ERR_CACHE_MISS/);
  await asked;
  await page.reload();
  await press(page, 'Place order');
  assert.equal(await valueOf(page, 'Order number'), number);
  assert.equal(await server.heldTickets('show'), 1);
}, NO_SCRIPT);

story('without JavaScript, a live buyer agrees to the terms, pays elsewhere and comes back', async ({ page, server }) => {
  await server.sell('');
  await server.apply('currency = "CNY"\ntime_zone = "Asia/Shanghai"\n[shop]\nterms = "terms.txt"', { 'terms.txt': btoa('No refunds.') });
  await page.goto('/plain/buy?offer=show');
  await fillForm(page, [MEI]);
  await page.getByRole('checkbox').check();
  await press(page, 'Continue');
  await press(page, 'Place order');
  const [number, secret] = [await valueOf(page, 'Order number'), await valueOf(page, 'Secret')];
  const payPage = page.waitForRequest(/\/pay\/.+/);
  await press(page, 'Pay at the shop’s checkout');
  await seeTitle(page, 'The provider');
  assert.ok(!JSON.stringify(server.seen.visits).includes(secret));
  await server.reportAsShop(number, '10.00');
  await page.goto((await payPage).url());
  await follow(page, 'See the order');
  await see(page, 'Show tickets');
  await follow(page, 'Terms of sale');
  await see(page, 'No refunds.');
}, NO_SCRIPT, liveWithShop);
