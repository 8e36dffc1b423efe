// Holds the counters of instrumented files, numbered as the host's goals.
'use strict';

const { types } = require('node:util');
const { ask } = require('../channel.js');
const { recorder } = require('../recorder.js');

/** Of one function, in one run. */
const MOST_RECORDED = 8;

/** @type {import('../recorder.js').Call[][]} */
const recorded = [];
const { literal, record, keep } = recorder(types, (calls) => recorded.push(calls));
let isRecording = false;

/** @type {Map<string, (place: number, receiver?: unknown, given?: unknown[]) => unknown>} */
const files = new Map();

/** By goal. */
let counts = new Float64Array(0);

/** The first `size` are the goals with a count, so that a run costs only as much as it reaches. */
let raised = new Uint32Array(0);
let size = 0;

let latest = -1;

/** @type {Map<number, number>} By its hash, the number of each list of hits that the host has. */
const sent = new Map();

/** @param {number} goals */
function makeRoom(goals) {
  if (goals <= counts.length) return;
  const before = { counts, raised };
  [counts, raised] = [new Float64Array(2 * goals), new Uint32Array(2 * goals)];
  counts.set(before.counts);
  raised.set(before.raised);
}

/**
 * Called by the preamble of an instrumented file, which gets a function that raises a counter.
 * @param {string} file
 * @param {number} plain How many statements and functions it has.
 * @param {number[]} arms How many each branch has.
 */
function counters(file, plain, arms) {
  if (!files.has(file)) {
    const first = ask({ goals: { file, plain, arms } });
    makeRoom(arms.reduce((sum, count) => sum + count, first + plain));
    files.set(file, (place, receiver, given) => {
      if (given) return (record(file, place, receiver, given), keep());
      if (counts[(latest = first + place)]++ === 0) raised[size++] = latest;
      return isRecording && counts[first + place] <= MOST_RECORDED;
    });
  }
  return files.get(file);
}

/** What has run since the last call: each goal times four, plus a class for how often. */
function take() {
  const hits = [];
  for (let place = 0; place < size; place++) {
    const goal = raised[place];
    hits.push(goal * 4 + (counts[goal] > 3 ? 2 : counts[goal] > 1 ? 1 : 0));
    counts[goal] = 0;
  }
  size = 0;
  return hits;
}

/** @returns {() => typeof recorded} Stops, and gives the calls that the package's functions got. */
function startRecording() {
  isRecording = true;
  return () => ((isRecording = false), recorded.splice(0));
}

function drop() {
  while (size > 0) counts[raised[--size]] = 0;
}

/**
 * For work of our own, which counts for no goal.
 * @template T
 * @param {() => T} work
 */
function aside(work) {
  const before = Array.from(raised.subarray(0, size), (goal) => [goal, counts[goal]]);
  const result = work();
  drop();
  for (const [goal, count] of before) counts[(raised[size++] = goal)] = count;
  return result;
}

/** @param {number} times The goals that have run at least so often since `take`. */
function busy(times) {
  return raised
    .subarray(0, size)
    .filter((goal) => counts[goal] >= times)
    .sort();
}

/**
 * Most runs take a path that an earlier one took, and are then told by its number alone.
 * @param {number[]} hits
 */
function abbreviate(hits) {
  let [low, high] = [0, 0];
  for (const hit of hits) {
    low = Math.imul(low ^ hit, 0x01000193) + 1;
    high = Math.imul(high + hit, 0x5bd1e995) ^ (high >>> 15);
  }
  const key = (low >>> 0) * 2 ** 20 + (high >>> 12);
  const known = sent.get(key);
  if (known === undefined) sent.set(key, sent.size);
  return known ?? hits;
}

/** Gives the goal that ran last, or -1 if none has since this was last asked. */
function last() {
  const goal = latest;
  latest = -1;
  return goal;
}

module.exports = { counters, last, take, drop, aside, busy, abbreviate, startRecording, literal };
