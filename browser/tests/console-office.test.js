import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { press, see } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { CHINESE, DESKTOP, errorOf, file, follow, label, order, saved, startEmpty } from '../support/office.js';
import { signIn } from '../support/staff.js';
import { story } from '../support/story.js';

const button = (scope, name) => scope.getByRole('button', { name, exact: true });
const figure = (page, name) => page.locator(`.stats div:has(dt:text-is("${name}")) dd`).innerText();

async function open(page, server, role, address) {
  await signIn(page, server, role, 'default');
  await page.goto(`/console/#/${address}`);
}

story('a key is issued, used for a group and revoked', async ({ page, server }) => {
  await server.sell('', 'name = "Stalls"\ncapacity = 2');
  await open(page, server, 'sales', 'customers');
  await label(page, 'Name').fill('city-college');
  await press(page, 'Issue the key');
  const key = await page.locator('.given').innerText();
  const statusWithKey = async () => (await fetch(`${server.url}/v1/orders/bulk`, { method: 'POST', headers: { authorization: `Bearer ${key}` }, body: '{}' })).status;
  assert.equal(await statusWithKey(), 200);
  await checkLooks(page, 'customers new key');
  await press(page, 'Done');
  await button(page, 'Revoke').waitFor();
  await checkLooks(page, 'customers keys');

  await follow(page, 'Group orders');
  await label(page, 'Event and class').selectOption({ label: 'The Show · Stalls' });
  await label(page, 'File').setInputFiles(file('gbk.csv', [0xd0, 0xd5, 0xc3, 0xfb, 0x0a, 0xc0, 0xee]));
  await press(page, 'Place the orders');
  assert.match(await errorOf(label(page, 'Encoding of a CSV file')), /Choose another/);
  await label(page, 'File').setInputFiles(file('class.csv', 'name,document_type,document_number,年级\nLi Wei,passport,E1111111,3\nAna Silva,passport,?,3\nTom Baker,passport,E3333333,3\n'));
  await press(page, 'Place the orders');
  assert.deepEqual([await figure(page, 'Taken'), await figure(page, 'Refused'), await server.heldTickets('show')], ['2', '1', 2]);
  await see(page, 'Columns that were not read: 年级');
  await checkLooks(page, 'customers group orders');
  assert.match(String(await saved(button(page, 'Download the results'))), /"2","Li Wei","Unpaid".*\r\n"3","","Refused"/);

  await follow(page, 'Keys');
  await press(page, 'Revoke');
  await press(page, 'Revoke the key');
  await see(page, 'Nobody has a key yet.');
  assert.equal(await statusWithKey(), 401);
}, DESKTOP, startEmpty);

story('a person without documents is registered, and an old system’s tickets are imported', async ({ page, server }) => {
  await server.sell('', 'capacity = 5');
  await open(page, server, 'sales', 'customers/people');
  await label(page, '姓名').fill('王秀英');
  await label(page, '出生日期').fill('1941-03-02');
  await press(page, '生成登记号');
  const document = { type: 'registration', number: await page.locator('.given').innerText() };
  await checkLooks(page, 'customers registration');
  const buy = () => order(server, 'show', 'seat', '王秀英', { attendees: [{ name: '王秀英', document }] });
  await (await buy()).as('/cancel', {});
  await press(page, '注销此登记');
  await press(page, '注销');
  await see(page, '已注销 王秀英 的登记。');
  await assert.rejects(buy);

  await follow(page, '旧系统导入');
  await button(page, '导入').waitFor();
  await label(page, '场次与票档').selectOption({ index: 1 });
  await label(page, '文件').setInputFiles(file('sold.csv', await saved(button(page, '下载模板'))));
  await press(page, '导入');
  assert.equal(await figure(page, '成功'), '1');
  await checkLooks(page, 'customers import');
  assert.equal((await server.call('/v1/offers/show')).classes[0].sold, 1);
}, CHINESE, startEmpty);

