// Opens a page in Chromium: by default, the HTML report of the working folder's package.
'use strict';

const assert = require('node:assert/strict');
const { execSync } = require('node:child_process');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');

/** Fails if the page throws, shows a dialog or asks for anything. */
async function visit(check, file = '.testwright/reports/html-report/index.html') {
  const executablePath = execSync('command -v chromium', { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath });
  try {
    const [page, events] = [await browser.newPage({ offline: true }), []];
    const { href } = pathToFileURL(file);
    for (const event of ['pageerror', 'dialog', 'console'])
      page.on(event, (what) => events.push(String(what)));
    page.on('request', (request) => request.isNavigationRequest() || events.push(request.url()));
    await page.goto(href);
    await check(page);
    assert.deepEqual(events, []);
  } finally {
    await browser.close();
  }
}

module.exports = { visit };
