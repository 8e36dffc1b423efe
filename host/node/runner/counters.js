// Holds the counters that instrumented files raise.
'use strict';

/** @typedef {{file: string, counts: Float64Array, raised: number[], isDue: boolean}} Counters */

/** @type {Map<string, (place: number) => void>} */
const files = new Map();

/** @type {Counters[]} Those with news, so that a case costs only as much as it runs. */
let due = [];

/** How many statements and functions have run. */
let total = 0;
let loadingDepth = 0;
let raisedByLoading = 0;

/**
 * Called by the preamble of an instrumented file, which gets a function that raises a counter.
 * @param {string} file
 * @param {number} plain How many statements and functions it has.
 * @param {number[]} arms How many each branch has.
 */
function of(file, plain, arms) {
  if (!files.has(file)) {
    const counts = new Float64Array(arms.reduce((sum, count) => sum + count, plain));
    /** @type {Counters} */
    const own = { file, counts, raised: [], isDue: true };
    due.push(own);
    // It calls no method, since a test may have replaced any.
    files.set(file, (place) => {
      if (place < plain) total++;
      if (counts[place]++ > 0) return;
      own.raised[own.raised.length] = place;
      if (!own.isDue) due[due.length] = own;
      own.isDue = true;
    });
  }
  return files.get(file);
}

/** A number that grows whenever the package's code runs, other than to load. */
function calls() {
  return total - raisedByLoading;
}

/** Puts all that has run so far down to loading. An ES module's imports run before its body. */
function loaded() {
  raisedByLoading = total;
}

/** @param {() => unknown} load */
function whileLoading(load) {
  const before = loadingDepth++ === 0 ? total : 0;
  try {
    return load();
  } finally {
    if (--loadingDepth === 0) raisedByLoading += total - before;
  }
}

/**
 * What has been counted since the last call.
 * @returns {[string, number[]][]} For each file, pairs of a counter's place and its rise.
 */
function take() {
  const taken = due;
  due = [];
  return taken.map((own) => {
    const rises = own.raised.flatMap((place) => [place, own.counts[place]]);
    for (const place of own.raised) own.counts[place] = 0;
    Object.assign(own, { raised: [], isDue: false });
    return [own.file, rises];
  });
}

module.exports = { of, calls, loaded, whileLoading, take, isLoading: () => loadingDepth > 0 };
