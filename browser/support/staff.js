// Members of staff, and signing in to the console.

import assert from 'node:assert/strict';

export const PASSWORD = 'tea at the station';

let made = 0;

/** Adds a member who has chosen `PASSWORD`, and gives their name. */
export async function addMember(server, role, seller, name = `${role}-${++made}`) {
  const { link } = await server.asStaff('/v1/staff/members', { name, role, seller });
  await server.call('/v1/staff/choose-password', { method: 'POST', body: JSON.stringify({ token: link.split('/').pop(), password: PASSWORD }) });
  return name;
}

/** Opens the console as a new member, and gives their name. Without `seller` they have all. */
export async function signIn(page, server, role, seller) {
  const name = await addMember(server, role, seller);
  const reply = await page.request.post(`${server.url}/v1/staff/sign-in`, { headers: { 'X-Console': '1' }, data: { name, password: PASSWORD } });
  assert.ok(reply.ok(), await reply.text());
  await page.goto('about:blank');
  await page.goto(`${server.url}/console/`);
  await page.waitForURL(/#\/./);
  return name;
}
