// Signing in to the console, one's own account, the team, and the access log.

import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { checkLooks } from '../support/looks.js';
import { startServer } from '../support/server.js';
import { PASSWORD, addMember, signIn } from '../support/staff.js';
import { story } from '../support/story.js';

const DESKTOP = { viewport: { width: 1280, height: 800 } };

const press = (page, name) => page.getByRole('button', { name, exact: true }).last().click();
const type = (page, label, text) => page.getByLabel(label, { exact: true }).last().fill(text);
const see = (page, text) => page.getByText(text).first().waitFor();
const signedIn = (page) => page.locator('header nav').waitFor({ state: 'attached' });

async function typeNewPassword(page, password, again = password) {
  await type(page, 'New password', password);
  await type(page, 'New password again', again);
}

async function enter(page, name, password) {
  await type(page, 'User name', name);
  await type(page, 'Password', password);
  await press(page, 'Sign in');
}

function appCode(secret, ahead) {
  const bits = [...secret.replaceAll(' ', '')].map((one) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(one).toString(2).padStart(5, '0')).join('');
  const step = Buffer.alloc(8);
  step.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000) + ahead));
  const tag = createHmac('sha1', Buffer.from(bits.match(/.{8}/g).map((byte) => parseInt(byte, 2)))).update(step).digest();
  return String((tag.readUInt32BE(tag[19] & 15) & 0x7fffffff) % 1e6).padStart(6, '0');
}

function startEmpty() {
  const folder = mkdtempSync(join(tmpdir(), 'onsale-accounts-'));
  after(() => rmSync(folder, { recursive: true }));
  return startServer(['serve', '--data', folder, '--listen', '127.0.0.1:0']);
}

story(
  'the first account takes the token, and then the console opens',
  async ({ page, server }) => {
    await page.goto('/console/');
    await type(page, 'Administrator’s token', 'a guess');
    await type(page, 'User name', 'Ann');
    await typeNewPassword(page, PASSWORD, 'something else');
    await press(page, 'Create account');
    await see(page, 'The two passwords differ.');
    await checkLooks(page, 'accounts-set-up');
    await typeNewPassword(page, PASSWORD);
    await press(page, 'Create account');
    await see(page, 'The token is wrong');
    await type(page, 'Administrator’s token', server.token);
    await press(page, 'Create account');
    await signedIn(page);
  },
  {},
  startEmpty,
);

story('the link that the demo prints opens the console', async ({ page, server }) => {
  await page.goto(server.said.find((line) => line.startsWith('console: ')).replace('console: ', ''));
  await signedIn(page);
  assert.doesNotMatch(page.url(), /sign-in/);
});

story(
  'an administrator invites a clerk, who is out once disabled, and the log tells of it',
  async ({ page, server }) => {
    await signIn(page, server, 'administrator');
    await page.getByRole('link', { name: 'Team' }).click();
    await press(page, 'Add member');
    await type(page, 'User name', 'window-3');
    await checkLooks(page, 'accounts-add');
    await press(page, 'Add');
    const link = await page.locator('code.handed').textContent();
    await checkLooks(page, 'accounts-link');
    await press(page, 'Done');
    await see(page, 'No password yet');

    const context = await page.context().browser().newContext({ ...DESKTOP, locale: 'en-GB' });
    const clerk = await context.newPage();
    await clerk.goto(link);
    await typeNewPassword(clerk, '1234567890');
    await press(clerk, 'Save password');
    await see(clerk, 'too easy to guess');
    await typeNewPassword(clerk, PASSWORD);
    await press(clerk, 'Save password');
    await see(clerk, 'Your user name is window-3');
    await enter(clerk, 'window-3', PASSWORD);
    await signedIn(clerk);
    assert.equal(await clerk.getByRole('link', { name: 'Team' }).count(), 0);

    await press(page, 'Add key');
    await type(page, 'Name', 'books');
    await page.getByLabel('Role').selectOption('finance');
    await press(page, 'Add');
    const key = await page.locator('code.handed').textContent();
    assert.equal((await server.call('/v1/staff/me', { headers: { authorization: `Bearer ${key}` } })).role, 'finance');
    await press(page, 'Done');
    await press(page, 'Manage books');
    await press(page, 'Revoke');
    await press(page, 'Revoke');
    await see(page, 'A key lets another program');

    await press(page, 'Manage window-3');
    await checkLooks(page, 'accounts-manage');
    await press(page, 'Disable');
    await see(page, 'Disabled');
    await checkLooks(page, 'accounts-team');
    await clerk.reload();
    await enter(clerk, 'window-3', PASSWORD);
    await see(clerk, 'The name or the password is wrong.');
    await checkLooks(clerk, 'accounts-sign-in');
    await context.close();

    await page.getByRole('link', { name: 'Access log' }).click();
    await page.getByRole('row', { name: /Change a member.*disabled.*window-3.*Done/ }).waitFor();
    await checkLooks(page, 'accounts-log');
    await type(page, 'Member', 'window-3');
    await press(page, 'Search');
    await page.getByText('Change a member').waitFor({ state: 'detached' });
    await page.getByRole('row', { name: /window-3.*Sign in.*Refused/ }).waitFor();
  },
  DESKTOP,
);

story('a member changes their password and adds an authenticator app', async ({ page, server }) => {
  const name = await addMember(server, 'gate');
  await page.goto('/console/#/account');
  await enter(page, name, PASSWORD);
  await type(page, 'Current password', PASSWORD);
  await typeNewPassword(page, 'coffee on the train');
  await checkLooks(page, 'accounts-account');
  await press(page, 'Change password');
  await see(page, 'Your password is changed');

  await press(page, 'Turn on…');
  await type(page, 'Current password', 'coffee on the train');
  await press(page, 'Continue');
  const secret = await page.locator('.enrolment code').textContent();
  await checkLooks(page, 'accounts-enrol');
  await type(page, 'Code from the app', appCode(secret, 0));
  await press(page, 'Turn on');
  await see(page, 'Two-step sign-in is on.');

  await press(page, 'Menu');
  await press(page, 'Sign out');
  await enter(page, name, 'coffee on the train');
  await type(page, 'Code from the app', appCode(secret, 1));
  await press(page, 'Sign in');
  await signedIn(page);
});

story(
  'the team and the log are in Chinese on a phone',
  async ({ page, server }) => {
    await addMember(server, 'clerk', undefined, '张三');
    await signIn(page, server, 'administrator');
    await page.goto('/console/#/team');
    await see(page, '张三');
    await checkLooks(page, 'accounts-team-zh');
    await page.goto(`/console/#/log/${encodeURIComponent('张三')}`);
    await see(page, '通过链接设置密码');
    await checkLooks(page, 'accounts-log-zh');
  },
  { locale: 'zh-CN' },
);
