// Holds the counters of instrumented files, numbered as the host's goals.
'use strict';

const { ask } = require('../channel.js');

/** @type {Map<string, {first: number, all: Uint32Array, views: object}>} */
const files = new Map();

/** @type {Map<string, number>} The lists of hits that the host has been sent, with their numbers. */
const sent = new Map();

/**
 * Called by the preamble of an instrumented file.
 * @param {string} file
 * @param {number} statements
 * @param {number} functions
 * @param {number[]} arms How many each branch has.
 */
function counters(file, statements, functions, arms) {
  if (!files.has(file)) {
    const all = new Uint32Array(arms.reduce((sum, count) => sum + count, statements + functions));
    let next = 0;
    const view = (/** @type {number} */ length) => all.subarray(next, (next += length));
    const views = { s: view(statements), f: view(functions), b: arms.map(view) };
    files.set(file, {
      first: ask({ goals: { file, plain: statements + functions, arms } }),
      all,
      views,
    });
  }
  return files.get(file)?.views;
}

/** What has run since the last call: each goal times four, plus a class for how often. */
function take() {
  const hits = [];
  for (const { first, all } of files.values()) {
    for (let place = 0; place < all.length; place++) {
      const count = all[place];
      if (count === 0) continue;
      hits.push((first + place) * 4 + (count > 3 ? 2 : count > 1 ? 1 : 0));
      all[place] = 0;
    }
  }
  return hits;
}

/** @param {number} times The goals that have run at least so often since `take`. */
function busy(times) {
  return [...files.values()].flatMap(({ first, all }) =>
    [...all.keys()].filter((place) => all[place] >= times).map((place) => first + place),
  );
}

/**
 * Most runs take a path that an earlier one took, and are then told by its number alone.
 * @param {number[]} hits
 */
function abbreviate(hits) {
  const key = hits.join();
  const known = sent.get(key);
  if (known === undefined) sent.set(key, sent.size);
  return known ?? hits;
}

module.exports = { counters, take, busy, abbreviate };