story('debits go to the bank and come back, and are reconciled, invoiced and refunded', async ({ page, server }) => {
  await server.sell('bank = {}', 'capacity = 5');
  const orders = [await order(server, 'show', 'seat', 'Chen Mei'), await order(server, 'show', 'seat', 'Tom Baker')];
  for (const { as } of orders) await as('/confirm', { method: 'bank', account: '6222021234567890128', bank: 'Bank of Nanjing' });
  await open(page, server, 'finance', 'bank');
  await press(page, 'Batch the debits');
  await press(page, 'Make the batch');
  const [paid, failed] = String(await saved(button(page, 'CSV'))).split('\n').slice(1, 3).map((line) => line.split(',')[0]);
  assert.match(String(await saved(button(page, 'Open rows'))), new RegExp(`"${failed}","10.00",""`));
  await checkLooks(page, 'bank batches');

  await follow(page, 'Answers');
  const answer = (total) => label(page, 'The bank’s file').setInputFiles(file('answer.csv', `reference,amount,status\n${paid},10.00,paid\n${failed},10.00,failed\ntotal,${total},\n`));
  await answer('21.00');
  await press(page, 'Check the file');
  assert.match(await errorOf(label(page, 'The bank’s file')), /add up to 20\.00 CNY.* in this form$/);
  await answer('20.00');
  await press(page, 'Check the file');
  await see(page, 'Answered for the first time');
  assert.equal(await orders[0].status(), 'held');
  await press(page, 'Import it');
  await see(page, 'Paid; the tickets are issued');
  await checkLooks(page, 'bank answer');
  assert.deepEqual(await Promise.all(orders.map(({ status }) => status())), ['paid', 'expired']);

  await follow(page, 'Reconcile');
  await press(page, 'Compare');
  assert.equal(await errorOf(label(page, 'Statement')), 'Choose its statement.');
  const today = new Date().toLocaleDateString('sv', { timeZone: 'Asia/Shanghai' });
  const compare = (amount) => label(page, 'Statement').setInputFiles(file('statement.csv', `reference,amount,date\n${paid},${amount},${today}\n`)).then(() => press(page, 'Compare'));
  await compare('9.00');
  await page.getByRole('row', { name: `The amounts differ ${orders[0].number} ¥9.00 ¥10.00` }).waitFor();
  await checkLooks(page, 'bank reconcile');
  await compare('10.00');
  await see(page, 'Everything matches.');

  await follow(page, 'Invoices');
  assert.match(String(await saved(button(page, 'Download the list'))), /^PK/);

  await orders[0].as('/cancel', {});
  await follow(page, 'Batches');
  await press(page, 'Batch the refunds');
  await press(page, 'Make the batch');
  await page.getByRole('row', { name: /2 · Refunds .* ¥10.00 Not answered yet/ }).waitFor();
  await page.setViewportSize({ width: 360, height: 700 });
  await checkLooks(page, 'bank batches on a phone');
}, DESKTOP, startEmpty);

const EXAM = `currency = "CNY"\ntime_zone = "Asia/Shanghai"
[[exam]]\nid = "service"\nname = "Civil Service Exam"\nposts = "posts.csv"\nrooms = "rooms.csv"\nfee = "60.00"\nphoto = { max_kb = 1024 }
review_closes = "2035-10-28T18:00"\nstarts = "2035-11-25T09:00"
question = [{ id = "degree", label = "Highest degree" }, { id = "moves", label = "Would move", type = "yes_no" }]`;

async function applicants(server, names) {
  await server.apply(EXAM, { 'posts.csv': btoa('id,name\n1,Auditor\n2,Archivist'), 'rooms.csv': btoa('id,name,site,desks\na,Room A,North School,5\nb,Room B,South School,5') });
  const [body, all] = [await readFile(new URL('../../examples/shop/poster.jpg', import.meta.url)), []];
  for (const name of names) {
    const { photo } = await server.call('/v1/exams/service/photos', { method: 'POST', body });
    all.push(await order(server, `service.${1 + (all.length % 2)}`, 'post', name, { photo, answers: { degree: 'Master', moves: 'yes' } }));
  }
  return all;
}

