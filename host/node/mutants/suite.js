// Loads a suite, as often as is wanted, and measures how it runs with no mutant.
'use strict';

const path = require('node:path');
const { send, clip } = require('../channel.js');
const { fuel, refill } = require('../fuel.js');
const loader = require('../loader.js');
const { createRoot, casesOf, mochaModule, runCase } = require('./cases.js');
const { whileLoading } = require('./loop.js');
const { NONE, mutants, take } = require('./switch.js');

const { now } = Date;

/** @typedef {{ticks: number, milliseconds: number}} Cost */

/**
 * @typedef {object} Usual What the suite does with no mutant.
 * @property {number} failures How many files do not load.
 * @property {Cost} loading
 * @property {(Cost & {repeats: boolean})[]} cases Each with whether it passes a second time.
 * @property {number} warmUp The ticks of the work that is done only once, by whichever case is first.
 * @property {number[]} lasting The mutants in code whose results the package may keep.
 */

class Suite {
  /** @type {{test: any, file: number}[]} */
  cases = [];
  lives = 0;
  /** @type {number | null} The mutant that was on while it loaded. */
  loadedWith = null;
  marks = { mocha: /** @type {unknown} */ (null) };

  /**
   * @param {import('../hooks.js').Setup} setup
   * @param {string[]} files
   */
  constructor(setup, files) {
    this.setup = setup;
    this.files = files;
    const importModule = (/** @type {string} */ url) => import(url);
    this.loadTest = loader.install(setup, { folder: path.dirname(__dirname), importModule });
    Object.defineProperty(globalThis, '__testwright', { value: this.marks });
  }

  /**
   * @param {number} mutant
   * @param {number} limit
   * @returns {Promise<number>} How many files did not load.
   */
  async load(mutant, limit) {
    let failures = 0;
    await whileLoading(async () => {
      const root = createRoot();
      this.marks.mocha = mochaModule(() => ({}));
      loader.forget(this.setup);
      [mutants.active, this.loadedWith, this.cases] = [mutant, mutant, []];
      refill(limit);
      this.lives++;
      for (const [file, name] of this.files.entries()) {
        await (async () => this.loadTest(name, this.lives))().catch(() => failures++);
        const added = { tests: root.tests.splice(0), suites: root.suites.splice(0) };
        for (const test of casesOf(added)) this.cases.push({ test, file });
      }
    });
    return failures;
  }

  /** @param {number} number */
  async observe(number) {
    send({ begin: [number, 0] });
    refill(Infinity);
    const [test, began] = [this.cases[number]?.test, now()];
    const passes = Boolean(test) && !test.isPending() && (await runCase(test)) === 'passed';
    return { passes, contact: take(), ticks: fuel.used, milliseconds: now() - began };
  }

  /** Runs every case twice, since the second run shows what the package or the case keeps. */
  async measure() {
    const began = now();
    const failures = await this.load(NONE, Infinity);
    const [loading, cost] = [take(), { ticks: fuel.used, milliseconds: now() - began }];
    /** @type {Usual} */
    const usual = { failures, loading: cost, cases: [], warmUp: 0, lasting: [] };
    const firsts = [];
    const cases = [];
    for (const [number, { test, file }] of this.cases.entries()) {
      let first = await this.observe(number);
      if (!first.passes && !test.isPending() && number > 0) {
        // It may have needed a timer that was cancelled after an earlier case.
        await this.load(NONE, Infinity);
        take();
        first = await this.observe(number);
      }
      const group = clip(test.titlePath()[0], 20);
      if (first.passes) cases.push({ number, file, group, contact: first.contact });
      firsts.push(first);
    }
    const lasting = new Set(loading.infected);
    for (const [number, first] of firsts.entries()) {
      const { ticks, milliseconds, contact } = first;
      const second = first.passes ? await this.observe(number) : first;
      usual.cases.push({ ticks, milliseconds, repeats: second.passes });
      usual.warmUp += Math.max(0, ticks - second.ticks);
      if (second.ticks !== ticks || second.contact.reached.length !== contact.reached.length)
        for (const mutant of contact.infected) lasting.add(mutant);
    }
    return { loading, cases, usual: { ...usual, lasting: [...lasting] } };
  }
}

module.exports = { Suite };
