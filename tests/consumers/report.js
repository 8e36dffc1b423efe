// What the tests of the HTML report share, for a run and for a review.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { fileURLToPath } = require('node:url');

/** The first sentence of each thing to do next. */
const steps = (page) => page.locator('#next li > strong').allTextContents();

/** Loads the report again, with its results as `change` leaves them. The file stays as it is. */
async function withResults(page, change) {
  const html = fs.readFileSync(fileURLToPath(page.url()), 'utf8');
  const body = html.replace(/(?<=id="data">)[^<]*/, (json) => {
    const data = JSON.parse(json);
    change(data[0]);
    return JSON.stringify(data).replaceAll('<', '\\u003c');
  });
  await page.route(page.url(), (route) => route.fulfill({ body, contentType: 'text/html' }), {
    times: 1,
  });
  await page.reload();
}

/** No section is empty, no link leads nowhere, and no row or column holds only zeros. */
async function assertNothingEmpty(page) {
  for (const section of await page.locator('section').all()) {
    const title = await section.locator('h2').textContent();
    assert.notEqual((await section.textContent()).trim(), title);
  }
  for (const link of await page.locator('a').all()) {
    const target = await link.getAttribute('href');
    assert.equal(await page.locator(target).count(), 1, target);
  }
  const rows = await page
    .locator('.figures tbody tr')
    .evaluateAll((all) =>
      all.map((row) => [...row.cells].slice(1).map((cell) => cell.textContent)),
    );
  const columns = (rows[0] ?? []).map((_, place) => rows.map((row) => row[place]));
  for (const cells of [...rows, ...columns]) assert.ok(cells.some((cell) => cell !== '0'));
  assert.doesNotMatch(await page.locator('body').innerText(), /\b0 of 0\b/);
}

module.exports = { assertNothingEmpty, steps, withResults };
