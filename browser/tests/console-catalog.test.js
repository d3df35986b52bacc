import assert from 'node:assert/strict';
import { readdir } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { group, press, see, seeTitle } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { CHINESE, DESKTOP, errorOf, file, follow, label, order, saved, startEmpty } from '../support/office.js';
import { signIn } from '../support/staff.js';
import { story } from '../support/story.js';

const example = (path) => fileURLToPath(new URL(`../../examples/${path}`, import.meta.url));
const unfold = (page, title) => page.locator('summary', { hasText: title }).click();
const row = (page, name) => page.locator('fieldset.row', { has: page.locator(`> legend:text-is("${name}")`) });
const get = (server, path) => server.call(path, { headers: { authorization: `Bearer ${server.token}` } });

async function open(page, server, ...address) {
  await signIn(page, server, 'sales');
  await page.goto(`/console/#/${['catalog', ...address].join('/')}`);
}

async function preview(page) {
  await press(page, 'Preview the change');
  return (await page.getByRole('dialog').innerText()).replace(/\s+/g, ' ');
}

async function apply(page) {
  await press(page, 'Apply now');
  await seeTitle(page, 'Catalog');
}

story('the first event is made on an empty server, with a plan, a wave, a quiz and a poster', async ({ page, server }) => {
  await open(page, server);
  await see(page, 'Nothing is on sale yet');
  await page.getByRole('link', { name: 'New event' }).click();
  await page.locator('[name=name]').fill('Spring Gala');
  await label(page, 'Starts').fill('2035-05-01T19:30');
  await label(page, 'Poster').setInputFiles(example('concert/poster.jpg'));
  await label(page, 'Seating plan').setInputFiles(example('concert/hall.json'));
  await see(page, /Categories: .*Premium/);

  const [standing, premium] = [0, 1].map((index) => page.locator('.rows').first().locator('> fieldset').nth(index));
  await label(standing, 'Name').fill('Standing');
  await label(standing, 'Price').fill('80.505');
  await label(standing, 'How many').fill('200');
  await press(page, '+ Release some later');
  await label(page, 'How many are held back').fill('50');
  await label(standing, 'Counted from').selectOption('before');
  await label(page, 'Released').fill('48');
  await press(page, '+ Add a class');
  await label(premium, 'Name').fill('Premium');
  await label(premium, 'Price').fill('880');
  await label(page, 'Categories of the plan').fill('Premium');
  await unfold(page, 'Who may buy');
  await label(page, 'Order of buyers').selectOption('room');
  await label(page, 'Quiz bank').setInputFiles(file('quiz.csv', 'question,answer\nWho sings?,\n'));
  await unfold(page, 'Refunds and changes');
  await label(page, 'Charge a fee for refunds').check();
  await unfold(page, 'Who may buy');

  await press(page, 'Preview the change');
  assert.match(await errorOf(label(standing, 'Price')), /80\.505/);
  await label(standing, 'Price').fill('80.50');
  await press(page, 'Preview the change');
  assert.match(await errorOf(label(page, 'Quiz bank')), /quiz\.csv line 2/i);
  await checkLooks(page, 'catalog event form');
  await label(page, 'Quiz bank').setInputFiles(file('quiz.csv', 'question,answer\nWho sings?,Mei\n'));

  assert.match(await preview(page), /Spring Gala New .*Standing · Price ¥80.50 .*Released 2 days before the start .*Waiting room/);
  await checkLooks(page, 'catalog preview of a new event');
  assert.deepEqual((await server.call('/v1/listings')).events, []);
  await apply(page);
  const [{ id, starts, door }] = (await server.call('/v1/listings')).events;
  assert.deepEqual([starts, door], ['2035-05-01T19:30:00+08:00', 'room']);
  const [first, second] = (await server.call(`/v1/offers/${id}`)).classes;
  assert.deepEqual([first.id, first.available, second.id, second.price], ['standing', 150, 'premium', '880.00']);

  await follow(page, 'Copy');
  await label(page, 'Starts').fill('2035-05-02T19:30');
  assert.match(await preview(page), /Quiz bank quiz.csv/);
  await apply(page);
  assert.equal((await server.call('/v1/listings')).events.length, 2);
}, DESKTOP, startEmpty);

