// Goes through the report of a run that is full of hostile text.
'use strict';

const assert = require('node:assert/strict');
const { visit } = require('./browser.js');
const { assertNothingEmpty, steps, withResults } = require('./report.js');

const MARKUP = '</script><img src=x onerror=alert(1)>]]>&';

async function explore(page) {
  const has = async (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
  assert.equal(await page.locator('h2').first().textContent(), 'What to do next');
  assert.match(await page.locator('.lead').textContent(), /wrote \d+ tests, in test\/generated\//);
  const [run, bugs] = await steps(page);
  assert.match(run, /^Run the tests/);
  assert.equal(bugs, 'Look at 1 suspected bug.');
  await has('#next .command', 'npx mocha --recursive test/generated');
  await has('#findings', 'tag:docs');
  await has('#survivors ins', 'n >= 9');
  await assertNothingEmpty(page);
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
}

/** With no model, and nothing wrong. */
async function leavesOutWhatIsEmpty(page) {
  await withResults(page, (results) => {
    const { summary } = results;
    const idle = { proposed: 0, sent: 0, inputTokens: 0, outputTokens: 0, kept: 0 };
    for (const plugin of summary.plugins)
      Object.assign(plugin, idle, { soleStatements: 0, soleBranches: 0 });
    Object.assign(summary.model, idle, { name: 'none', requests: 0, cached: 0, cost: null });
    Object.assign(summary, { findings: [], disagreements: [], untested: [], mutation: null });
    Object.assign(summary, { stopped: null, unchecked: [], failingBefore: [] });
    Object.assign(results, { prompts: [], mutants: [], timeline: { model: [], probe: [] } });
    for (const one of results.functions) one.untested = null;
  });
  const ids = await page.locator('section').evaluateAll((all) => all.map(({ id }) => id));
  assert.deepEqual(ids, ['next', 'source', 'functions']);
  assert.equal((await steps(page)).length, 1);
  assert.doesNotMatch(await page.locator('main').innerText(), /Model|Mutation|untested|\b0 /);
  await assertNothingEmpty(page);
}

/** With everything wrong, and markup in every text. */
async function putsWhatIsUrgentFirst(page) {
  await withResults(page, ({ summary, functions }) => {
    const [check, test] = [
      { check: MARKUP, reason: MARKUP },
      { file: MARKUP, title: MARKUP, message: MARKUP },
    ];
    const long = 'a + '.repeat(50);
    for (const one of functions) one.untested = MARKUP;
    Object.assign(summary, {
      files: Array(4).fill(MARKUP),
      command: MARKUP,
      regressions: [false, true].map((removed) => ({ ...test, removed })),
      unmetGates: [{ name: 'min-coverage', wanted: 99, got: 90 }],
      untested: functions.map(({ path }) => ({ path, reason: MARKUP })),
      stopped: 'time-limit',
      unchecked: [check],
      failingBefore: [check],
    });
    summary.plugins[0].stopped = MARKUP;
    const mutant = { path: MARKUP, range: [1], original: `${long}1`, replacement: `${long}2` };
    summary.mutation.survivors = Array(12).fill(mutant);
  });
  assert.deepEqual(await steps(page), [
    'Look at 1 generated test that used to pass and now fails.',
    'Raise the coverage to 99%.',
    'Run the tests, and read them before you commit.',
    'Look at 1 suspected bug.',
    'See why 3 functions got no test.',
    'Run Testwright again to go on.',
    'See why 1 check could not be completed.',
    'Check 1 command of yours that failed in the sandbox.',
    'See why 1 plugin stopped.',
    'Go through 12 mutants that no test catches.',
  ]);
  // Functions that have the same reason share it.
  assert.deepEqual(await page.locator('#untested p').allTextContents(), [`Why: ${MARKUP}`]);
  await page.getByRole('button', { name: 'Show more (2 left)' }).click();
  assert.match(await page.locator(':focus').textContent(), /a \+ 1 → ….*a \+ 2$/);
  assert.equal(await page.locator('body img, body script').count(), 0);
  await assertNothingEmpty(page);
}

visit(async (page) => {
  await explore(page);
  await leavesOutWhatIsEmpty(page);
  await putsWhatIsUrgentFirst(page);
});
