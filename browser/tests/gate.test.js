import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkLooks } from '../support/looks.js';
import { startServer } from '../support/server.js';
import { signIn } from '../support/staff.js';
import { story } from '../support/story.js';

const SECRET = { authorization: 'Bearer correct-horse' };
const DESKTOP = { viewport: { width: 1280, height: 800 }, locale: 'zh-CN' };

const show = (id, name, starts) =>
  `[[event]]\nid = "${id}"\nname = "${name}"\nstarts = "${starts}"\nper_person = 2\n[[event.class]]\nid = "seat"\nname = "Stalls"\nprice = "0.00"\nrows = 5\nlayout = "ABCD"\n`;
const RAIL = '[[timetable]]\nid = "rail"\ngtfs = "feed"\npresale_days = 3\n[[timetable.class]]\nid = "seat"\nname = "二等座"\nbase_price = "0.00"\ncoaches = 1\nrows = 5\nlayout = "AB"\n';
const FEED = {
  calendar: 'service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\ndaily,1,1,1,1,1,1,1,20300101,20301231',
  stops: 'stop_id,stop_name\nA,北京南\nB,济南西\nC,上海虹桥',
  routes: 'route_id,route_short_name\nline,L',
  trips: 'route_id,service_id,trip_id,trip_short_name\nline,daily,G1,G1',
  stop_times: 'trip_id,arrival_time,departure_time,stop_id,stop_sequence\nG1,18:30:00,18:30:00,A,1\nG1,20:00:00,20:00:00,B,2\nG1,23:00:00,23:00:00,C,3',
};

/** It is 18:00 on the day of the gala, which is years from the browser's own clock. */
async function start() {
  const data = mkdtempSync(join(tmpdir(), 'gate-'));
  writeFileSync(join(data, 'onsale.toml'), 'gate_documents_offline = true');
  const server = await startServer(['serve', '--data', join(data, 'store'), '--config', join(data, 'onsale.toml'), '--listen', '127.0.0.1:0', '--test-mode', '--now', '2030-03-01T18:00:00+08:00']);
  const shows = show('gala', 'Spring Gala', '2030-03-01T19:30') + show('play', 'The Tea House', '2030-03-09T19:30');
  const files = Object.entries(FEED).map(([name, text]) => [`feed/${name}.txt`, Buffer.from(text).toString('base64')]);
  await server.apply(`currency = "CNY"\ntime_zone = "Asia/Shanghai"\n${shows}${RAIL}`, Object.fromEntries(files));
  return { ...server, stop: () => server.stop().then(() => rmSync(data, { recursive: true })) };
}

const gateStory = (name, steps, device) => story(name, steps, device, start);

/** Gives the new order's one ticket. */
async function buy(server, wish = {}, number = `E${randomUUID().slice(0, 8)}`) {
  const attendees = [{ name: '李梅 <b>Mei</b>', document: { type: 'passport', number } }];
  const contact = { name: 'Mei', email: `${number}@example.org` };
  const form = { form_id: randomUUID(), issued_at: '2030-03-01T10:00:00Z', secret: 'correct-horse', contact, offer: 'gala', class: 'seat', attendees, ...wish };
  const { order } = await server.call('/v1/orders', { method: 'POST', body: JSON.stringify(form) });
  const look = async () => (await server.call(`/v1/orders/${order}/tickets`, { headers: SECRET })).tickets[0];
  const act = (verb, body) => server.call(`/v1/orders/${order}/${verb}`, { method: 'POST', headers: SECRET, body: JSON.stringify(body) });
  return { ...(await look()), look, act };
}

async function openGate(page, server) {
  await signIn(page, server, 'gate');
  await page.getByLabel('Spring Gala').check();
  await page.getByRole('button', { name: 'Start checking' }).click();
  await page.getByText(/Ready to work offline · List of 18:0/).waitFor();
}

/** Types as a scanner does, and gives the answer. */
async function scan(page, text) {
  await page.locator('.answer').evaluate((earlier) => earlier.remove());
  await page.keyboard.type(`${text}\n`);
  return page.locator('.answer.yes, .answer.no').innerText();
}

async function goOffline(page) {
  await page.context().route('**', (route) => route.abort());
  await page.context().setOffline(true);
}

async function goOnline(page) {
  await page.context().unroute('**');
  await page.context().setOffline(false);
  await page.getByText('Online', { exact: true }).waitFor();
}

gateStory('a keyboard scanner admits a ticket once, with a sound for each answer', async ({ page, server }) => {
  const [ticket, ofPlay] = [await buy(server), await buy(server, { offer: 'play' })];
  await buy(server, {}, 'E1234567');
  await page.addInitScript(`{ const { start } = OscillatorNode.prototype; window.notes = [];
    OscillatorNode.prototype.start = function (at) { notes.push(this.frequency.value); start.call(this, at); }; }`);
  await signIn(page, server, 'gate');
  await page.getByRole('button', { name: 'Start checking' }).click();
  await page.getByText('Tick what this gate admits for').waitFor();
  await checkLooks(page, 'gate-choose');
  await openGate(page, server);
  await page.getByText('0 in, 2 to come').waitFor();
  await checkLooks(page, 'gate-ready');

  await page.getByRole('heading', { name: 'Spring Gala' }).click();
  assert.match(await scan(page, ticket.code), /Let in\s+李梅 <b>Mei<\/b>\s+Stalls · \S+/);
  await checkLooks(page, 'gate-yes');
  assert.match(await scan(page, ticket.code), /Already used\s+1 Mar 2030 18:0\d · Main gate/);
  await checkLooks(page, 'gate-used');
  assert.deepEqual(await page.evaluate('notes'), [1320, 220, 220, 220]);
  assert.match(await scan(page, ofPlay.code), /Wrong event[^]*The Tea House · 9 Mar 2030 19:30/);
  assert.match(await scan(page, 'e123 4567'), /Let in/);
  assert.match(await scan(page, 'E7654321'), /No ticket found/);
});

