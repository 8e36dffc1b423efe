// Holds a suite with every mutant in the package, and tries each mutant that the host names.
'use strict';

const path = require('node:path');
const { receive, send, awaitJob, clip } = require('../channel.js');
const { refill, isSpent, allowance } = require('../fuel.js');
const { prepare } = require('../project/manner.js');
const { loop } = require('./loop.js');
const { snapshots } = require('./snapshots.js');
const { Suite } = require('./suite.js');
const { NONE, mutants } = require('./switch.js');

/** More ticks for a run that counts, since a mutant may be much slower and still pass. */
const SPARE_TICKS = 250_000;

/** In milliseconds, on top of what a case takes: a silence on its sockets that no answer follows. */
const QUIET = 40;

const FATES = { passed: 'survived', quit: 'survived', failed: 'killed', stuck: 'timeout' };

/**
 * @typedef {object} Trial
 * @property {number | null} mutant
 * @property {boolean} fromLoad Whether it is on while the package loads.
 * @property {number[]} cases
 * @property {boolean} alone Whether this process is new, and the host sees to the comparison.
 */

/**
 * @param {Suite} suite
 * @param {import('./suite.js').Usual} usual
 */
function judgeOf(suite, usual) {
  const [lasting, once] = [new Set(usual.lasting), new Set(usual.once)];
  const spareTicks = SPARE_TICKS + usual.warmUp;

  /**
   * @param {number} number
   * @param {number} mutant
   * @param {number | null} life The mutant with which to load the package first, if it is to load.
   * @param {number} spare
   */
  async function attempt(number, mutant, life, spare) {
    if (life !== null) {
      const group = usual.groups[usual.cases[number].group];
      send({ begin: [number, 5000 + 3 * group.milliseconds] });
      const failures = await suite.load(group, life, allowance(group.ticks) + spare);
      if (failures > group.failures) return isSpent() ? 'timeout' : 'invalid';
    }
    return run(suite.cases[number]?.test, number, mutant, spare);
  }

  /** @type {(test: any, number: number, mutant: number, spare: number) => Promise<string>} */
  async function run(test, number, mutant, spare) {
    if (!test) return 'survived';
    const { ticks, milliseconds } = usual.cases[number];
    send({ begin: [number, Math.max(2000, test.timeout()) + 3 * milliseconds] });
    mutants.active = mutant;
    refill(allowance(ticks) + spare);
    return FATES[await suite.run(test, number, QUIET + 3 * milliseconds)];
  }

  /** @param {number} number */
  async function passesWithNone(number) {
    /** @param {number | null} life */
    const passes = async (life) => (await attempt(number, NONE, life, spareTicks)) === 'survived';
    // A case that trips over what it left behind may pass every other time.
    if (!usual.cases[number].repeats) return (await passes(NONE)) && passes(NONE);
    return (suite.loadedFor(number) === NONE && (await passes(null))) || passes(NONE);
  }

  /**
   * A failure may be the doing of what ran before, or of a busy machine. It counts only if the case
   * then passes with no mutant, and fails with this one again.
   * @type {(number: number, mutant: number) => Promise<string>}
   */
  async function confirm(number, mutant) {
    const { cases, lives } = suite;
    const isReusable =
      suite.loadedFor(number) === mutant && loop.isCalm && usual.cases[number].repeats;
    if (!(await passesWithNone(number))) return 'doubtful';
    // Loading is slow, so the copy that was loaded with this mutant serves once more.
    if (isReusable && (await run(cases[number]?.test, number, mutant, spareTicks)) === 'killed')
      return 'killed';
    // What the package has kept from a run with no mutant may be at odds with this one.
    const reloads = suite.lives > lives || lasting.has(mutant);
    return attempt(number, mutant, reloads ? mutant : null, spareTicks);
  }

  /** @type {(trial: Trial, afresh: boolean) => Promise<string>} */
  async function judge({ mutant: given, fromLoad, cases, alone }, afresh) {
    const mutant = given ?? NONE;
    const wanted = afresh ? mutant : NONE;
    let isFresh = wanted === NONE;
    for (const number of cases) {
      const { infected } = usual.groups[usual.cases[number].group];
      if (fromLoad && !alone && !infected.includes(mutant)) continue;
      const life = isFresh && suite.loadedFor(number) === wanted ? null : wanted;
      let fate = await attempt(number, mutant, life, alone ? spareTicks : 0);
      if (fate !== 'survived' && !alone) fate = await confirm(number, mutant);
      if (fate !== 'survived') return fate;
      isFresh = true;
    }
    return 'survived';
  }

  return async (/** @type {Trial} */ trial) => {
    const fate = await judge(trial, trial.fromLoad);
    const mayHide = fate === 'survived' && !trial.fromLoad && once.has(trial.mutant ?? NONE);
    return mayHide ? judge(trial, true) : fate;
  };
}

async function main() {
  const job = awaitJob();
  const importModule = (/** @type {string} */ url) => import(url);
  const surroundings = { folder: path.dirname(__dirname), importModule };
  const project = await prepare(job.setup, surroundings);
  const suite = new Suite(job.setup, { ...surroundings, project });
  const baseline = job.usual ? null : await suite.measure(job.groups);
  Object.assign(snapshots, job.usual?.snapshots);
  send(baseline ? { baseline } : { ready: null });
  const judge = judgeOf(suite, baseline?.usual ?? job.usual);
  for (let trial = receive(); trial; trial = receive()) {
    const fate = await judge(trial);
    send({ judged: { fate, lives: suite.lives, clogged: loop.isClogged } });
  }
}

main().catch((error) => send({ failed: clip(String(error), 600) }));
