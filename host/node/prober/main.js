// The probe's worker: loads the package once, then runs the programs that the host sends.
'use strict';

const path = require('node:path');
const { receive, send, awaitJob, clip } = require('../channel.js');
const { refill, allowance } = require('../fuel.js');
const { install } = require('../loader.js');
const { prepare } = require('../project/manner.js');
const { watchChance } = require('../runner/chance.js');
const { watchClock } = require('../runner/clock.js');
const { watchMachine } = require('../runner/machine.js');
const { watchVariables } = require('../runner/variables.js');
const { hideStandIns } = require('./callbacks.js');
const { hide } = require('./privacy.js');
const { watchErrors } = require('./errors.js');
const { execute } = require('./execute.js');
const goals = require('./goals.js');
const { ration } = require('./loops.js');
const { probe } = require('./signs.js');
const { enclose, pending, world } = require('./world.js');
const { holdsAbroad } = require('./zones.js');

/** @type {Record<string, object>} The ways in which the host may ask for a run. */
const LOOKS = {
  quick: { hasty: true },
  close: { hasty: true, closely: true },
  patient: { limit: 3_000_000 },
};

/** In milliseconds: how far apart two readings of the clock may be on a busy machine. */
const SLOW_READING = 250;

/**
 * @typedef {object} Job
 * @property {import('../hooks.js').Setup} setup Its one test exports `compile`.
 * @property {boolean} duels Whether the package has mutants in it, in place of counters.
 * @property {[string, boolean][]} targets The code for each function, and whether it is a class.
 * @property {number} scale How many times more seldom than a small package this one is loaded again.
 * @property {Record<string, string[]>} hidden The private members of each class, by its name.
 * @property {Parameters<typeof watchChance>[0]} chance
 * @property {import('../runner/clock.js').Plan} clock
 * @property {string | null} zone
 * @property {boolean} elsewhere Whether the machine seems to be another.
 */

async function main() {
  /** @type {Job} */
  const job = awaitJob();
  if (job.zone) process.env.TZ = job.zone;
  const importModule = (/** @type {string} */ url) => import(url);
  const surroundings = { folder: path.dirname(__dirname), importModule };
  const project = await prepare(job.setup, surroundings);
  Object.defineProperty(globalThis, '__probe', { value: probe });
  Object.defineProperty(globalThis, '__testwright', { value: { counters: goals.counters } });
  /** @type {Set<string>} What the run in hand has used that is not the same everywhere. */
  const sources = new Set();
  const chance = watchChance(job.chance, () => sources.add('chance'));
  let isSlow = false;
  const moveClock = watchClock(job.clock, (source) => {
    sources.add(source);
    if (isSlow && source === 'clock') moveClock(SLOW_READING);
  });
  watchMachine(job.elsewhere, () => sources.add('machine'));
  const variables = watchVariables([], () => world.running);
  chance.watchCrypto();
  watchErrors();
  hideStandIns();
  hide(job.hidden);
  enclose(job.setup.root, moveClock);

  const loader = install(job.setup, { ...surroundings, project });
  const [file] = Object.keys(job.setup.tests);

  /**
   * @param {number} life
   * @param {number} limit
   * @returns {Promise<import('./execute.js').Known>}
   */
  async function load(life = 0, limit = Infinity) {
    loader.forget();
    refill(limit);
    const { compile } = await loader.load(file, life);
    const [targets, classes] = [new Map(), new Map()];
    for (const [number, [code, isClass]] of job.targets.entries()) {
      try {
        const value = compile(code);
        targets.set(value, number);
        if (isClass) classes.set(value.prototype, code);
      } catch {
        // Its programs will fail too.
      }
    }
    return { compile, targets, classes };
  }

  /**
   * @param {string} text
   * @param {import('./execute.js').Known} known
   * @param {{limit?: number, closely?: boolean, travels?: boolean, hasty?: boolean}} manner
   *   With `travels`, a program that uses the time zone also runs in another, and one that
   *   reads the clock also runs slowly.
   *   With `hasty`, it may get less than its limit.
   */
  async function run(text, known, manner) {
    const { limit = allowance(0), closely = false, travels = closely, hasty } = manner;
    const once = async () => {
      chance.beginCase();
      const note = hasty ? ration(limit) : void refill(limit);
      const ran = await execute(text, known, closely);
      note?.(ran.fault !== 'endless');
      return ran;
    };
    sources.clear();
    const ran = await once();
    const varies = sources.size > 0;
    const [usesZone, usesClock] = [sources.delete('zone'), sources.delete('clock')];
    const isLocal = async () => usesZone && !(await holdsAbroad(ran.seen, once));
    const isTimed = async () => {
      if (!usesClock) return false;
      isSlow = true;
      const slowly = await once().finally(() => (isSlow = false));
      return JSON.stringify(slowly.seen) !== JSON.stringify(ran.seen);
    };
    const wavers =
      sources.size > 0 || (travels && !ran.fault && ((await isLocal()) || (await isTimed())));
    return { ...ran, told: { ...ran.told, variables: variables.take() }, varies, wavers };
  }

  if (job.duels) return require('./duel.js').serve(load, run, job.scale);
  const lingers = () => world.spoiled && pending().length > 0;
  let known = await load();
  send({ loaded: goals.take() });
  for (let batch = receive(); batch; batch = receive()) {
    world.spoiled ||= batch.afresh;
    for (const text of batch.programs) {
      // Every later run would wait for it in vain, so the host must start another worker.
      if (lingers()) throw new Error('work of a run never ends');
      // Loading asks the host questions, so it cannot follow a batch's last answer.
      if (world.spoiled) known = await load();
      const { told, fault, seen, varies, wavers } = await run(text, known, LOOKS[batch.look]);
      const hits = goals.abbreviate(told.hits);
      send({ ran: { ...told, hits, fault, seen, varies, wavers, lingers: lingers() } });
    }
  }
}

main().catch((error) => send({ failed: clip(String(error), 600) }));
