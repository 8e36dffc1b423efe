// Says which source file and which place in it each counter stands for.
'use strict';

const { createCoverageMap } = require('istanbul-lib-coverage');
const { createSourceMapStore } = require('istanbul-lib-source-maps');

/** @param {import('istanbul-lib-coverage').Range} range */
function flatten({ start, end }) {
  // Through a source map, a column may be without end, or below zero.
  const all = [start.line, start.column, end.line, end.column];
  return all.map((one) => (Number.isFinite(one) ? Math.max(one, 0) : 0));
}

/**
 * @param {any} counters Istanbul's record of the file that runs.
 * @param {object | null} sourceMap
 */
async function describeCounters(counters, sourceMap) {
  // Istanbul adds up the counters that map to one place. Given names for counts, it joins those.
  let next = 0;
  const name = () => `${next++},`;
  for (const key of Object.keys(counters.s)) counters.s[key] = name();
  for (const key of Object.keys(counters.f)) counters.f[key] = name();
  for (const key of Object.keys(counters.b)) counters.b[key] = counters.b[key].map(name);

  let files = [counters];
  if (sourceMap) {
    const store = createSourceMapStore();
    store.registerMap(counters.path, /** @type {any} */ (sourceMap));
    const mapped = await store.transformCoverage(createCoverageMap({ [counters.path]: counters }));
    files = mapped.files().map((file) => mapped.fileCoverageFor(file));
  }
  return files.map(({ path, statementMap, fnMap, branchMap, s, f, b }) => ({
    path,
    shape: {
      statements: Object.values(statementMap).map(flatten),
      functions: Object.values(fnMap).map(({ decl }) => flatten(decl)),
      branches: Object.values(branchMap).map(({ loc, locations }) =>
        // An `if` with no `else` has an arm with no place.
        locations.map((/** @type {any} */ arm) => flatten(arm.start.line ? arm : loc)),
      ),
    },
    counters: [s, f, b]
      .flatMap(Object.values)
      .flat()
      .map((names) => names.split(',').slice(0, -1).map(Number)),
  }));
}

module.exports = { describeCounters };
