// Mocha's own suites, runner and interface, without its command line and reporters.
'use strict';

const Context = require('mocha/lib/context.js');
const bdd = require('mocha/lib/interfaces/bdd.js');
const Runner = require('mocha/lib/runner.js');
const Suite = require('mocha/lib/suite.js');
const { inContext } = require('./context.js');
const { tablesOf } = require('./tables.js');

// Its own draws random numbers, which would make every test look as if it did.
let ids = 0;
require('mocha/lib/utils.js').uniqueID = () => String(ids++);

const NAMES = ['describe', 'it', 'before', 'after', 'beforeEach', 'afterEach', 'xit', 'xdescribe'];

/** Defines mocha's globals, and gives the suite that they add to. */
function createRoot() {
  const root = new Suite('', new Context(), true);
  bdd(root);
  root.emit('pre-require', globalThis, '', { options: {} });
  // For a test that is written for Jest, Vitest or `node:test`.
  const { describe, it, before, after } = /** @type {any} */ (globalThis);
  for (const define of [describe, describe.skip, it, it.skip])
    Object.assign(define, tablesOf(define), { concurrent: define, sequential: define });
  Object.assign(globalThis, { test: it, beforeAll: before, afterAll: after });
  return root;
}

/** @param {Function} body Of a case or a hook that takes a context, which mocha does not give. */
function withContext(body) {
  /** @this {any} */
  return function () {
    const runnable = this.currentTest ?? this.test;
    return inContext(body, (work) => endWith(runnable.parent, work));
  };
}

/** @type {WeakMap<object, Function[]>} By suite, what is to be done after its running case. */
const endings = new WeakMap();

/** @type {(suite: any, work: Function) => void} */
function endWith(suite, work) {
  const due = endings.get(suite) ?? [];
  due.push(work);
  if (endings.has(suite)) return;
  endings.set(suite, due);
  suite.afterEach(async () => {
    for (const one of due.splice(0).reverse()) await one();
  });
}

/**
 * What `require('mocha')` gives: the running interface, and the rest of mocha on demand.
 * @param {() => any} loadWhole
 * @param {boolean} [givesContext] Whether the running interface does so itself.
 */
function mochaModule(loadWhole, givesContext) {
  const running = Object.fromEntries(NAMES.map((name) => [name, Reflect.get(globalThis, name)]));
  // The other names are for a suite that is written for another runner, while it is measured.
  const { describe, it, before, after } = running;
  Object.assign(running, { suite: describe, test: it, beforeAll: before, afterAll: after });
  running.withContext = givesContext ? (/** @type {Function} */ body) => body : withContext;
  return new Proxy(running, {
    get(_, name) {
      if (name === 'mock') return require('node:test').mock;
      if (name in running) return Reflect.get(running, name);
      return Reflect.get(name in globalThis ? globalThis : loadWhole(), name);
    },
  });
}

/**
 * The cases under a suite, in the order in which mocha runs them.
 * @param {any} suite
 * @returns {any[]}
 */
function casesOf(suite) {
  return [...suite.tests, ...suite.suites.flatMap(casesOf)];
}

/**
 * @param {any} suite
 * @param {(tests: any[], suites: any[]) => [any[], any[]]} change Called for every suite.
 */
function rearrange(suite, change) {
  [suite.tests, suite.suites] = change(suite.tests, suite.suites);
  for (const inner of suite.suites) rearrange(inner, change);
}

/**
 * @template T
 * @param {T[]} items
 * @param {number} seed 1 reverses, which swaps every pair. Others shuffle.
 */
function reorder(items, seed) {
  const rank = (/** @type {number} */ place) =>
    seed === 1 ? -place : Math.sin(seed * (place + 1) * 1e3);
  const ranked = items.map((item, place) => ({ item, rank: rank(place) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

module.exports = { Runner, createRoot, mochaModule, casesOf, rearrange, reorder };
