import { MEI, fillForm, placeOrder, press, seeTitle } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { story } from '../support/story.js';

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
