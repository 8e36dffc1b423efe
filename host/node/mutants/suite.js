// Loads a suite, a group of files at a time, and measures how it runs with no mutant.
'use strict';

const { send, clip } = require('../channel.js');
const { fuel, refill } = require('../fuel.js');
const { install } = require('../loader.js');
const { createRoot, casesOf, mochaModule, runCase } = require('./cases.js');
const { speak } = require('./dialect.js');
const { whileLoading } = require('./loop.js');
const { snapshots, beginCase, MATCHERS } = require('./snapshots.js');
const { NONE, mutants, take } = require('./switch.js');

const { now } = Date;
const [scratch, variables] = [process.cwd(), { ...process.env }];

/** @typedef {{ticks: number, milliseconds: number}} Cost */

/**
 * @typedef {object} Group Files that share one copy of the package.
 * @property {[number, string][]} files Each with the host's number for it.
 * @property {string} runner The one that they were written for.
 * @property {string | null} environment If a comment in the file names one.
 * @property {boolean} isAtHome Whether they run in the package's folder.
 */

/**
 * @typedef {Group & Cost & {first: number, failures: number, infected: number[]}} Measured With the
 *   number of its first case, how many of its files do not load, and what loading may change.
 */

/**
 * @typedef {object} Usual What the suite does with no mutant.
 * @property {Measured[]} groups
 * @property {(Cost & {group: number, repeats: boolean})[]} cases Each with whether it passes a second time.
 * @property {number} warmUp The ticks of the work that is done only once, by whichever case is first.
 * @property {number[]} lasting The mutants in code whose results the package may keep.
 * @property {number[]} once Those of a case that does more the first time that it runs. A cache may hide them.
 * @property {typeof snapshots} snapshots
 */

class Suite {
  /** @type {Record<number, {test: any, file: number}>} Of the group that is loaded. */
  cases = {};
  lives = 0;
  /** The mutant that was on while it loaded. */
  loadedWith = NONE;
  marks = { mocha: /** @type {unknown} */ (null) };

  /**
   * @param {import('../hooks.js').Setup} setup
   * @param {import('../loader.js').Surroundings} surroundings
   */
  constructor(setup, surroundings) {
    this.root = setup.root;
    this.project = surroundings.project;
    this.loader = install(setup, surroundings);
    this.project?.api?.expect.extend(MATCHERS);
    Object.defineProperty(globalThis, '__testwright', { value: this.marks });
  }

  /** @param {number} number Null if the case is not loaded. */
  loadedFor = (number) => (number in this.cases ? this.loadedWith : null);

  /** @param {Group} group Undoes what the group before it has left. */
  async clear({ environment, isAtHome }) {
    const { api, dom, manner } = this.project ?? {};
    for (const name of ['useRealTimers', 'restoreAllMocks', 'unstubAllGlobals', 'unstubAllEnvs'])
      api?.doubles[name]?.();
    const named = environment ?? manner?.environment ?? 'node';
    await dom?.show(['jsdom', 'happy-dom'].find((name) => named.includes(name)) ?? null);
    for (const name of Object.keys(process.env)) if (!(name in variables)) delete process.env[name];
    Object.assign(process.env, variables);
    process.chdir(isAtHome ? this.root : scratch);
    this.loader.forget();
  }

  /**
   * @param {Group & {first: number}} group
   * @param {number} mutant
   * @param {number} limit
   * @returns {Promise<number>} How many files did not load.
   */
  async load(group, mutant, limit) {
    let [failures, next] = [0, group.first];
    await whileLoading(async () => {
      [mutants.active, this.cases] = [NONE, {}];
      refill(Infinity);
      await this.clear(group);
      const root = createRoot();
      if (group.runner !== 'mocha') speak(root, group.runner, this.project);
      this.marks.mocha = mochaModule(
        () =>
          group.runner === 'node:test' ? require('node:test') : (this.project?.api?.exports ?? {}),
        group.runner !== 'mocha',
      );
      [mutants.active, this.loadedWith] = [mutant, mutant];
      refill(limit);
      this.lives++;
      for (const [file, name] of group.files) {
        await (async () => this.loader.load(name, this.lives))().catch(() => failures++);
        const added = { tests: root.tests.splice(0), suites: root.suites.splice(0) };
        for (const test of casesOf(added)) this.cases[next++] = { test, file };
      }
    });
    return failures;
  }

  /** @type {(test: any, number: number, quiet?: number) => ReturnType<typeof runCase>} */
  run = (test, number, quiet) => (beginCase(number), runCase(test, quiet));

  /** @param {number} number */
  async observe(number) {
    send({ begin: [number, 0] });
    refill(Infinity);
    const [test, began] = [this.cases[number]?.test, now()];
    const passes =
      Boolean(test) && !test.isPending() && (await this.run(test, number)) === 'passed';
    return { passes, contact: take(), ticks: fuel.used, milliseconds: now() - began };
  }

  /**
   * Runs every case twice, since the second run shows what the package or the case keeps.
   * @param {Group[]} groups
   */
  async measure(groups) {
    /** @type {Usual} */
    const usual = { groups: [], cases: [], warmUp: 0, lasting: [], once: [], snapshots };
    const [reached, infected, lasting] = [new Set(), new Set(), new Set()];
    const cases = [];
    for (const given of groups) {
      const [group, began] = [{ ...given, first: usual.cases.length }, now()];
      send({ measuring: usual.groups.length });
      const failures = await this.load(group, NONE, Infinity);
      const [loading, cost] = [take(), { ticks: fuel.used, milliseconds: now() - began }];
      const place =
        usual.groups.push({ ...group, ...cost, failures, infected: loading.infected }) - 1;
      for (const mutant of loading.reached) reached.add(mutant);
      for (const mutant of loading.infected) [infected, lasting].forEach((all) => all.add(mutant));
      const firsts = [];
      for (const [at, { test, file }] of Object.values(this.cases).entries()) {
        const number = group.first + at;
        let first = await this.observe(number);
        if (!first.passes && !test.isPending() && at > 0) {
          // It may have needed a timer that was cancelled after an earlier case.
          await this.load(group, NONE, Infinity);
          take();
          first = await this.observe(number);
        }
        const title = clip(test.titlePath()[0], 20);
        const name = clip(test.titlePath().filter(Boolean).join(' '), 1000);
        if (first.passes) cases.push({ number, file, title, name, contact: first.contact });
        firsts.push(first);
      }
      for (const [at, first] of firsts.entries()) {
        const { ticks, milliseconds, contact } = first;
        const second = first.passes ? await this.observe(group.first + at) : first;
        usual.cases.push({ ticks, milliseconds, group: place, repeats: second.passes });
        usual.warmUp += Math.max(0, ticks - second.ticks);
        if (second.ticks !== ticks || second.contact.reached.length !== contact.reached.length)
          for (const mutant of contact.infected) lasting.add(mutant);
        const again = new Set(second.contact.reached);
        if (contact.reached.some((mutant) => !again.has(mutant)))
          usual.once.push(...contact.infected);
      }
    }
    const loading = { reached: [...reached], infected: [...infected] };
    return { loading, cases, usual: { ...usual, lasting: [...lasting] } };
  }
}

module.exports = { Suite };
