import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { checkLooks } from '../support/looks.js';
import { signIn } from '../support/staff.js';
import { story } from '../support/story.js';

const DESKTOP = { viewport: { width: 1280, height: 800 } };
const press = (place, name) => place.getByRole('button', { name, exact: true }).click();

/** Headless Chromium would end a print at once, and take the paper away. */
async function openShift(page, server, seller, [label, verb] = ['Cash in the drawer', 'Open']) {
  await page.addInitScript('window.print = () => {}');
  await signIn(page, server, 'clerk', seller);
  await page.getByLabel(label).fill('100');
  await press(page, verb);
}

story('a clerk sells, voids, takes a payment, reprints and cashes up', async ({ page, server }) => {
  await openShift(page, server, 'default');
  await press(page, 'Sell 新年音乐会 New Year Concert');
  await page.getByLabel('Name').fill('<b>Li Wei</b>');
  await page.getByLabel('Document number').fill('E12345678');
  await page.keyboard.press('Enter');
  await page.locator('.error', { hasText: /18/ }).waitFor();
  await page.getByLabel('Document', { exact: true }).selectOption('passport');
  await page.getByLabel('Seat').fill('r2-3');
  await checkLooks(page, 'counter-form');
  await press(page, 'Hold the places');
  await page.getByLabel('Cash given').fill('600');
  await page.keyboard.press('Enter');
  await page.getByText('That is not ¥680.00 or more.').waitFor();
  await page.getByLabel('Cash given').fill('700');
  await checkLooks(page, 'counter-cash');
  await page.keyboard.press('Enter');
  await page.getByText('Cash taken. Change: ¥20.00').waitFor();
  const paper = page.locator('.counter-paper');
  assert.match(await paper.textContent(), /R2-3<b>Li Wei<\/b> · ¥680\.00/);
  const box = (await page.pdf({ preferCSSPageSize: true })).toString('latin1').match(/MediaBox \[0 0 ([\d.]+) /g);
  assert.deepEqual(box.map((one) => Math.round((one.split(' ')[3] / 72) * 25.4)), [80]);
  await press(page, 'Void');
  await press(page.getByRole('dialog'), 'Void');
  await page.getByText('Voided. Hand over ¥680.00.').waitFor();

  const { now } = await server.call('/v1/time');
  const attendees = [{ name: 'Mei', document: { type: 'passport', number: 'G7654321' } }];
  const form = { form_id: randomUUID(), issued_at: now, secret: 'correct-horse', contact: { name: 'Mei', phone: '13800138000' }, offer: 'concert', class: 'standing', attendees };
  const { order } = await server.call('/v1/orders', { method: 'POST', body: JSON.stringify(form) });
  await page.getByRole('link', { name: 'Pay or collect' }).click();
  await page.getByLabel('Order number').fill(order);
  await press(page, 'Find');
  await press(page, 'Take ¥120.00');
  await page.getByLabel('Number on the document').fill('G7654320');
  await press(page, 'Print');
  await page.getByText('no valid ticket for that document').waitFor();
  await page.getByLabel('Number on the document').fill('g7654321');
  await press(page, 'Print');
  await paper.getByText('Mei').waitFor({ state: 'attached' });
  await press(page, 'Print');
  await paper.getByText('Reprint 1').waitFor({ state: 'attached' });
  await press(page, 'Void');
  await page.getByText('Only your own cash sale').waitFor();

  await page.getByRole('link', { name: 'Cash up' }).click();
  await page.getByText('¥220.00').waitFor();
  await page.getByLabel('Cash counted').fill('215');
  await press(page, 'Cash up');
  await press(page, 'End the shift');
  await page.getByText('¥5.00 short').waitFor();
  await signIn(page, server, 'finance', 'default');
  await page.getByRole('link', { name: 'Counter' }).click();
  await page.getByRole('row', { name: /¥800.00 ¥680.00 ¥220.00 ¥5.00 short/ }).waitFor();
  await checkLooks(page, 'counter-shifts');
}, DESKTOP);

story('a train ticket is sold in Chinese, by the initials of its stations', async ({ page, server }) => {
  await openShift(page, server, 'railway', ['备用金', '开班']);
  await page.getByLabel('出发站').fill('bjn');
  await page.getByLabel('到达站').fill('njn');
  const { timetables } = await server.call('/v1/listings');
  await page.getByLabel('日期').fill(new Date(Date.parse(timetables[0].first_date) + 2 * 86_400_000).toISOString().slice(0, 10));
  await press(page, '查询');
  await page.locator('.counter-class').first().waitFor();
  await checkLooks(page, 'counter-trains');
  await page.locator('.counter-class').first().click();
  await page.getByLabel('姓名').fill('王秀英');
  await page.getByLabel('证件号码').fill('11010519491231002X');
  await press(page, '占座');
  await page.getByRole('button', { name: /^收款/ }).click();
  assert.match(await page.locator('.counter-paper').textContent(), /北京南.* → 南京南.*王秀英/);
}, { locale: 'zh-CN' });

story('an order waits out a pause, and cash that the office refunds leaves the shift that pays it out', async ({ page, server }) => {
  await server.sell('booking_fee = "5.00"');
  await server.asStaff('/v1/offers/show/pause');
  await openShift(page, server, 'default');
  await press(page, 'Sell The Show');
  await page.getByLabel('Name').fill('Wang');
  await page.getByLabel('Document number').fill('11010519491231002X');
  await press(page, 'Hold the places');
  await page.getByText('take no cash').waitFor();
  await server.asStaff('/v1/offers/show/resume');
  await page.getByText('Booking fee ¥5.00').waitFor();
  await press(page, 'Take ¥15.00');
  await page.getByText('Cash taken.').waitFor();

  const [order] = (await page.getByRole('heading', { name: /Paid/ }).textContent()).split(' ');
  await server.asStaff(`/v1/orders/${order}/cancel`, {});
  await page.goto(`/console/#/counter/collect/${order}`);
  await press(page, 'Pay out ¥10.00');
  await page.getByText('Hand over ¥10.00.').waitFor();
  await page.getByRole('link', { name: 'Cash up' }).click();
  await page.getByText('¥105.00').waitFor();
}, DESKTOP);