story('each listing of the demo opens unchanged, and an edit keeps what the form does not show', async ({ page, server }) => {
  await open(page, server);
  await seeTitle(page, 'Catalog');
  for (const seller of ['default', 'railway']) {
    await page.evaluate(`localStorage.setItem('console.seller', '${seller}')`);
    for (const { kind, id, name } of (await get(server, `/v1/catalog/listings?seller=${seller}`)).listings) {
      await page.goto(`/console/#/catalog/edit/${kind}/${id}`);
      await seeTitle(page, name);
      await press(page, 'Preview the change');
      await page.getByText('The catalog is like this already.').click();
    }
    await page.goto('/console/#/catalog');
    await page.getByRole('table').waitFor();
    await checkLooks(page, `catalog list of ${seller}`);
  }
  const path = '/v1/catalog/listing?seller=railway&kind=timetable&id=railway';
  const { settings } = await get(server, path);
  await follow(page, 'Edit');
  await label(row(page, '一等座 First class'), 'Rows').fill('15');
  await unfold(page, 'Limits');
  await label(page, 'Offer a waitlist when sold out').uncheck();
  await unfold(page, 'Fees, tax');
  await label(page, 'Students pay (%)').fill('70');
  assert.match(await preview(page), /First class · Rows 14 → 15 Offer a waitlist when sold out Yes → No Students pay \(%\) 75% → 70% The server/);
  await apply(page);
  [settings.class[1].rows, settings.waitlist, settings.fares.student.pays] = [15, false, '70%'];
  assert.deepEqual((await get(server, path)).settings, settings);
}, DESKTOP);

story('a smaller class shows who would lose a place, and a second editor is stopped', async ({ page, server }) => {
  await server.sell('', 'name = "站票"\ncapacity = 2');
  const orders = [await order(server, 'show', 'seat', 'Chen Mei'), await order(server, 'show', 'seat', 'Tom Baker')];
  for (const { pay } of orders) await pay();
  await open(page, server);
  await page.getByRole('table').waitFor();
  await checkLooks(page, 'catalog list on a phone');
  await follow(page, '编辑');
  const other = await page.context().newPage();
  await other.goto(page.url());
  await label(other, '价格').fill('12');

  await label(page, '数量').fill('1000000000');
  await press(page, '预览更改');
  assert.equal(await errorOf(label(page, '数量')), '请填写 0 至 100,000,000 之间的整数');
  await checkLooks(page, 'catalog form on a phone');
  await label(page, '数量').fill('1');
  await press(page, '预览更改');
  await see(page, 'The Show · 站票：1 张，数量将不足以容纳这些票');
  await checkLooks(page, 'catalog preview with stranded tickets');
  await press(page, '立即生效');
  assert.equal(await orders[1].status(), 'paid');
  await page.getByLabel('有空位的改排座位').check();
  await press(page, '立即生效');
  await see(page, '退款 1 张');
  assert.deepEqual(await Promise.all(orders.map(({ status }) => status())), ['paid', 'cancelled']);

  await press(other, '预览更改');
  await see(other, '此项已被他人修改');
}, CHINESE, startEmpty);

story('a theatre sells numbered seats by phone, and its balcony keeps its rows', async ({ page, server }) => {
  await open(page, server, 'new', 'event');
  await page.locator('[name=name]').fill('Swan Lake');
  await label(page, 'Starts').fill('2020-05-01T19:30');
  await press(page, '+ Add a class');
  const [stalls, balcony] = [0, 1].map((index) => page.locator('.rows').first().locator('> fieldset').nth(index));
  await label(stalls, 'Places').selectOption('lettered');
  await see(page, 'Like 1A, 2A..3F');
  for (const [own, name] of [[stalls, 'Stalls'], [balcony, 'Balcony']]) {
    await label(own, 'Places').selectOption('numbered');
    for (const [field, value] of Object.entries({ Name: name, Price: '80', Rows: '3', 'Seats in a row': '8' })) await label(own, field).fill(value);
  }
  await label(page, 'Seats that are not sold').fill((await page.getByText(/^Like R1-1/).innerText()).replace('Like ', ''));
  await unfold(page, 'Limits');
  await label(page, 'Buyers are known by').selectOption('phone');
  assert.match(await preview(page), /The start is in the past.*Balcony · First row 4 .*A phone number, with no document/);
  await checkLooks(page, 'catalog preview of a past start');
  await press(page, 'Back');
  await label(page, 'Starts').fill('2035-05-01T19:30');
  assert.doesNotMatch(await preview(page), /in the past/);
  await apply(page);

  const [{ id }] = (await server.call('/v1/listings')).events;
  const addressIn = (scope) => page.locator(scope).getByRole('link', { name: 'Buyers’ page' }).getAttribute('href');
  assert.deepEqual([await addressIn('#toasts'), await addressIn('table')], [`/#buy/${id}`, `/#buy/${id}`]);
  const { settings } = await get(server, `/v1/catalog/listing?kind=event&id=${id}`);
  assert.deepEqual(settings.class.map(({ first_row }) => first_row), [1, 4]);
  const sold = await order(server, id, 'balcony', 'Chen Mei', { attendees: [{ name: 'Chen Mei' }] });
  await sold.pay();

  await follow(page, 'Edit');
  await label(stalls, 'Rows').fill('4');
  await press(page, 'Preview the change');
  await see(page, 'This would have the same rows as another class');
  await checkLooks(page, 'catalog form with rows that overlap');
  await label(stalls, 'First row').fill('0');
  assert.doesNotMatch(await preview(page), /Balcony|lose their places/);
  await apply(page);
  assert.match((await sold.as('')).tickets[0].seat, /^R4-/);

  await page.goto(`/console/#/sale/${id}`);
  await seeTitle(page, 'Swan Lake');
  const [buyers] = await Promise.all([page.context().waitForEvent('page'), page.locator('main').getByRole('link', { name: 'Buyers’ page' }).click()]);
  await seeTitle(buyers, 'Swan Lake');
}, DESKTOP, startEmpty);

