import assert from 'node:assert/strict';
import { MEI, TOM, fillPerson, group, newBuyer, placeOrder, press, see, seeTitle, verifyPhone } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { inMinutes } from '../support/server.js';
import { story } from '../support/story.js';

const IMPOSTOR = { name: 'Nobody', passport: 'FAKE12345' };

story('a presale code buys before the sale opens', async ({ page, server }) => {
  await server.sell(`sale_opens = ${inMinutes(60)}\npresale = { opens = "-1d", codes = ["FAN-7K2M"] }`);
  const mei = await newBuyer(page, 'show', MEI);
  await mei.getByLabel('Presale code').fill('FAN-0000');
  await press(mei, 'Place order');
  await see(mei, 'not one of the presale codes');
  await checkLooks(mei, 'presale');
  await mei.getByLabel('Presale code').fill('fan 7k2m');
  await placeOrder(mei);
});

story('a phone is verified before the sale, and the device remembers it', async ({ page, server }) => {
  await server.sell(`sale_opens = ${inMinutes(60)}\nverify = ["phone"]`);
  const early = await newBuyer(page, 'show', MEI);
  await press(early, 'Order at the opening');
  await see(early, 'Please verify this phone');
  await press(early, 'Send a code');
  await early.getByLabel('Code from the text message').fill('wrong');
  await press(early, 'Verify');
  await see(early, 'not the code that was sent');
  await checkLooks(early, 'phone code');
  await early.getByLabel('Code from the text message').fill(await early.locator('.test b').innerText());
  await press(early, 'Verify');
  await see(early, 'Verified on this device');
  await early.close();

  await server.advanceClock(3600);
  await page.goto('/#buy/show');
  await see(page, 'Verified on this device');
  await fillPerson(group(page, 'Person 1'), MEI);
  await placeOrder(page);
});

story('a verified phone enters a draw once, and can be forgotten', async ({ page }) => {
  const mei = await newBuyer(page, 'final', MEI);
  await verifyPhone(mei);
  await press(mei, 'Enter the draw');
  await seeTitle(mei, 'In the draw');
  const tom = await newBuyer(page, 'final', TOM);
  await press(tom, 'Enter the draw');
  await see(tom, 'This contact cannot order any more');
  await press(tom, 'Forget it');
  await tom.reload();
  await see(tom, 'Send a code');
});

story('an identity is verified before the order, and a mismatch is marked', async ({ page, server }) => {
  await server.sell('verify = ["identity"]');
  const tab = await newBuyer(page, 'show', IMPOSTOR);
  await press(tab, 'Place order');
  await see(group(tab, 'Person 1'), 'does not know this name');
  await fillPerson(group(tab, 'Person 1'), MEI);
  await placeOrder(tab);
});

story('an order that fails the check behind the sale says why it ended', async ({ page, server }) => {
  await server.sell('check_identity = true');
  const tab = await newBuyer(page, 'show', IMPOSTOR);
  await press(tab, 'Place order');
  await seeTitle(tab, 'Cancelled');
  await see(tab, 'failed the identity check');
});

story("a document's owner ends a stranger's hold on it, and buys", async ({ page }) => {
  const stranger = await newBuyer(page, 'concert', MEI, '139 0013 9000');
  await placeOrder(stranger);
  const mei = await newBuyer(page, 'concert', MEI);
  await press(mei, 'Place order');
  await mei.getByRole('link', { name: 'Is someone else using your document?' }).click();
  await press(mei, 'Verify and reclaim');
  await see(mei, 'could not confirm that this document is yours');
  await checkLooks(mei, 'owner');
  await mei.getByLabel('receipt').fill('test-owner');
  await press(mei, 'Verify and reclaim');
  await seeTitle(mei, 'Your document is free');
  await mei.getByRole('link', { name: 'Back to the form' }).click();
  await placeOrder(mei);
  await see(stranger, 'The owner of a document on this order');
});

story('an offer that goes by e-mail asks for no document', async ({ page, server }) => {
  await server.sell('identify_by = ["email"]');
  await page.goto('/#buy/show');
  await group(page, 'Person 1').getByLabel('Name').fill(MEI.name);
  assert.equal(await group(page, 'Person 1').getByLabel('Document number').count(), 0);
  await page.getByLabel('e-mail').fill('mei@example.org');
  await placeOrder(page);
});

story('someone without documents buys with the number that staff gave them', async ({ page, server }) => {
  const { number } = await server.asStaff('/v1/people', { name: MEI.name, born: '1950-03-04', seller: 'default' });
  const tab = await newBuyer(page, 'concert', TOM);
  const person = group(tab, 'Person 1');
  await person.getByLabel('Document', { exact: true }).selectOption('registration');
  await person.getByLabel('Document number').fill(number);
  await press(tab, 'Place order');
  await see(tab, 'not registered');
  await person.getByLabel('Name').fill(MEI.name);
  await placeOrder(tab);
});

story('a form that was opened before the seller added a quiz catches up', async ({ page, server }) => {
  await server.sell('');
  const mei = await newBuyer(page, 'show', MEI);
  await server.sell('quiz = [{ question = "Two and two?", answer = "4" }]');
  await press(mei, 'Place order');
  await see(mei, 'asks a question first');
  await press(mei, 'Go on to the question');
  await see(mei, 'Two and two?');
});
