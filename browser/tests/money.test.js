import assert from 'node:assert/strict';
import { MEI, TOM, fillForm, pay, placeOrder, press, see, seeTitle, seeValue, valueOf } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { inMinutes } from '../support/server.js';
import { story } from '../support/story.js';

const SMALL = { viewport: { width: 320, height: 640 } };
const DAY = 24 * 3600;

const night = (id, days, terms) => `
[[event]]
id = "${id}"
name = "Tour, ${id}"
starts = ${inMinutes(days * 24 * 60)}
change_group = "tour"
refund_fees = { steps = [{ until = "48h", fee = "5%" }, { fee = "20%" }], least = "2.00" }
class = [{ id = "stalls", name = "Stalls", price = "100.00", capacity = 4 }, { id = "box", name = "Box", price = "160.00", capacity = 2 }, { id = "gods", name = "Gods", price = "40.00", capacity = 2 }]
${terms}`;

async function fillTourForm(page, server, people, terms = '') {
  await server.apply(`currency = "CNY"\ntime_zone = "Asia/Shanghai"\n${night('friday', 3, terms)}${night('saturday', 4, terms)}`);
  await page.goto('/#buy/friday');
  await fillForm(page, people);
}

async function buyTour(page, server, people, terms) {
  await fillTourForm(page, server, people, terms);
  await placeOrder(page);
  await pay(page);
}

const states = (page) => page.locator('article .tag').allInnerTexts();

story('the form shows its fees and rules, takes a discount code, and names its language', async ({ page, server }) => {
  await fillTourForm(page, server, [MEI, TOM], 'booking_fee = "2.00"\nticket_fee = "1.00"\ndiscounts = [{ code = "SPRING", off = "10%" }]');
  await seeValue(page, 'Booking fee', '¥4.00');
  assert.equal(await page.locator('[aria-live] .price').innerText(), '¥204.00');
  await page.getByText('Refunds and changes').click();
  await see(page, 'A ticket can be changed once.');
  assert.deepEqual(await page.locator('p:has-text("Refund fee until") b').allInnerTexts(), ['5%', '20%']);
  await page.getByLabel('Discount code').fill('WINTER');
  await press(page, 'Place order');
  assert.equal(await page.locator('#discount_code-error:not(:empty)').innerText(), 'This discount code is not valid.');
  await checkLooks(page, 'form with fees');

  await page.getByLabel('Discount code').fill('SPRING');
  await press(page, '中文');
  const sent = page.waitForRequest('**/v1/orders');
  await press(page, '提交订单');
  assert.equal((await sent).postDataJSON().language, 'zh-CN');
  await seeValue(page, '合计', '¥184.00');
  await checkLooks(page, 'discounted order');
}, SMALL);

story('one ticket is refunded and then the other, each at the fee that was shown', async ({ page, server }) => {
  await buyTour(page, server, [MEI, TOM], 'booking_fee = "2.00"');
  await press(page, 'Refund');
  await page.getByLabel(MEI.name).uncheck();
  await checkLooks(page, 'picking tickets');
  await press(page, 'Show the fee');
  await seeValue(page, 'Refund fee', '¥5.00');
  await checkLooks(page, 'refund quote');
  await press(page, 'Agree and refund');
  await seeValue(page, 'Returned', '¥95.00');
  assert.deepEqual(await states(page), ['Valid', 'Refunded']);
  await checkLooks(page, 'partly refunded');

  await press(page, 'Refund');
  await seeValue(page, 'Refund fee', '¥5.00');
  await server.advanceClock(2 * DAY);
  await press(page, 'Agree and refund');
  await see(page, 'It costs more than a moment ago');
  assert.equal(await valueOf(page, 'You get back'), '¥80.00');
  await press(page, 'Agree and refund');
  await seeTitle(page, 'Cancelled');
  await seeValue(page, 'Fees kept, with the booking fee', '¥27.00');
}, SMALL);

story('a refund after the start is refused in words, with a way back', async ({ page, server }) => {
  await buyTour(page, server, [MEI]);
  await server.advanceClock(3 * DAY + 60);
  await press(page, 'Refund');
  await see(page, 'It is too late to do this here');
  await page.getByRole('link', { name: 'Back to the order' }).click();
  await seeTitle(page, 'Paid');
});

