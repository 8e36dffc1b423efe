// Reports a run of any version of mocha in the shape of Jest's JSON.
'use strict';

const { writeFileSync } = require('node:fs');

const output = String(process.env.TESTWRIGHT_REPORT);

/** @param {import('node:events').EventEmitter} runner */
module.exports = function Reporter(runner) {
  /** @type {object[]} */
  const testResults = [];
  for (const [event, status] of Object.entries({
    pass: 'passed',
    fail: 'failed',
    pending: 'pending',
  })) {
    runner.on(event, (test, error) => {
      const result = {
        ancestorTitles: [],
        title: test.fullTitle(),
        status,
        failureMessages: [String(error ?? '')],
      };
      testResults.push({ name: test.file ?? test.parent?.file ?? '', assertionResults: [result] });
    });
  }
  runner.on('end', () => writeFileSync(output, JSON.stringify({ testResults })));
};
