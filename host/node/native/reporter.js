// Reports a run of `node --test` in the shape of Jest's JSON.
'use strict';

/** @param {AsyncIterable<import('node:test/reporters').TestEvent>} events */
module.exports = async function* report(events) {
  /** @type {string[]} */
  const titles = [];
  const assertionResults = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    // At the top there are only groups, and files that could not be loaded.
    if (
      (type === 'test:pass' || type === 'test:fail') &&
      data.nesting > 0 &&
      data.details.type !== 'suite'
    ) {
      const ancestorTitles = titles.slice(0, data.nesting);
      assertionResults.push({
        ancestorTitles,
        title: data.name,
        status: type === 'test:pass' ? 'passed' : 'failed',
      });
    }
  }
  yield JSON.stringify({ testResults: [{ assertionResults }] });
};
