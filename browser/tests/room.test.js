import assert from 'node:assert/strict';
import { ANA, MEI, TOM, newBuyer, pay, press, see, seeTitle, seeValue, valueOf, verifyPhone } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { recordRequests, refuseAsBusy } from '../support/network.js';
import { inMinutes } from '../support/server.js';
import { story } from '../support/story.js';

const TYPED_QUIZ = 'quiz = [{ question = "Who plays the drums?", answer = "Mei" }]';

async function join(page, offer, person) {
  const tab = await newBuyer(page, offer, person);
  await press(tab, 'Join the waiting room');
  return tab;
}

async function answer(tab, choice) {
  await tab.getByLabel(choice).check();
  await press(tab, 'Place order');
}

story('buyers pass a room and its quiz in turn, and a reload keeps the place', async ({ page }) => {
  const requests = recordRequests(page.context());
  const mei = await join(page, 'tour', MEI);
  await see(mei, 'How many keys');
  assert.match(await valueOf(mei, 'Your turn lasts'), /^1[45]:\d\d$/);
  await checkLooks(mei, 'quiz');
  const tom = await join(page, 'tour', TOM);
  await seeValue(tom, 'People ahead of you', '0');
  const ana = await join(page, 'tour', ANA);
  await seeValue(ana, 'People ahead of you', '1');
  await tom.reload();
  await seeValue(tom, 'People ahead of you', '0');
  assert.equal(await valueOf(ana, 'Tickets left'), '50');
  await checkLooks(ana, 'room');

  await answer(mei, '66');
  await see(mei, 'That is not the answer');
  await answer(mei, '88');
  await seeTitle(mei, 'Held for you');
  await answer(tom, '88');
  await pay(tom);
  await seeTitle(ana, 'It is your turn');
  assert.equal(requests.filter((request) => request.endsWith('/join')).length, 3);
  assert.deepEqual(requests.filter((request) => /\?(?![0-9a-f]{8}$)/.test(request)), []);
});

story('an early arrival is told of the lot, and their order is placed at their turn', async ({ page, server }) => {
  await server.sell(`door = "room"\nsale_opens = ${inMinutes(10)}`);
  const mei = await newBuyer(page, 'show', MEI);
  await checkLooks(mei, 'room form');
  await mei.clock.install();
  await press(mei, 'Join the waiting room');
  await see(mei, 'put in random order');
  assert.match(await valueOf(mei, 'Opens in'), /^\d+:\d\d$/);
  await checkLooks(mei, 'room before the opening');
  await server.advanceClock(10 * 60);
  await mei.clock.runFor(31_000);
  await seeTitle(mei, 'Held for you');
});

story('the room says what may come back, and then that it is sold out', async ({ page, server }) => {
  await server.sell('door = "room"');
  const mei = await join(page, 'show', MEI);
  await seeTitle(mei, 'Held for you');
  const tom = await join(page, 'show', TOM);
  await seeValue(tom, 'Unpaid, may come back', '1');
  await pay(mei);
  await seeTitle(tom, 'Sold out');
  await checkLooks(tom, 'room sold out');
});

story('a room with a reserve is not sold out, and waits out a busy server', async ({ page, server }) => {
  await server.sell('door = "room"', 'capacity = 1\nreserve = 1');
  const mei = await join(page, 'show', MEI);
  await see(mei, 'Some are held back');
  await mei.route('**/turn', refuseAsBusy(2), { times: 1 });
  await see(mei, 'Your place is kept');
  await server.asStaff('/v1/offers/show/release', { class: 'seat', reserve: 1 });
  await seeTitle(mei, 'Held for you');
});

story('a count that is only a lower bound is told as such', async ({ page, server }) => {
  await server.sell('door = "room"');
  await server.asStaff('/v1/offers/show/pause');
  const mei = await join(page, 'show', MEI);
  await see(mei, 'Nobody is let in');
  await mei.route('**/turn', async (route) => {
    const turn = await (await route.fetch()).json();
    await route.fulfill({ json: { ...turn, ahead: 4001, more_ahead: true, retry_after_ms: 30_000 } });
  });
  await seeValue(mei, 'People ahead of you', 'more than 4000');
  await see(mei, 'you may not get one');
  await press(mei, '中文');
  await checkLooks(mei, 'room with a crowd');
});

story('a mistake in the form is mended without losing the turn', async ({ page, server }) => {
  await server.sell('door = "room"');
  const mei = await newBuyer(page, 'show', MEI, '12');
  await press(mei, 'Join the waiting room');
  await mei.locator('[type=tel][aria-invalid=true]').fill('138 0013 8000');
  await see(mei, 'Your turn lasts');
  await press(mei, 'Place order');
  await seeTitle(mei, 'Held for you');
});

story('a turn that has run out leads back to the room', async ({ page, server }) => {
  const mei = await join(page, 'tour', MEI);
  await see(mei, 'How many keys');
  await server.advanceClock(16 * 60);
  await answer(mei, '88');
  await see(mei, 'Your turn has run out');
  await press(mei, 'Join the waiting room');
  await answer(mei, '88');
  await seeTitle(mei, 'Held for you');
});

story('a room that takes no documents is joined with a verified phone', async ({ page, server }) => {
  await server.sell('door = "room"\nidentify_by = ["phone"]');
  await page.goto('/#buy/show');
  await page.getByLabel('Name').first().fill(MEI.name);
  await page.getByLabel('Phone').fill('138 0013 8000');
  await verifyPhone(page);
  await press(page, 'Join the waiting room');
  await seeTitle(page, 'Held for you');
});

story('a question that was answered wrongly three times gives way to a new one', async ({ page, server }) => {
  await server.sell(TYPED_QUIZ);
  const mei = await newBuyer(page, 'show', MEI);
  await press(mei, 'Go on to the question');
  for (const told of ['not the answer', 'not the answer', 'not the answer', 'Here is a new one']) {
    await mei.getByLabel('Your answer').fill('Tom');
    await press(mei, 'Place order');
    await see(mei, told);
  }
  await mei.getByLabel('Your answer').fill('mei');
  await press(mei, 'Place order');
  await seeTitle(mei, 'Held for you');
});
