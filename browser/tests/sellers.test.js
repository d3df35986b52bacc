import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { MEI, TOM, cancelOrder, fillForm, group, newBuyer, pay, placeOrder, press, searchMainLine, see, seeTitle, seeValue, upload, valueOf, verifyPhone } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { story } from '../support/story.js';
import { FEED, runLocalTrains } from '../support/trains.js';

const SMALL = { viewport: { width: 320, height: 640 } };

async function apply(page, post) {
  await page.getByRole('link', { name: post }).click();
  await fillForm(page, [MEI]);
  await page.getByLabel('Highest degree').selectOption('本科 Bachelor');
  await page.getByLabel('Subject').fill('Law');
  await page.getByLabel('Date of graduation').fill('2024-06-30');
  await page.getByLabel('another post?').selectOption('yes');
}

story('a buyer who is too late joins the waitlist, and gets the ticket that comes back', async ({ page, server }) => {
  await server.sell('');
  const tom = await newBuyer(page, 'show', TOM, '139 0013 9000');
  const mei = await newBuyer(page, 'show', MEI);
  await placeOrder(mei);

  await press(tom, 'Place order');
  await tom.getByLabel('Join the waitlist').click();
  await checkLooks(tom, 'waitlist offered');
  await press(tom, 'Place order');
  await seeValue(tom, 'To prepay', '¥10.00');
  await checkLooks(tom, 'waitlist prepay');
  await press(tom, 'Pay');
  await press(tom, 'Pretend to pay');
  await seeValue(tom, 'Your place in line', '1');
  await checkLooks(tom, 'waitlist in line');

  await cancelOrder(mei);
  await seeTitle(tom, 'Paid');
}, SMALL);

story('a change of seat is accepted, and the ticket says where', async ({ page, server }) => {
  const date = await runLocalTrains(server);
  const { journeys: [{ offer }] } = await server.call(`/v1/journeys?from=A&to=C&date=${date}`);
  const [first, second] = (await server.call(`/v1/offers/${offer}/seats?class=seat`)).seats.map(({ label }) => label);
  for (const [from, to, seat] of [['A', 'B', first], ['B', 'C', second]]) {
    const attendees = [{ name: 'Li Wei', document: { type: 'passport', number: `G1234${from}` }, seat }];
    const contact = { name: 'Li Wei', email: 'li@example.org' };
    const form = { form_id: randomUUID(), issued_at: new Date(), secret: 'correct-horse', contact, offer, class: 'seat', from, to, attendees };
    await server.call('/v1/orders', { method: 'POST', body: JSON.stringify(form) });
  }
  await page.goto(`/#trains/Ash/Cedar/${date}`);
  await page.getByRole('button', { name: 'With a seat change' }).click();
  await fillForm(page, [MEI]);
  await page.getByLabel('Change seats on the way').click();
  await checkLooks(page, 'seat change offered');
  await placeOrder(page);
  assert.deepEqual([await valueOf(page, 'From Ash'), await valueOf(page, 'From Birch')], [second, first]);
  await checkLooks(page, 'seat change');
}, SMALL);

story('a child and a student change trains on one order', async ({ page, server }) => {
  await page.goto(`/#trains/Ash/Dale/${await runLocalTrains(server)}`);
  await see(page, 'Change: 40 min');
  await checkLooks(page, 'connections');
  await page.getByRole('button', { name: 'Seat' }).click();
  await fillForm(page, [MEI, TOM]);
  await group(page, 'Person 1').getByLabel('Fare').selectOption('student');
  await group(page, 'Person 2').getByLabel('Fare').selectOption('child');
  await page.getByLabel('concession card').fill('S1234567');
  await page.getByLabel('Date of birth').fill('1990-01-01');
  await press(page, 'Place order');
  await see(page, 'not for their age');
  await checkLooks(page, 'connection form');
  await page.getByLabel('Date of birth').fill(`${new Date().getFullYear() - 8}-01-01`);
  assert.equal(await page.locator('[aria-live] .price').innerText(), '¥250.00');
  await placeOrder(page);
  assert.equal(await valueOf(page, 'Total'), '¥250.00');
  assert.deepEqual(await page.locator('article .train').allInnerTexts(), ['L1', 'L1', 'L2', 'L2']);

  await pay(page);
  for (const [time, notice] of [['10:05:00', 'changed another ticket'], ['10:35:00', 'too little time to change trains']]) {
    await runLocalTrains(server, { ...FEED, 'stop_times.txt': FEED['stop_times.txt'].replaceAll('10:00:00', time) });
    await page.reload();
    await page.getByRole('article').last().getByText(notice).waitFor();
  }
}, SMALL);

story('a fare that does not fit is refused in Chinese', async ({ page, server }) => {
  await page.goto(`/#trains/Ash/Cedar/${await runLocalTrains(server)}`);
  await page.getByRole('button', { name: 'Seat' }).click();
  await fillForm(page, [MEI]);
  await group(page, 'Person 1').getByLabel('Document', { exact: true }).selectOption('passport');
  await group(page, 'Person 1').getByLabel('Document number').fill('E12345678');
  await page.getByLabel('Fare').selectOption('child');
  await page.getByLabel('Date of birth').fill('1990-01-01');
  await press(page, '中文');
  await press(page, '提交订单');
  await see(page, '此票种不适用');
}, SMALL);

