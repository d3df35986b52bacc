import assert from 'node:assert/strict';
import { ANA, MEI, TOM, cancelOrder, fillForm, fillPerson, group, newBuyer, placeOrder, press, see, seeTitle, valueOf } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { inMinutes } from '../support/server.js';
import { story } from '../support/story.js';
import { runLocalTrains } from '../support/trains.js';

const seatsOnTickets = (page) => page.locator('article .end:has(small) b').allInnerTexts();

async function chooseTrain(page, date, people, phone) {
  const tab = await page.context().newPage();
  await tab.goto(`/#trains/Ash/Cedar/${date}`);
  await tab.getByRole('button', { name: 'Seat' }).click();
  await fillForm(tab, people, phone);
  return tab;
}

story('two seats are picked far back in a hall of 50,000, and survive a reload', async ({ page, server }) => {
  await server.sell('', 'rows = 500\nseats_per_row = 100');
  await page.goto('/#buy/show');
  await press(page, 'Choose seats on the map');
  await page.getByLabel('Section').selectOption('100');
  await press(page, 'R301-7');
  await press(page, 'R301-8');
  assert.equal(await page.locator('.seat').count(), 300);
  await fillPerson(group(page, 'Person 2'), TOM);
  await fillForm(page, [MEI]);
  await page.reload();
  await page.getByRole('button', { name: 'R301-8', exact: true, pressed: true }).waitFor();
  await placeOrder(page);
  assert.deepEqual(await seatsOnTickets(page), ['R301-7', 'R301-8']);

  const status = async (path) => (await page.request.get(`/v1/offers/${path}`)).status();
  const paths = ['show/seat-map?class=seat&section=166', 'show/seat-map?class=seat&section=167', 'concert/seat-map?class=standing', 'aurora-shanghai/seat-map?class=sponsor'];
  assert.deepEqual((await Promise.all(paths.map(status))).map((code) => Math.floor(code / 100)), [2, 4, 4, 4]);
});

story('a seat that was taken meanwhile is greyed out, and each person needs one', async ({ page, server }) => {
  await server.sell('', 'rows = 2\nlayout = "AB CD"');
  const [mei, tom] = [await newBuyer(page, 'show', MEI), await newBuyer(page, 'show', TOM)];
  for (const tab of [mei, tom]) {
    await press(tab, 'Choose seats on the map');
    await press(tab, '2C');
  }
  await placeOrder(mei);
  await press(tom, 'Place order');
  await see(tom, 'Somebody else has this seat');
  await tom.getByRole('button', { name: '2C', disabled: true }).waitFor();
  await press(tom, '2D');
  await checkLooks(tom, 'seat taken');
  await press(tom, '+ Add a person');
  await fillPerson(group(tom, 'Person 2'), ANA);
  await press(tom, 'Place order');
  await see(tom, 'a seat for each person, or for nobody');
  await press(tom, '1A');
  await placeOrder(tom);
  assert.deepEqual(await seatsOnTickets(tom), ['2D', '1A']);
});

story('a return journey is on the same order', async ({ page, server }) => {
  const mei = await chooseTrain(page, await runLocalTrains(server), [MEI]);
  await press(mei, 'Seat wish, return journey');
  await mei.getByText('Add a return journey').click();
  await press(mei, 'Show the trains');
  await mei.getByRole('article').getByRole('button').click();
  await mei.locator('[aria-live]').getByText('¥200.00').waitFor();
  await checkLooks(mei, 'return journey');
  await placeOrder(mei);
  assert.deepEqual(await mei.locator('article .train').allInnerTexts(), ['L1', 'L3']);
});

story('a waitlist entry takes the next day’s train too, and has a cut-off', async ({ page, server }) => {
  const date = await runLocalTrains(server);
  const [before, next] = [-1, 1].map((days) => new Date(Date.parse(date) + days * 864e5).toISOString().slice(0, 10));
  await placeOrder(await chooseTrain(page, date, [MEI, TOM]));
  const later = await chooseTrain(page, next, [MEI, TOM]);
  await placeOrder(later);

  const ana = await chooseTrain(page, date, [ANA], '139 0013 9000');
  await ana.getByLabel('Join the waitlist').click();
  await ana.getByLabel('Other trains').fill(next);
  await press(ana, 'Show the trains');
  await ana.getByLabel('L1 08:00').check();
  await ana.getByLabel('Give up waiting').fill(`${before}T21:35`);
  await checkLooks(ana, 'waitlist options');
  await press(ana, 'Place order');
  await press(ana, 'Pay');
  await press(ana, 'Pretend to pay');
  await see(ana, /If none come by.* 21:35/);
  await cancelOrder(later);
  await seeTitle(ana, 'Paid');
  assert.match(await ana.getByRole('article').innerText(), new RegExp(`, ${Number(next.slice(8))} `));
});

story('a form is filled in before the sale, survives a reload, and goes at the opening by the server’s clock', async ({ page, server }) => {
  await server.sell(`sale_opens = ${inMinutes(120)}`);
  await server.advanceClock(90 * 60);
  const mei = await newBuyer(page, 'show', MEI);
  assert.match(await valueOf(mei, 'Opens in'), /^(2[89]|30):\d\d$/);
  await checkLooks(mei, 'before the sale');
  const [download] = await Promise.all([mei.waitForEvent('download'), mei.getByRole('link', { name: 'works offline' }).click()]);
  assert.match(download.url(), /\/offline\?offer=show&language=en$/);
  assert.equal(await download.failure(), null);

  const [minutes, seconds] = (await valueOf(mei, 'Opens in')).split(':').map(Number);
  await server.advanceClock(minutes * 60 + seconds - 15);
  await mei.reload();
  await press(mei, 'Order at the opening');
  await see(mei, 'Your form is sent in');
  await seeTitle(mei, 'Held for you');
});

story('a day whose trains are not on sale yet says when, and keeps who travels', async ({ page, server }) => {
  const date = await runLocalTrains(server);
  await page.goto(`/#trains/Ash/Cedar/${new Date(Date.parse(date) + 14 * 864e5).toISOString().slice(0, 10)}`);
  await page.getByRole('timer').waitFor();
  await fillPerson(page, MEI);
  await checkLooks(page, 'trains not yet on sale');
  await page.goto(`/#trains/Ash/Cedar/${date}`);
  await page.getByRole('button', { name: 'Seat' }).click();
  assert.equal(await group(page, 'Person 1').getByLabel('Document number').inputValue(), MEI.passport);
});
