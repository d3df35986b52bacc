import assert from 'node:assert/strict';
import { MEI, TOM, cancelOrder, newBuyer, pay, press, see, seeTitle, valueOf } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { shedReads } from '../support/network.js';
import { story } from '../support/story.js';

async function enter(page, person) {
  const tab = await newBuyer(page, 'marathon', person);
  await press(tab, 'Enter the draw');
  await seeTitle(tab, 'In the draw');
  return tab;
}

story('two enter a draw for one place, and the loser gets it when the winner gives it up', async ({ page, server }) => {
  await page.goto('/');
  await page.getByRole('link', { name: /City Marathon.*Draw/ }).waitFor();
  await checkLooks(page, 'home');
  await page.getByRole('link', { name: 'City Marathon' }).click();
  await see(page, 'Being early gains nothing');
  await checkLooks(page, 'draw form');
  const tabs = [await enter(page, MEI), await enter(page, TOM)];
  await see(tabs[0], 'Hash of the seed');
  await checkLooks(tabs[0], 'draw entry');

  await server.advanceClock(3 * 60);
  const ranks = await Promise.all(tabs.map((tab) => valueOf(tab, 'Your rank')));
  const [winner, loser] = ranks[0].startsWith('1') ? tabs : tabs.reverse();
  await seeTitle(winner, 'Held for you');
  await seeTitle(loser, 'On the waiting list');
  assert.equal(await valueOf(loser, 'Your place in line'), '1');

  const address = await loser.getByRole('link', { name: 'Public record' }).getAttribute('href');
  const record = await (await page.request.get(address)).json();
  assert.equal(await valueOf(loser, 'Your entry code'), record.order[1]);
  assert.equal(await valueOf(loser, 'Hash of the list of entries'), record.draw.entries_hash);
  await press(loser, 'Check it on this device');
  await see(loser, /✓ The seed.*✓ The list.*✓ Your entry.*✓ The draw gives the rank/s);
  await winner.route('**/record', (route) => route.fulfill({ json: { ...record, entries: record.entries.slice(1) } }));
  await press(winner, 'Check it on this device');
  await see(winner, 'Not true: The list of entries fits');
  await press(loser, '中文');
  await see(loser, '报名名单哈希');
  await checkLooks(loser, 'waiting list');
  await press(loser, 'English');

  await cancelOrder(winner);
  await seeTitle(loser, 'Held for you');
  await pay(loser);
  await page.reload();
  await see(page, 'The draw is over');
});

story('a second entry for one person is refused', async ({ page }) => {
  await enter(page, MEI);
  const again = await newBuyer(page, 'marathon', MEI);
  await press(again, 'Enter the draw');
  await see(again, 'already has a ticket or an order');
});

story('a winner sees their rank and pays while reads are shed', async ({ page, server }) => {
  const mei = await enter(page, MEI);
  await shedReads(mei);
  await mei.reload();
  await server.advanceClock(3 * 60);
  assert.equal(await valueOf(mei, 'Your rank'), '1');
  await pay(mei);
});
