// Reads what the Action has left of a review that is full of hostile text, and has it comment.
'use strict';

const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const { json } = require('node:stream/consumers');
const { promisify } = require('node:util');
const MarkdownIt = require('markdown-it');
const { visit } = require('./browser.js');
const { assertNothingEmpty, steps, withResults } = require('./report.js');
const { conforms, conformsToOurs } = require('./schemas.js');

const MARKUP = '</script><img src=x onerror=alert(1)>]]>&';
const reports = fs.readFileSync('../output', 'utf8').match(/^reports=(.*)/m)[1];
const read = (file) => fs.readFileSync(`${reports}/${file}`, 'utf8');

const summary = fs.readFileSync('../summary', 'utf8');
const rendered = new MarkdownIt({ html: true, linkify: true }).render(summary);
assert.match(rendered, /clamp\([^]*&lt;\/script&gt;&lt;img/);
assert.doesNotMatch(rendered, /<img|<\/script|<a /);

conformsToOurs(JSON.parse(read('json-report/report.json')));
const sarif = conforms(
  JSON.parse(read('sarif/findings.sarif')),
  require('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'),
);
assert.equal(sarif.runs[0].results[0].locations[0].physicalLocation.region.startLine, 13);

async function look(page) {
  await page.locator('#differences td', { hasText: MARKUP }).first().waitFor();
  await page.locator('#survivors pre', { hasText: 'clamp(' }).first().waitFor();
  assert.equal(await page.locator('body img, body script, #failing').count(), 0);
  assert.equal(await page.locator('h2').first().textContent(), 'What to do next');
  const [differences, mutants, ...others] = await steps(page);
  assert.match(differences, /^Check that you meant \d+ differences? in behaviour/);
  assert.match(mutants, /^Add tests that catch \d+ mutants?/);
  assert.deepEqual(
    others.filter((step) => !step.includes('may not matter')),
    [],
  );
  await assertNothingEmpty(page);

  await withResults(page, ({ review }) =>
    Object.assign(review, {
      since: "it's $main",
      failing: [{ file: '', line: null, title: '', message: MARKUP }],
      lines: { covered: 0, total: 1 },
      uncovered: [{ path: 'index.js', firstLine: 13, lastLine: 13, call: 'clamp(1)' }],
      failedOn: ['survivors'],
    }),
  );
  assert.equal((await steps(page))[0], 'Fix 1 failing test.');
  assert.ok((await steps(page)).includes('Test 1 changed line that no test runs.'));
  await page.locator('#uncovered td', { hasText: MARKUP }).waitFor();
  await page.locator('#next .urgent', { hasText: '--fail-on survivors' }).waitFor();
  assert.equal(
    await page.locator('#next .command').textContent(),
    String.raw`testwright generate --since 'it'\''s $main' --model none`,
  );
  assert.equal(await page.locator('body img, body script').count(), 0);
  await assertNothingEmpty(page);

  await withResults(page, ({ review }) =>
    Object.assign(review, { differences: [], minorDifferences: [], survivors: [] }),
  );
  assert.match(await page.locator('.lead').textContent(), /No difference in behaviour was found/);
  assert.deepEqual(await page.locator('h2').allTextContents(), ['Coverage by file']);
}

/** A stranger has copied the mark into a comment of their own. */
async function commentTwice() {
  const [comments, writes] = [[], []];
  const server = http.createServer(async (request, response) => {
    if (request.method !== 'GET') {
      const { body } = await json(request);
      writes.push(`${request.method} ${request.url}`);
      assert.ok(body.endsWith(summary));
      comments.push(
        { id: 1, body, user: { type: 'User' } },
        { id: 2, body, user: { type: 'Bot' } },
      );
    }
    response.end(JSON.stringify(request.url === '/user' ? {} : comments));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const env = {
    GITHUB_API_URL: `http://127.0.0.1:${server.address().port}`,
    GITHUB_REPOSITORY: 'o/r',
    PULL_REQUEST: '7',
    REPORTS: reports,
  };
  const script = require.resolve('../../release/comment.js');
  for (let turn = 0; turn < 2; turn++)
    await promisify(execFile)(process.execPath, [script], { env });
  server.close();
  assert.deepEqual(writes, [
    'POST /repos/o/r/issues/7/comments',
    'PATCH /repos/o/r/issues/comments/2',
  ]);
}

commentTwice().then(() => visit(look, `${reports}/html-report/index.html`));
