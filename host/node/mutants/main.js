// Loads a suite with every mutant in the package, then tries each mutant that the host names.
'use strict';

const path = require('node:path');
const { receive, send, takeJob, clip } = require('../channel.js');
const { fuel, refill, isSpent, allowance } = require('../fuel.js');
const loader = require('../loader.js');
const { createRoot, casesOf, mochaModule, runCase } = require('./cases.js');
const { NONE, mutants, take } = require('./switch.js');

/**
 * @typedef {object} Trial
 * @property {number} mutant
 * @property {boolean} fromLoad Whether it is on while the package loads.
 * @property {number[]} cases
 */

async function main() {
  /** @type {{setup: import('../hooks.js').Setup, files: string[]}} */
  const { setup, files } = takeJob();
  const importModule = (/** @type {string} */ url) => import(url);
  const loadTest = loader.install(setup, { folder: path.dirname(__dirname), importModule });
  const marks = { mocha: null };
  Object.defineProperty(globalThis, '__testwright', { value: marks });

  /** @type {any[]} */
  let cases = [];
  /** @type {Map<any, number>} */
  const fileOf = new Map();
  let lives = 0;
  /** Whether a mutant may have left the package in another state. */
  let spoiled = false;

  /**
   * @param {number} mutant
   * @param {number} limit
   * @returns {Promise<number>} How many files did not load.
   */
  async function load(mutant, limit) {
    const root = createRoot();
    marks.mocha = /** @type {any} */ (mochaModule(() => ({})));
    loader.forget(setup);
    fileOf.clear();
    [mutants.active, spoiled] = [mutant, mutant !== NONE];
    refill(limit);
    let failures = 0;
    lives++;
    for (const [number, file] of files.entries()) {
      await (async () => loadTest(file, lives))().catch(() => failures++);
      for (const test of casesOf(root)) if (!fileOf.has(test)) fileOf.set(test, number);
    }
    cases = [...fileOf.keys()];
    return failures;
  }

  const failures = await load(NONE, Infinity);
  const loading = { ...take(), ticks: fuel.used };
  /** @type {number[]} */
  const ticks = [];
  const passing = [];
  for (const [number, test] of cases.entries()) {
    send({ begin: number });
    refill(Infinity);
    const passes = !test.isPending() && (await runCase(test)) === 'passed';
    const [group, contact] = [clip(test.titlePath()[0], 20), take()];
    if (passes) passing.push({ number, file: fileOf.get(test), group, contact });
    ticks.push(fuel.used);
  }
  send({ baseline: { loading, cases: passing } });

  /** @type {(number: number, mutant: number) => Promise<string>} */
  async function attempt(number, mutant) {
    mutants.active = mutant;
    refill(allowance(ticks[number]));
    const ending = cases[number] ? await runCase(cases[number]) : 'passed';
    return isSpent() ? 'stuck' : ending;
  }

  /** @param {Trial} trial */
  async function judge({ mutant, fromLoad, cases: numbers }) {
    if (fromLoad && (await load(mutant, allowance(loading.ticks))) > failures)
      return isSpent() ? { timeout: null } : 'invalid';
    if (!fromLoad && spoiled) await load(NONE, Infinity);
    for (const number of numbers) {
      send({ begin: number });
      let ending = await attempt(number, mutant);
      // A failure counts only if it is this mutant's doing, and not that of what ran before.
      if (ending !== 'passed' && !fromLoad && (await attempt(number, NONE)) !== 'passed') {
        await load(NONE, Infinity);
        ending = await attempt(number, mutant);
        spoiled = true;
      }
      if (ending !== 'passed') return { [ending === 'stuck' ? 'timeout' : 'killed']: number };
    }
    return 'survived';
  }

  for (let trial = receive(); trial; trial = receive()) send({ fate: await judge(trial) });
}

main().catch((error) => send({ failed: clip(String(error), 600) }));
