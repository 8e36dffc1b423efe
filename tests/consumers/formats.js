// Reads the reports in the working folder's package with schemas and real parsers.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { createCoverageMap } = require('istanbul-lib-coverage');
const lcov = require('lcov-parse');
const MarkdownIt = require('markdown-it');
const { conforms, conformsToOurs } = require('./schemas.js');

const read = (file) => fs.readFileSync(`.testwright/reports/${file}`, 'utf8');
const results = JSON.parse(read('json-report/report.json'));
const { summary } = results;
const counts = results.coverage['index.js'];

conformsToOurs(results);
assert.ok(summary.findings.length > 0 && summary.mutation.survived > 0);

const stryker = conforms(
  JSON.parse(read('stryker/mutation.json')),
  require('mutation-testing-report-schema/mutation-testing-report-schema.json'),
);
const { source, mutants } = stryker.files['index.js'];
assert.ok(source.includes(process.env.HOSTILE));
assert.equal(mutants.filter(({ status }) => status === 'Killed').length, summary.mutation.killed);
const { start, end } = mutants.find(({ replacement }) => replacement === 'n >= 9').location;
assert.equal(source.split('\n')[start.line - 1].slice(start.column - 1, end.column - 1), 'n > 9');

const sarif = conforms(
  JSON.parse(read('sarif/findings.sarif')),
  require('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'),
);
assert.equal(sarif.runs[0].results[0].locations[0].physicalLocation.region.startLine, 8);

const istanbul = createCoverageMap(
  JSON.parse(read('istanbul/coverage-final.json')),
).getCoverageSummary();
assert.deepEqual(
  { statements: istanbul.statements.pct, branches: istanbul.branches.pct },
  summary.coverage,
);

lcov.source(read('lcov/lcov.info'), (error, [file]) => {
  assert.ifError(error);
  assert.deepEqual(
    [file.lines.hit, file.branches.hit, file.functions.details.length],
    [istanbul.lines.covered, counts.branches.covered, counts.functions.total],
  );
});

const page = new MarkdownIt({ html: true, linkify: true }).render(
  read('markdown-summary/summary.md'),
);
assert.match(page, /&lt;\/script&gt;&lt;img/);
assert.doesNotMatch(page, /<img|<\/script|<a /);
assert.ok(!page.includes('\x1b'));

// It has every key that TestPilot's own output has, with a value of the same type.
function resembles(value, sample, at) {
  assert.equal(typeof value, typeof sample, at);
  if (Array.isArray(sample)) {
    if (sample.length > 0 && value.length > 0) resembles(value[0], sample[0], at);
  } else if (typeof sample === 'object') {
    for (const key of Object.keys(sample).filter(
      (key) => key !== 'branchesTrue' && !key.startsWith('/'),
    )) {
      resembles(value[key], sample[key], `${at}.${key}`);
    }
  }
}
for (const file of ['report.json', 'prompts.json', 'api.json']) {
  resembles(JSON.parse(read(`testpilot/${file}`)), require(`../fixtures/testpilot/${file}`), file);
}
const report = JSON.parse(read('testpilot/report.json'));
const passed = report.tests.find(({ status }) => status === 'PASSED');
const raw = JSON.parse(
  read(`testpilot/coverageData/${passed.testName.slice(0, -3)}/coverage.json`),
);
assert.equal(
  createCoverageMap(raw).getCoverageSummary().statements.covered,
  passed.coveredStatements.length,
);
assert.equal(report.coverage.total.statements.pct, summary.coverage.statements);
