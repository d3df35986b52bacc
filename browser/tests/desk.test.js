import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { checkLooks } from '../support/looks.js';
import { signIn } from '../support/staff.js';
import { story } from '../support/story.js';

const SECRET = 'correct-horse';
const DESKTOP = { viewport: { width: 1280, height: 800 } };
const SEATS = 'rows = 2\nlayout = "AB CD"';
const FEES = 'refund_fees = { steps = [{ fee = "20%" }] }';

let people = 0;
const person = (name) => ({ name, document: { type: 'passport', number: `E${12345600 + ++people}` } });
const press = (place, name) => place.getByRole('button', { name, exact: true }).click();
const send = (server, path, body) => server.call(path, { method: 'POST', headers: { authorization: `Bearer ${SECRET}` }, body: JSON.stringify(body) });

async function hold(server, names, more = {}) {
  const { now } = await server.call('/v1/time');
  const contact = { name: names[0], phone: `1390000${1000 + people}`, email: 'li@example.org' };
  const form = { form_id: randomUUID(), issued_at: now, secret: SECRET, contact, offer: 'show', class: 'seat', attendees: names.map(person), ...more };
  const order = await send(server, '/v1/orders', form);
  const { payment } = await send(server, `/v1/orders/${order.order}/confirm`, { method: 'test' });
  return { ...order, form, pay: () => send(server, `/v1/test/payments/${payment}/succeed`, {}) };
}

async function buy(server, names, more) {
  const order = await hold(server, names, more);
  await order.pay();
  return order;
}

story('an order is found by its phone, reseated, corrected, reissued and refunded in part', async ({ page, server }) => {
  await server.sell(FEES, SEATS);
  const { order, form } = await buy(server, ['Li Wie', '<b>Wang Mei</b>']);
  await hold(server, ['Zhao Lei']);
  await signIn(page, server, 'sales');
  await page.getByRole('link', { name: 'Orders' }).click();
  await page.getByText('Zhao Lei').waitFor();
  await checkLooks(page, 'desk-search');
  await page.getByLabel('Find an order').fill(`+86 ${form.contact.phone}`);
  await press(page, 'Search');
  await page.getByText('Zhao Lei').waitFor({ state: 'detached' });
  assert.ok(!page.url().includes(form.contact.phone));
  await page.getByRole('link', { name: order }).click();

  const [dialog, ticket] = [page.getByRole('dialog'), (at) => page.locator('li', { hasText: `${order}-${at}` })];
  await press(ticket(1), 'Change seat');
  await dialog.getByLabel('New seat').fill('9Z');
  await press(dialog, 'Move');
  await dialog.getByText('no such seat').waitFor();
  await press(dialog, '2D');
  await checkLooks(page, 'desk-reseat');
  await press(dialog, 'Move');
  await ticket(1).getByText('seat 2D').waitFor();

  await press(ticket(1), 'Correct name');
  await dialog.getByLabel('Name').fill('Li Wei');
  await press(dialog, 'Save');
  await ticket(1).getByText('Li Wei').waitFor();
  await press(ticket(1), 'Reissue');
  await press(dialog, 'Reissue');
  await page.getByText('New code issued').waitFor();

  await press(ticket(2), 'Refund');
  await dialog.getByText('¥8.00').waitFor();
  await checkLooks(page, 'desk-refund');
  await dialog.getByLabel('Waive the fee').check();
  await dialog.getByText('¥0.00').waitFor();
  await press(dialog, 'Refund');
  await page.getByText('Refunded ¥10.00').waitFor();

  assert.equal(await page.getByText(form.contact.phone).count(), 0);
  await press(page, 'Reveal details');
  await page.getByText(form.contact.phone).waitFor();
  await page.getByText('revealed the personal details').waitFor();
  await page.locator('li', { hasText: 'Moved from seat' }).getByText('by sales-').waitFor();
  await checkLooks(page, 'desk-order');
}, DESKTOP);

story('on a phone and in Chinese, a misused document is freed and goods are shipped', async ({ page, server }) => {
  await server.sell('', SEATS);
  const { order, form } = await buy(server, ['王小明']);
  await signIn(page, server, 'sales');
  await page.goto('/console/#/orders');
  await page.getByLabel('查找订单').fill(form.attendees[0].document.number.toLowerCase());
  await press(page, '查询');
  await page.getByRole('heading', { name: '查询结果' }).waitFor();
  await checkLooks(page, 'desk-search-phone');
  await page.getByRole('link', { name: order }).click();
  await page.getByText('历史记录').waitFor();
  await checkLooks(page, 'desk-order-phone');
  await press(page, '解除证件占用');
  await press(page, '确认解除');
  await page.getByText('请先核实').waitFor();
  await page.getByLabel('我已核实').check();
  await press(page, '确认解除');
  await page.getByText('该订单因解除证件占用而取消').waitFor();
  await buy(server, ['王小明'], { attendees: form.attendees });

  await server.apply('currency = "CNY"\ntime_zone = "Asia/Shanghai"\n[[event]]\nid = "tea"\nname = "Tea"\nstarts = "2036-01-01T19:00"\ndelivery = true\n[[event.class]]\nid = "seat"\nprice = "10.00"\ncapacity = 5');
  const goods = await buy(server, ['李雷'], { offer: 'tea', address: '北京市东城区 1 号' });
  await page.goto('/console/#/orders');
  await page.getByLabel('查找订单').fill(`${goods.order}-1`);
  await press(page, '查询');
  await press(page, '发货');
  await page.getByLabel('快递公司及单号').fill('SF 123');
  await press(page, '确认发货');
  await page.getByText('SF 123').waitFor();
}, { locale: 'zh-CN' });

story('late money waits in the list of tasks, a page at a time, until it is refunded', async ({ page, server }) => {
  await server.sell('late_payments = "staff"', 'capacity = 1');
  const late = [];
  for (let count = 0; count < 26; count++) {
    late.push(await hold(server, ['Li Wei']));
    await server.advanceClock(3600);
  }
  await buy(server, ['Zhao Lei']);
  for (const order of late) await order.pay();

  await signIn(page, server, 'finance');
  await page.goto('/console/#/tasks');
  const tasks = page.locator('li', { hasText: 'A payment came too late' });
  await press(page, 'Show more');
  await tasks.nth(25).waitFor();
  await press(tasks.first(), 'Send refund');
  await press(page.getByRole('dialog'), 'Send refund');
  await tasks.nth(25).waitFor({ state: 'detached' });
  await checkLooks(page, 'desk-tasks-phone');
  await page.setViewportSize(DESKTOP.viewport);
  await checkLooks(page, 'desk-tasks');
  await page.goto(`/console/#/orders/${late[0].order}`);
  await page.getByText('Refunded ¥10.00').waitFor();
  assert.equal(await page.getByRole('button', { name: 'Correct' }).count(), 0);
});
