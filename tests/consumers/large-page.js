// Checks that the report of 5,000 attempts draws only what is asked for.
'use strict';

const assert = require('node:assert/strict');
const { visit } = require('./browser.js');

visit(async (page) => {
  await page.locator('#functions summary', { hasText: 'lib.clamp' }).click();
  await page.getByRole('button', { name: 'Show more (4900 left)' }).click();
  assert.match(await page.locator(':focus').textContent(), /^Prompt 100/);
  await page.keyboard.press('Enter');
  await page.locator('summary', { hasText: 'errs' }).waitFor();
  assert.ok((await page.locator('*').count()) < 3000);
});