gateStory('a gate works offline, also after a reload, and reports its conflicts when it is back', async ({ page, server }) => {
  const [fine, refunded, before, old, ofPlay] = [await buy(server), await buy(server), await buy(server), await buy(server), await buy(server, { offer: 'play' })];
  const pair = [await buy(server, {}, 'E1234567'), await buy(server, {}, 'E1234567')];
  await old.act('reissue', { ticket: old.ticket });
  await openGate(page, server);
  assert.match(await scan(page, before.code), /Let in/);

  await goOffline(page);
  await refunded.act('cancel', {});
  const soldSince = await buy(server);
  assert.match(await scan(page, fine.code), /Let in[^]*Checked offline/);
  assert.match(await scan(page, refunded.code), /Let in/);
  await page.reload();
  await page.getByText('2 not sent yet').waitFor();
  for (const { code } of [fine, before]) assert.match(await scan(page, code), /Already used\s+1 Mar 2030 18:0\d · Main gate/);
  assert.match(await scan(page, old.code), /Old code/);
  assert.match(await scan(page, ofPlay.code), /Not for this gate/);
  assert.match(await scan(page, fine.code.slice(0, 40) + soldSince.code.slice(40)), /Not a ticket/);
  assert.match(await scan(page, soldSince.code), /Let in/);
  await checkLooks(page, 'gate-offline');
  for (const expected of [/Let in/, /Let in/, /Already used/]) assert.match(await scan(page, 'e123-4567'), expected);
  assert.match(await scan(page, 'E7654321'), /Not on the list/);
  assert.equal((await fine.look()).used_at, undefined);

  await goOnline(page);
  await page.getByRole('row').filter({ hasText: refunded.ticket }).getByText('Refunded').waitFor();
  assert.equal(await page.locator('tbody tr').count(), 1);
  assert.equal(await page.getByText('not sent yet').count(), 0);
  for (const ticket of [fine, soldSince, ...pair]) assert.match((await ticket.look()).used_at, /^2030-03-01T18:0/);
  await checkLooks(page, 'gate-conflicts');

  await goOffline(page);
  assert.match(await scan(page, refunded.code), /Refunded[^]*Checked offline/);
  await page.getByRole('button', { name: 'Clear' }).click();
  await page.getByRole('table').waitFor({ state: 'detached' });
});

gateStory('a scan whose answer is lost admits, and is no conflict with itself', async ({ page, server }) => {
  const ticket = await buy(server);
  await openGate(page, server);
  await page.context().route('**/v1/gate/scans', (route) => route.fetch().then(() => route.abort()));
  const uploaded = page.waitForResponse('**/v1/gate/offline-scans');
  assert.match(await scan(page, ticket.code), /Let in[^]*Checked offline/);
  assert.deepEqual(await (await uploaded).json(), { recorded: 1, conflicts: [], unknown: [] });
});

/** A camera that is held before the picture in `window.held`, a little askew. */
const CAMERA = `navigator.mediaDevices.getUserMedia = async () => {
  const canvas = Object.assign(document.createElement('canvas'), { width: 640, height: 480 });
  const context = canvas.getContext('2d');
  setInterval(() => {
    context.resetTransform();
    context.fillStyle = '#765';
    context.fillRect(0, 0, 640, 480);
    context.rotate(0.12);
    if (window.held) context.drawImage(window.held, 210, 60, 280, 280);
  }, 100);
  return (window.stream = canvas.captureStream(10));
};`;

gateStory("the camera reads a ticket's own picture, at its own station only", async ({ page, server }) => {
  const ride = (from) => buy(server, { offer: 'rail~G1~20300301', from, to: 'C' });
  const [ticket, fromJinan] = [await ride('A'), await ride('B')];
  const holdUp = ({ qr }) => page.evaluate(`window.held = Object.assign(new Image(), { src: '${qr}' }), null`);
  await page.addInitScript(`if (navigator.mediaDevices) ${CAMERA}`);
  await signIn(page, server, 'clerk');
  await page.getByRole('link', { name: '检票' }).click();
  await page.getByLabel('地点').selectOption('北京南');
  await page.getByLabel('G1 开往上海虹桥').check();
  await checkLooks(page, 'gate-choose-desktop');
  await page.getByRole('button', { name: '开始检票' }).click();
  await page.getByRole('button', { name: '用摄像头扫码' }).click();

  await holdUp(ticket);
  await page.getByText('请通行').waitFor();
  await page.waitForTimeout(1000);
  assert.equal(await page.locator('.answer.no').count(), 0, 'a code that stays in sight counts once');
  assert.equal((await ticket.look()).used_gate, '1 号检票口');
  await holdUp(fromJinan);
  await page.getByText('上车站不符').waitFor();
  await page.getByText('G1 济南西 → 上海虹桥').waitFor();
  await checkLooks(page, 'gate-camera-desktop');
  await page.getByRole('button', { name: '关闭摄像头' }).click();
  while (await page.evaluate('stream.active')) await page.waitForTimeout(100);
}, DESKTOP);
