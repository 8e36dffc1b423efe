// Goes through the report of a run that is full of hostile text.
'use strict';

const assert = require('node:assert/strict');
const { visit } = require('./browser.js');

const MARKUP = '</script><img src=x onerror=alert(1)>]]>&';

visit(async (page) => {
  const has = async (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
  assert.equal(await page.locator('h2').first().textContent(), 'Findings');
  await has('#findings', "where its docs say 'plain'");

  do await page.keyboard.press('Tab');
  while ((await page.locator('#source summary:focus').count()) === 0);
  await page.keyboard.press('Enter');
  await has('.source tr', `${MARKUP}\\u{1b}[31m`);
  await has('.source tr.warn', 'Math.PI');
  await has('.source tr.mutant', 'n >= 9');

  await page.getByLabel('Filter').fill('CLAMP');
  await has('[role=status]', '1 function');
  for (const title of ['lib.clamp', 'Prompt 0', 'errs', 'Prompt 1']) {
    await page.locator('#functions summary', { hasText: title }).first().click();
  }
  await has('#functions pre.bad', MARKUP);
  await has('#functions summary', 'retry-with-error');
  await has('#functions mark', 'require(');

  await page.getByLabel('Filter').fill('');
  for (const closed = page.locator('details:not([open]) > summary'); await closed.count();)
    await closed.first().click();
  assert.equal(await page.locator('body img, body script').count(), 0);
  await has('#plugins td', 'retry-with-error');
  assert.equal(await page.locator('#time path.probe').count(), 2);

  const look = () => page.locator('body').screenshot();
  const light = await look();
  await page.emulateMedia({ colorScheme: 'dark' });
  assert.notDeepEqual(await look(), light);
});
