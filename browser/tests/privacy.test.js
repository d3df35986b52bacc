import assert from 'node:assert/strict';
import { checkLooks } from '../support/looks.js';
import { signIn } from '../support/staff.js';
import { story } from '../support/story.js';

const DESKTOP = { viewport: { width: 1280, height: 800 } };

async function hold(server, name, number) {
  const form = {
    form_id: `form-for-privacy-${number}`,
    issued_at: (await server.call('/v1/time')).now,
    secret: 'correct-horse',
    contact: { name, phone: '+8613800138000' },
    offer: 'show',
    class: 'seat',
    attendees: [{ name, document: { type: 'passport', number } }],
  };
  return (await server.call('/v1/orders', { method: 'POST', body: JSON.stringify(form) })).order;
}

story('an administrator erases one order, and another waits until it is over', async ({ page, server }) => {
  await server.sell('');
  const old = await hold(server, 'Ouyang Xiu', 'E12345678');
  await server.advanceClock(2 * 86_400);
  const recent = await hold(server, 'Sima Guang', 'E87654321');
  await signIn(page, server, 'administrator');
  await page.goto('/console/#/privacy');
  await page.getByText('90 days').waitFor();
  const ask = async (number) => {
    await page.getByLabel('Order number').fill(number);
    await page.getByRole('button', { name: 'Continue' }).click();
  };

  await ask('NOTHING');
  await page.getByText('There is no such order.').waitFor();
  await ask(old);
  await page.getByRole('dialog').getByText('Ouyang Xiu').waitFor();
  await checkLooks(page, 'privacy-confirm');
  await page.getByRole('button', { name: 'Back' }).click();
  assert.equal((await server.call(`/v1/orders/${old}`, { headers: { authorization: 'Bearer correct-horse' } })).status, 'expired');
  await ask(old);
  await page.getByRole('button', { name: 'Erase for good' }).click();
  await page.getByText(`order ${old} has been erased`).waitFor();

  await ask(recent);
  await page.getByRole('button', { name: 'Erase for good' }).click();
  await page.getByText('It is still unpaid').waitFor();
  await page.getByRole('link', { name: recent }).waitFor();
  await checkLooks(page, 'privacy-waiting');
});

story('the privacy page reads in Chinese on a desktop', async ({ page, server }) => {
  await signIn(page, server, 'administrator');
  await page.goto('/console/#/privacy');
  await page.getByText('90 天').waitFor();
  await checkLooks(page, 'privacy-chinese');
}, { ...DESKTOP, locale: 'zh-CN' });
