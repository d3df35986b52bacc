import assert from 'node:assert/strict';
import { fillConcertForm, press, seeTitle, valueOf } from '../support/buyer.js';
import { checkLooks } from '../support/looks.js';
import { story } from '../support/story.js';

const FORMS = '**/v1/orders';

/** Answers as a node does while the seller has no writer. */
function storeWithoutNumber(route) {
  const json = { order: null, status: 'queued', tickets: [{ ticket: null, name: 'Chen Mei' }] };
  return route.fulfill({ status: 202, headers: { 'retry-after': '1' }, json });
}

story('a form that is stored without a writer is sent again until it has its order', async ({ page, server }) => {
  const formIds = [];
  page.on('request', (request) => request.url().endsWith('/v1/orders') && formIds.push(request.postDataJSON().form_id));
  await fillConcertForm(page);
  await page.route(FORMS, storeWithoutNumber);
  await press(page, 'Place order');
  await page.getByText(/Your form is stored.*This page tries again by itself/).waitFor();
  assert.equal(await page.getByRole('button', { name: 'Stop trying' }).count(), 0);
  await checkLooks(page, 'stored without a number');
  // That is more often than the page tries when it gets no reply.
  while (formIds.length < 5) await page.waitForRequest(FORMS);

  await page.unroute(FORMS);
  await seeTitle(page, 'Held for you');
  assert.match(await valueOf(page, 'Order number'), /^\w{12}$/);
  assert.equal(new Set(formIds).size, 1);
  assert.equal(await server.heldTickets('concert'), 1);
});
