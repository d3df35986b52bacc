// What a buyer does, in the words of the English page.

import assert from 'node:assert/strict';

export const MEI = { name: 'Chen Mei', passport: 'E12345678' };
export const TOM = { name: 'Tom Baker', passport: 'K7654321' };
export const ANA = { name: 'Ana Silva', passport: 'P5550123' };

export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
export const seeTitle = (page, name) => page.getByRole('heading', { level: 1, name }).waitFor();
export const see = (page, text) => page.getByText(text).waitFor();
export const seeValue = (page, label, value) => page.locator(`p:has(> :text-is("${label}")) > :text-is("${value}")`).waitFor();
export const group = (page, name) => page.getByRole('group', { name, exact: true });

/** The text at the end of the line with this label. */
export const valueOf = (page, label) => page.locator(`p:has(> :text-is("${label}")) > :last-child`).innerText();

export async function fillPerson(fields, { name, passport }) {
  await fields.getByLabel('Name').fill(name);
  await fields.getByLabel('Document', { exact: true }).selectOption('passport');
  await fields.getByLabel('Document number').fill(passport);
}

export async function fillForm(page, people, phone = '138 0013 8000') {
  for (const [index, person] of people.entries()) {
    if (index > 0) await press(page, '+ Add a person');
    await fillPerson(group(page, `Person ${index + 1}`), person);
  }
  await page.getByLabel('Phone', { exact: true }).fill(phone);
}

/** The demo's main line has every class. */
export async function searchMainLine(page) {
  await page.goto('/#trains/北京南 Beijing South/上海虹桥 Shanghai Hongqiao');
  await press(page, 'Search trains');
  await page.getByRole('article').first().waitFor();
}

export async function fillConcertForm(page, person = MEI) {
  await page.goto('/');
  await page.getByRole('link', { name: /New Year Concert.*2035/ }).click();
  await fillForm(page, [person]);
}

/** Fills in an offer's form in a tab of its own, which shares no orders or places with `page`. */
export async function newBuyer(page, offer, person, phone) {
  const tab = await page.context().newPage();
  await tab.goto(`/#buy/${offer}`);
  await fillForm(tab, [person], phone);
  return tab;
}

export async function cancelOrder(page) {
  page.once('dialog', (dialog) => dialog.accept());
  await press(page, 'Cancel order');
  await seeTitle(page, 'Cancelled');
}

export async function verifyPhone(page) {
  await press(page, 'Send a code');
  await page.getByLabel('Code from the text message').fill(await page.locator('.test b').innerText());
  await press(page, 'Verify');
  await see(page, 'Verified on this device');
}

export async function placeOrder(page) {
  await press(page, 'Place order');
  await seeTitle(page, 'Held for you');
  return { number: await valueOf(page, 'Order number'), secret: await valueOf(page, 'Secret') };
}

/** Roughly: the server tells the time in whole seconds, and the machine may be slow. */
export async function assertTenMinutesLeft(page) {
  assert.match(await page.getByRole('timer').innerText(), /^(9|10):\d\d$/);
}

export async function pay(page) {
  await press(page, 'Pay');
  await press(page, 'Pretend to pay');
  await seeTitle(page, 'Paid');
}

/** Any screenshot will do for a portrait. */
export async function upload(page, label, width, height) {
  const tab = await page.context().newPage();
  await tab.setViewportSize({ width, height });
  await tab.setContent('<body style="background: linear-gradient(skyblue, navy); height: 100vh">');
  const buffer = await tab.screenshot();
  await tab.close();
  await page.getByLabel(label).setInputFiles({ name: 'me.png', mimeType: 'image/png', buffer });
}