story('rows that a catalog file left to follow each other are pinned as they were', async ({ page, server }) => {
  const rows = 'rows = 3\nseats_per_row = 8';
  await server.sell('', `${rows}\n[[event.class]]\nid = "balcony"\nprice = "5"\n${rows}`);
  await open(page, server, 'edit', 'event', 'show');
  await label(page, 'Rows').first().fill('2');
  assert.doesNotMatch(await preview(page), /First row/);
  await apply(page);
  const { settings } = await get(server, '/v1/catalog/listing?kind=event&id=show');
  assert.deepEqual(settings.class.map(({ first_row }) => first_row), [1, 4]);
}, DESKTOP, startEmpty);

story('goods, an exam, a timetable and the shop are set up from their forms', async ({ page, server }) => {
  await open(page, server, 'new', 'goods');
  await page.locator('[name=name]').fill('Kettle');
  await label(page, 'Sale ends').fill('2035-06-18T22:00');
  await label(page, 'Price').fill('99');
  await label(page, 'How many').fill('300');
  await preview(page);
  await apply(page);
  await page.getByRole('cell', { name: 'Goods' }).waitFor();

  await page.getByRole('link', { name: 'New exam' }).click();
  await label(page, 'Exam starts').fill('2035-11-25T09:00');
  await page.locator('[name=name]').fill('Service Exam');
  await label(page, 'Fee').fill('60');
  await label(page, 'List of posts').setInputFiles(file('posts.csv', await saved(page.getByRole('button', { name: 'Get an example' }).first())));
  await label(page, 'List of rooms').setInputFiles(example('exam/rooms.csv'));
  await label(page, 'Review closes').fill('2035-10-28T18:00');
  await label(page, 'Ask for a photo').check();
  await press(page, '+ Add a question');
  await label(page, 'Question').fill('Degree');
  await label(page, 'Answer').selectOption('choice');
  await label(page, 'Choices').fill('Bachelor\nMaster');
  await checkLooks(page, 'catalog exam form');
  assert.match(await preview(page), /1 post, 1 uncapped/);
  await apply(page);
  const { questions, photo } = await server.call(`/v1/exams/${(await server.call('/v1/listings')).exams[0].id}`);
  assert.deepEqual([questions[0].id, questions[0].choices, photo.max_bytes], ['degree', ['Bachelor', 'Master'], 204_800]);

  await page.getByRole('link', { name: 'Load a timetable' }).click();
  await label(page, 'Timetable (GTFS)').setInputFiles((await readdir(example('railway/feed'))).map((name) => example(`railway/feed/${name}`)));
  const own = group(page, 'Class 1');
  await label(own, 'Name').fill('Second');
  await label(own, 'Rows').fill('18');
  await label(own, 'Coaches').fill('3, 4');
  await label(own, 'Base price').fill('25');
  await checkLooks(page, 'catalog timetable form');
  assert.match(await preview(page), /\d+ trains \(\d+ numbers\), 8 stops/);
  await apply(page);
  const [{ example: ends, last_date }] = (await server.call('/v1/listings')).timetables;
  const [{ classes }] = (await server.call(`/v1/journeys?${new URLSearchParams({ ...ends, date: last_date })}`)).journeys;
  assert.deepEqual([classes[0].id, classes[0].price, classes[0].available], ['second', '25.00', 180]);

  await follow(page, 'Your shop');
  await label(page, 'Logo').setInputFiles(example('concert/logo.png'));
  await label(page, 'Name').fill('Aurora Tickets');
  await label(page, 'Terms of sale').fill('No resale.');
  await checkLooks(page, 'catalog shop form');
  await preview(page);
  await apply(page);
  await follow(page, 'Your shop');
  await page.locator('[name=terms]:not([readonly])').waitFor();
  assert.equal(await label(page, 'Terms of sale').inputValue(), 'No resale.');
  await label(page, 'Terms of sale').fill('No resale, ever.');
  assert.match(await preview(page), /Aurora Tickets Changed Terms of sale Changed The server/);
}, DESKTOP, startEmpty);

story('a folder is uploaded, and its download changes nothing', async ({ page, server }) => {
  await open(page, server, 'upload');
  await label(page, 'Or a whole folder').setInputFiles(example('railway'));
  await checkLooks(page, 'catalog upload');
  assert.match(await preview(page), /Example Railway New .* trains/);
  await apply(page);
  const zip = await saved(page.getByRole('button', { name: 'Download' }));
  await follow(page, 'Upload');
  await label(page, 'A zip, or loose files').setInputFiles(file('catalog.zip', zip));
  await press(page, 'Preview the change');
  await see(page, 'The catalog is like this already.');
}, {}, startEmpty);
