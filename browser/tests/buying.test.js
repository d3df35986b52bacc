import assert from 'node:assert/strict';
import { MEI, TOM, assertTenMinutesLeft, fillConcertForm, fillForm, group, pay, placeOrder, press, seeTitle, valueOf } from '../support/buyer.js';
import { story } from '../support/story.js';

story('a new user buys a train for two from the example search', async ({ page }) => {
  await page.goto('/');
  await page.getByText('Test mode').waitFor();
  await press(page, 'Search trains');
  await page.getByRole('button', { name: 'Second' }).first().click();
  await fillForm(page, [MEI, TOM]);
  await group(page, 'Person 2').getByLabel('Fare').selectOption('child');
  await page.getByLabel('Date of birth').fill(`${new Date().getFullYear() - 8}-01-01`);
  const quoted = await page.locator('[aria-live] .price').innerText();
  await placeOrder(page);
  await pay(page);

  assert.equal(await valueOf(page, 'Total'), quoted);
  const [mei, tom] = await page.getByRole('article').allInnerTexts();
  assert.match(mei, /Chen Mei.*Adult.*\d\d-\d+[A-F]/s);
  assert.match(tom, /Tom Baker.*Child.*\d\d-\d+[A-F]/s);
});

story('stations are suggested from initials, and times are those of the station', async ({ page }) => {
  await page.goto('/');
  await page.getByRole('combobox', { name: 'From' }).fill('bjn');
  await page.getByRole('option', { name: 'Beijing South' }).click();
  await page.getByRole('combobox', { name: 'To' }).fill('njn');
  await page.getByRole('option', { name: 'Nanjing South' }).waitFor();
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await press(page, 'Search trains');
  assert.match(await page.getByRole('article').first().innerText(), /07:00.*G1.*10:34.*Beijing South.*Nanjing South/s);
  assert.match(await page.getByRole('article').last().innerText(), /21:15.*D701.*\+1/s);

  const date = await page.getByLabel('Date').inputValue();
  await page.locator('[aria-current=date] + button').click();
  await page.waitForURL((url) => !url.hash.endsWith(date));
  await page.getByRole('article').first().waitFor();
  assert.equal(Date.parse(await page.getByLabel('Date').inputValue()) - Date.parse(date), 24 * 3600 * 1000);
});

story('a concert ticket is bought in the chosen class, and no address holds the secret', async ({ page }) => {
  const addresses = [];
  page.on('request', (request) => addresses.push(request.url()));
  page.on('framenavigated', (frame) => addresses.push(frame.url()));
  await fillConcertForm(page);
  await page.getByLabel('Standing').check();
  const { secret } = await placeOrder(page);
  await assertTenMinutesLeft(page);
  await pay(page);

  assert.match(await page.getByRole('article').innerText(), /1 Jan 2035 19:30.*Standing.*¥120\.00/s);
  assert.deepEqual(addresses.filter((address) => address.includes(secret)), []);
});

story('a Chinese browser gets Chinese, and switching keeps what was typed', async ({ page }) => {
  await page.goto('/#buy/exam');
  await group(page, '第 1 位').getByLabel('姓名').fill('李伟');
  await group(page, '第 1 位').getByLabel('证件号码').fill('11010519491231002X');
  await page.getByLabel('邮箱').fill('a+b@example.org');
  await press(page, 'English');
  assert.equal(await group(page, 'Person 1').getByLabel('Name').inputValue(), '李伟');
  await press(page, '中文');
  await press(page, '提交订单');
  await press(page, '支付');
  await press(page, '模拟支付');
  await seeTitle(page, '已支付');
  assert.equal(await page.locator('html').getAttribute('lang'), 'zh-CN');
}, { locale: 'zh-CN' });

story('an error stands beside its field, and nothing is typed again', async ({ page }) => {
  await fillConcertForm(page, { ...MEI, passport: '?' });
  await press(page, 'Place order');
  const number = group(page, 'Person 1').getByLabel('Document number');
  await number.and(page.locator('[aria-invalid=true]:focus')).waitFor();
  const error = page.locator(`[id="${await number.getAttribute('aria-describedby')}"]`);
  assert.match(await error.innerText(), /^A passport number/);

  await page.reload();
  await number.fill(MEI.passport);
  await placeOrder(page);
  assert.match(await page.getByRole('article').innerText(), /Chen Mei/);
});

story('an unknown station is marked', async ({ page }) => {
  await page.goto('/');
  await page.getByRole('combobox', { name: 'To' }).fill('Atlantis');
  await press(page, 'Search trains');
  assert.equal(await page.locator('#to-error:not(:empty)').innerText(), 'No such station.');
});

story('a second ticket for one person is refused in plain words', async ({ page }) => {
  await fillConcertForm(page);
  await placeOrder(page);
  await fillConcertForm(page);
  await press(page, 'Place order');
  assert.match(await page.getByRole('alert').locator('p').innerText(), /already has a ticket/);
});

story('a name with HTML stays text', async ({ page }) => {
  const name = '<img src=x onerror=alert(1)>';
  await fillConcertForm(page, { ...MEI, name });
  await placeOrder(page);
  assert.ok((await page.getByRole('article').innerText()).includes(name));
  assert.equal(await page.locator('main img').count(), 0);
});

story('an event beyond the first hundred is found by its name', async ({ page, server }) => {
  const post = (n) =>
    `[[event]]\nid = "post-${n}"\nname = "Post ${n}"\nstarts = "2036-01-01T09:00"\n` +
    'class = [{ id = "a", price = "1.00", capacity = 1 }]\n';
  const posts = Array.from({ length: 120 }, (_, n) => post(100 + n)).join('');
  await server.apply(`currency = "CNY"\ntime_zone = "Asia/Shanghai"\n${posts}`);
  await page.goto('/');
  await page.getByLabel('Event name').fill('post 219');
  assert.equal(await page.getByRole('link', { name: 'Post 219' }).count(), 0);
  await press(page, 'Search events');
  await page.getByRole('link', { name: 'Post 219' }).waitFor();
});
