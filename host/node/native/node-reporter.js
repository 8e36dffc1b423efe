// Reports a run of `node --test` in the shape of Jest's JSON.
'use strict';

/** @param {AsyncIterable<import('node:test/reporters').TestEvent>} events */
module.exports = async function* report(events) {
  /** @type {string[]} */
  const titles = [];
  const testResults = [];
  /** @type {Map<string, string>} By file, what it wrote to its standard error. */
  const said = new Map();
  for await (const { type, data } of events) {
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type === 'test:stderr') said.set(data.file, (said.get(data.file) ?? '') + data.message);
    if ((type !== 'test:pass' && type !== 'test:fail') || data.details.type === 'suite') continue;
    const { file: name = '', nesting, skip, todo } = data;
    const failure = type === 'test:fail' ? String(Object(data.details).error?.message) : null;
    const status = skip || todo ? 'pending' : failure === null ? 'passed' : 'failed';
    const result = { ancestorTitles: titles.slice(0, nesting), title: data.name, status };
    // A file stands as a test of its own where it has no other, or cannot be loaded.
    if (nesting === 0 && name.endsWith(data.name)) {
      const message = said.get(data.name) ?? said.get(name) ?? failure;
      testResults.push({ name, status, message, assertionResults: [] });
    } else {
      testResults.push({
        name,
        assertionResults: [{ ...result, failureMessages: [failure ?? ''] }],
      });
    }
  }
  yield JSON.stringify({ testResults });
};
