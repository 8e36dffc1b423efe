// Goes from the page of a comparison down to one prompt.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { visit } = require('./browser.js');

visit(
  async (page) => {
    await page.getByRole('cell', { name: './<b>lazy.toml' }).first().waitFor();
    assert.ok((await page.locator('svg').count()) > 0);
    await page.locator('summary').first().click();
    await page.getByRole('link', { name: 'prompts' }).first().click();
    for (const title of ['lib.f1', 'Prompt', 'What was sent']) {
      await page.locator('#functions summary', { hasText: title }).first().click();
    }
    await page.locator('#functions pre', { hasText: 'f1()' }).first().waitFor();
  },
  `.testwright/eval/${fs.readdirSync('.testwright/eval')[0]}/index.html`,
);