story('a dearer change keeps the old ticket until it is paid, and can be dropped', async ({ page, server }) => {
  async function changeToBox() {
    await press(page, 'Change');
    await page.getByRole('button', { name: 'Box' }).waitFor();
    await checkLooks(page, 'choosing a class');
    await page.getByRole('button', { name: 'Box' }).click();
    await seeValue(page, 'Difference to pay', '¥60.00');
    await checkLooks(page, 'change quote');
    await press(page, 'Agree and change');
    await see(page, 'Your change is not paid yet');
  }
  await buyTour(page, server, [MEI]);
  await changeToBox();
  assert.deepEqual(await states(page), ['Valid', 'Unpaid']);
  await checkLooks(page, 'unpaid change');
  await press(page, 'Drop the change');
  await page.getByText('Unpaid').waitFor({ state: 'detached' });

  await changeToBox();
  await press(page, 'Test payment');
  await press(page, 'Pretend to pay');
  await seeValue(page, 'Total', '¥160.00');
  assert.deepEqual(await states(page), ['Changed', 'Valid']);

  await press(page, 'Change');
  await page.getByRole('button', { name: 'Gods' }).click();
  await see(page, 'cannot be changed, or not once more');
}, SMALL);

story('a change to a cheaper ticket on another date gives the difference back, less its fee', async ({ page, server }) => {
  await buyTour(page, server, [MEI]);
  await press(page, 'Change');
  await page.getByLabel('Date').selectOption('saturday');
  await page.getByRole('button', { name: 'Gods' }).click();
  await see(page, 'Tour, saturday');
  await seeValue(page, 'Fee on the difference', '¥3.00');
  await seeValue(page, 'You get back', '¥57.00');
  await press(page, 'Agree and change');
  await seeValue(page, 'Returned', '¥57.00');
  assert.match(await page.getByRole('article').last().innerText(), /saturday.*Valid.*Gods/s);
});

story('a ticket is changed to another train, in Chinese', async ({ page }) => {
  await page.goto('/');
  await press(page, 'Search trains');
  await page.getByRole('button', { name: 'Second' }).first().click();
  await fillForm(page, [MEI]);
  await placeOrder(page);
  await pay(page);
  await press(page, '中文');
  await press(page, '改签');
  const other = page.getByRole('article').nth(1);
  const train = await other.locator('.train').innerText();
  await checkLooks(page, 'choosing a train');
  await other.getByRole('button', { name: 'Second' }).click();
  await seeTitle(page, '确认改签');
  await checkLooks(page, 'train change quote');
  await press(page, '同意并改签');
  await see(page, '已改签');
  assert.equal(await page.locator('.is-valid .train').innerText(), train);
  await checkLooks(page, 'changed train');
});

story('a call-off is explained on the order and on the form', async ({ page, server }) => {
  await buyTour(page, server, [MEI], 'booking_fee = "2.00"');
  await server.asStaff('/v1/offers/friday/call-off', {});
  await server.advanceClock(5);
  await page.reload();
  await see(page, 'The seller has called this off');
  await seeValue(page, 'Returned', '¥102.00');
  await checkLooks(page, 'called off');
  await page.goto('/#buy/friday');
  await see(page, 'Called off');
});

story('the receipt is shown, and an invoice is asked for once', async ({ page, server }) => {
  const name = '<img src=x onerror=alert(1)>';
  await buyTour(page, server, [{ ...MEI, name }], 'booking_fee = "2.00"\ntax = "9%"');
  await press(page, 'Receipt');
  await seeTitle(page, 'Receipt no. 1');
  assert.match(await page.getByRole('article').innerText(), /<img src=x.*Total, with tax\s+102\.00/s);
  await page.getByLabel('Company or person').fill('Nanjing Lanterns');
  await page.getByLabel('Tax number').fill('?');
  await press(page, 'Ask for an invoice');
  await page.locator('#tax_id[aria-invalid=true]').waitFor();
  await checkLooks(page, 'receipt');

  await page.getByLabel('Tax number').fill('');
  await press(page, 'Ask for an invoice');
  await see(page, 'You asked for an invoice');
  await page.reload();
  await see(page, 'Nanjing Lanterns');
  await checkLooks(page, 'invoice asked for');
}, SMALL);
