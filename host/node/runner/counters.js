// Holds the counters that instrumented files raise.
'use strict';

/** @type {Map<string, {s: number[], f: number[], b: number[][], taken: number[]}>} */
const files = new Map();

let loadingDepth = 0;
let raisedByLoading = 0;

/**
 * Called by the preamble of an instrumented file.
 * @param {string} file
 * @param {number} statements
 * @param {number} functions
 * @param {number[]} arms How many each branch has.
 */
function of(file, statements, functions, arms) {
  /** @param {number} length */
  const zeros = (length) => new Array(length).fill(0);
  if (!files.has(file)) {
    files.set(file, { s: zeros(statements), f: zeros(functions), b: arms.map(zeros), taken: [] });
  }
  return files.get(file);
}

function total() {
  let sum = 0;
  for (const { s, f } of files.values()) {
    for (let i = 0; i < s.length; i++) sum += s[i];
    for (let i = 0; i < f.length; i++) sum += f[i];
  }
  return sum;
}

/** A number that grows whenever the package's code runs, other than to load. */
function calls() {
  return total() - raisedByLoading;
}

/** Puts all that has run so far down to loading. An ES module's imports run before its body. */
function loaded() {
  raisedByLoading = total();
}

/** @param {() => unknown} load */
function whileLoading(load) {
  const before = loadingDepth++ === 0 ? total() : 0;
  try {
    return load();
  } finally {
    if (--loadingDepth === 0) raisedByLoading += total() - before;
  }
}

/**
 * What has been counted since the last call.
 * @returns {[string, number[]][]} For each file, pairs of a counter's place and its rise.
 */
function take() {
  /** @type {[string, number[]][]} */
  const result = [];
  for (const [file, counters] of files) {
    const now = counters.s.concat(counters.f, counters.b.flat());
    const rises = [];
    for (let i = 0; i < now.length; i++) {
      const rise = now[i] - (counters.taken[i] ?? 0);
      if (rise > 0) rises.push(i, rise);
    }
    if (rises.length > 0 || counters.taken.length === 0) result.push([file, rises]);
    counters.taken = now;
  }
  return result;
}

module.exports = { of, calls, loaded, whileLoading, take, isLoading: () => loadingDepth > 0 };