story('every price fits its button, and a seat wish is met', async ({ page }) => {
  await searchMainLine(page);
  await checkLooks(page, 'main line');
  const spilling = await page.locator('.choice .price').evaluateAll((prices) => prices.filter((price) => price.offsetWidth > price.parentElement.clientWidth - 8).length);
  assert.equal(spilling, 0);
  await page.getByRole('button', { name: 'Second' }).first().click();
  await fillForm(page, [MEI]);
  await press(page, 'Seat wish, return journey');
  await page.getByLabel('Seat wish').selectOption('aisle');
  await placeOrder(page);
  assert.match(await page.getByRole('article').innerText(), /\d\d-\d+[CD]/);
}, SMALL);

story('goods go to an address, and the order says when they are shipped', async ({ page, server }) => {
  await page.goto('/#buy/kettle');
  await group(page, 'Person 1').getByLabel('Name').fill(MEI.name);
  await page.getByLabel('Phone', { exact: true }).fill('138 0013 8000');
  await verifyPhone(page);
  await page.getByLabel('Address').fill('8 Binjiang Road, Jiangcheng');
  await checkLooks(page, 'goods form');
  const { number } = await placeOrder(page);
  await pay(page);
  await seeValue(page, 'Delivery', 'Not shipped yet');
  await server.asStaff(`/v1/orders/${number}/ship`, { tracking: 'SF1234567890' });
  await page.reload();
  await seeValue(page, 'Tracking number', 'SF1234567890');
  await see(page, '8 Binjiang Road');
  await checkLooks(page, 'goods shipped');
}, SMALL);

story('a ticket says that its show is suspended or put off, and is refunded without a fee', async ({ page, server }) => {
  await server.sell('refund_fees = { steps = [{ fee = "20%" }] }');
  const mei = await newBuyer(page, 'show', MEI);
  await placeOrder(mei);
  await pay(mei);
  await server.asStaff('/v1/offers/show/suspend');
  await mei.reload();
  await see(mei, 'This is suspended');
  await checkLooks(mei, 'notice');
  await press(mei, 'Refund');
  await seeValue(mei, 'You get back', '¥10.00');

  await server.asStaff('/v1/offers/show/reinstate');
  await server.apply(`currency = "CNY"\ntime_zone = "Asia/Shanghai"\n[[event]]\nid = "show"\nname = "The Show"\nstarts = "2036-02-01T19:00"
class = [{ id = "seat", price = "10.00", capacity = 1 }]`);
  await mei.getByRole('link', { name: 'Back to the order' }).click();
  await mei.reload();
  await see(mei, /The time has changed.*without a fee until.*1 Feb 2036/s);
}, SMALL);

story('an applicant is sent back, corrects, pays and gets the admission card', async ({ page, server }) => {
  await page.goto('/');
  await page.getByRole('link', { name: 'Civil Service Exam' }).click();
  await page.getByRole('link', { name: 'Archivist' }).waitFor();
  await checkLooks(page, 'posts');
  await page.getByLabel('Post, code or keyword').fill('audit');
  await press(page, 'Search posts');
  await page.getByRole('link', { name: 'Archivist' }).waitFor({ state: 'detached' });
  await apply(page, 'Auditor');
  await press(page, 'Place order');
  await see(page, 'Please upload a photo.');
  await upload(page, 'Photo', 200, 200);
  await see(page, 'This photo does not fit');
  await upload(page, 'Photo', 1800, 2400);
  await see(page, 'Uploaded');
  await checkLooks(page, 'application');
  await press(page, 'Place order');
  await seeTitle(page, 'Submitted');
  const review = `/v1/orders/${await valueOf(page, 'Order number')}/review`;

  await server.asStaff(review, { verdict: 'return', reason: 'Name the subject in full.' });
  await see(page, 'Name the subject in full.');
  await checkLooks(page, 'returned');
  await press(page, 'Correct it');
  assert.equal(await page.getByLabel('Highest degree').inputValue(), '本科 Bachelor');
  await page.getByLabel('Subject').fill('Tax law');
  await checkLooks(page, 'correction');
  await press(page, 'Send the correction');
  await seeTitle(page, 'Submitted');

  await server.asStaff(review, { verdict: 'approve', corrections: 1 });
  await seeTitle(page, 'Pay the fee');
  await checkLooks(page, 'approved');
  await press(page, 'Pay');
  await press(page, 'Pretend to pay');
  await seeTitle(page, 'Registered');
  await server.asStaff('/v1/exams/service/desks');
  await page.reload();
  await press(page, '中文');
  await seeTitle(page, '报名成功');
  await checkLooks(page, 'registered');
  await press(page, '准考证');
  await page.getByRole('img', { name: 'Photo' }).waitFor();
  assert.match(await page.getByRole('article').innerText(), /Chen Mei.*Auditor.*Room 101/s);
  await checkLooks(page, 'card');

  await page.goto('/#exam/service');
  await see(page, '报名 1 人 · 审核通过 1 人 · 已缴费 1 人');
}, SMALL);

story('an applicant switches to another post, and is told why it is rejected', async ({ page, server }) => {
  await page.goto('/#exam/service');
  await apply(page, 'Auditor');
  await upload(page, 'Photo', 300, 420);
  await see(page, 'Uploaded');
  await press(page, 'Place order');
  await press(page, 'Choose another post');
  await apply(page, 'Tax officer');
  await press(page, 'Place order');
  await seeTitle(page, 'Submitted');
  assert.match(await page.getByRole('article').innerText(), /Tax officer/);
  await server.asStaff(`/v1/orders/${await valueOf(page, 'Order number')}/review`, { verdict: 'reject', reason: 'The degree does not match.' });
  await seeTitle(page, 'Rejected');
  await see(page, 'The degree does not match.');
});