story('applications are decided singly, in bulk and from a file, and get desks and papers', async ({ page, server }) => {
  const all = await applicants(server, ['Chen Mei', 'Tom Baker', 'Ana Silva', 'Li Wei', 'Zhou Min']);
  await open(page, server, 'reviewer', 'reviews');
  await press(page, 'Chen Mei');
  await page.getByRole('img', { name: 'Photo of Chen Mei' }).waitFor();
  assert.match(await page.locator('.answers').innerText(), /Highest degree\s+Master\s+Would move\s+Yes/);
  await label(page, 'Verdict').selectOption('return');
  await press(page, 'Give the verdict');
  assert.equal(await errorOf(label(page, 'Reason')), 'Say why.');
  await checkLooks(page, 'reviews application');
  await label(page, 'Reason').fill('The photo is blurred.');
  await press(page, 'Give the verdict');
  await page.getByRole('dialog', { name: 'Tom Baker' }).getByRole('button', { name: 'Give the verdict' }).click();
  await button(page.getByRole('dialog', { name: 'Ana Silva' }), 'Close').click();

  // Li Wei corrects his after the reviewer has seen it.
  await all[3].as('/correct', { answers: { degree: 'Doctor', moves: 'no' } });
  for (const name of ['Ana Silva', 'Li Wei']) await label(page, `Choose ${name}`).check();
  await checkLooks(page, 'reviews list');
  await press(page, 'Decide the chosen (2)');
  await label(page, 'Verdict').selectOption('waive');
  await press(page, 'Give the verdict');
  await page.getByRole('row', { name: /Li Wei The applicant has corrected it/ }).waitFor();
  await press(page, 'Close');

  await follow(page, 'Review in Excel');
  const list = String(await saved(button(page, 'Those to review'))).replace(`${all[4].number},submitted,,`, `${all[4].number},submitted,reject,Too late`);
  await label(page, 'The filled-in list').setInputFiles(file('list.csv', list));
  await press(page, 'Give the verdicts');
  await see(page, 'Rows without a verdict: 1');
  await checkLooks(page, 'reviews from a file');
  assert.deepEqual(await Promise.all(all.map(({ status }) => status())), ['returned', 'held', 'paid', 'submitted', 'rejected']);

  await follow(page, 'Desks and cards');
  await press(page, 'Assign desks');
  await press(page, 'Assign');
  assert.equal(await figure(page, 'Given a desk'), '1');
  await checkLooks(page, 'reviews desks');
  for (const name of ['Admission cards', 'Sign-in sheets']) {
    const [paper] = await Promise.all([page.waitForEvent('popup'), page.getByRole('row', { name: 'Room A' }).getByRole('link', { name }).click()]);
    await see(paper, 'Ana Silva');
    await paper.close();
  }
  await button(page.getByRole('row', { name: 'Room A' }), 'Empty it').click();
  await press(page, 'Move them');
  await page.locator('.stats dd:text-is("4")').waitFor();

  await follow(page, 'All');
  await label(page, 'Status').selectOption('paid');
  await button(page, 'Chen Mei').waitFor({ state: 'detached' });
  await see(page, 'Room B · desk 1');
  await press(page, 'Ana Silva');
  await page.getByText('Choose their desk').click();
  await label(page, 'Desk').fill('4');
  await press(page, 'Give this desk');
  await see(page, 'Room B · desk 4');
}, DESKTOP, startEmpty);

story('a reviewer works on a phone, in Chinese', async ({ page, server }) => {
  const [, second] = await applicants(server, ['陈梅', '李伟']);
  await open(page, server, 'reviewer', 'reviews');
  await label(page, '职位').selectOption({ label: 'Archivist' });
  await button(page, '陈梅').waitFor({ state: 'detached' });
  await checkLooks(page, 'reviews list on a phone');
  await press(page, '李伟');
  await page.getByRole('img').waitFor();
  await checkLooks(page, 'reviews application on a phone');
  await press(page, '提交审核结果');
  await see(page, '没有待审核的报名。');
  assert.equal(await second.status(), 'held');
}, CHINESE, startEmpty);

/** Its receiver answers 410 until `isGone` is cleared. */
async function withWebhook() {
  const hook = { isGone: true, taken: [] };
  const receiver = createServer(async (request, response) => {
    const { id } = await json(request);
    if (!hook.isGone) hook.taken.push(id);
    response.writeHead(hook.isGone ? 410 : 200).end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const server = await startEmpty(`[[webhooks]]\nname = "crm"\nurl = "http://127.0.0.1:${receiver.address().port}/"\nsecret = "whsec_${btoa('s'.repeat(32))}"\nuse_in_test_mode = true`);
  return { ...server, hook, stop: () => server.stop().then(() => receiver.close()) };
}

story('a webhook that was turned off goes on, and is sent its events again', async ({ page, server }) => {
  await server.sell('');
  await (await order(server, 'show', 'seat', 'Chen Mei')).pay();
  await open(page, server, 'administrator', 'messages');
  await see(page, 'Turned off by the receiver');
  await checkLooks(page, 'messages');
  server.hook.isGone = false;
  await press(page, 'Go on now');
  await page.getByRole('row', { name: 'crm Working 0 0 0' }).waitFor();
  const first = server.hook.taken.splice(0);
  assert.notEqual(first.length, 0);

  await press(page, 'Send again');
  await label(page, 'Events').selectOption('all');
  await press(page, 'Send them');
  for (let tries = 0; server.hook.taken.length < first.length && tries < 300; tries++) await page.waitForTimeout(100);
  assert.deepEqual(server.hook.taken, first);
}, DESKTOP, withWebhook);
