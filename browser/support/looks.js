// Checks that a view is accessible and fits its screen. With SCREENSHOTS set to a folder, it is also saved there.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';

export async function checkLooks(page, step) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${step}.png`), fullPage: true });
  const { violations } = await new AxeBuilder({ page }).analyze();
  assert.deepEqual(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${step}: ${id}: ${html}`)), []);
  assert.equal(await page.locator('html').evaluate((html) => html.scrollWidth - html.clientWidth), 0, step);
}
