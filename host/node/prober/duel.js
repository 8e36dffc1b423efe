// Runs a program with no mutant and then with some, and says where the two were seen to differ.
'use strict';

const { receive, send } = require('../channel.js');
const { fuel, allowance } = require('../fuel.js');
const { NONE, mutants, take } = require('../mutants/switch.js');
const { world } = require('./world.js');

/** How many copies of the package are kept, each loaded with another mutant on. */
const MOST_COPIES = 32;

/** @typedef {import('./execute.js').Known} Known */
/** @typedef {Awaited<ReturnType<typeof import('./execute.js').execute>> & {varies: boolean, wavers: boolean}} Ran */

/**
 * @typedef {object} Aim
 * @property {number[]} running To switch on while the program runs.
 * @property {number[]} loading To have on from before the package loads.
 * @property {boolean} whole Whether the first program that shows them all is wanted.
 *   Otherwise a mutant that one program has shown is left alone for the rest of the batch.
 */

/**
 * @param {(life: number, limit: number) => Promise<Known>} load
 * @param {(text: string, known: Known, manner: object) => Promise<Ran>} run
 * @param {number} scale One in so many confirmations gets a fresh package.
 */
async function serve(load, run, scale) {
  let [lives, confirmations] = [0, 0];
  let original = await load(lives, Infinity);
  const loadLimit = allowance(fuel.used);
  send({ loaded: take() });
  /** @type {Map<number, Known | null>} Null if it does not load. */
  const copies = new Map();

  async function reload() {
    mutants.active = NONE;
    original = await load(++lives, Infinity);
  }

  /** @type {(text: string, known: Known, mutant: number, limit?: number) => Promise<Ran>} */
  const runWith = (text, known, mutant, limit) => (
    (mutants.active = mutant),
    run(text, known, { limit, travels: mutant === NONE })
  );

  /**
   * @param {string} text
   * @param {Aim & {wanted: Set<number>, isMet?: boolean}} aim
   * @param {Set<number>} done
   */
  async function duel(text, aim, done) {
    const { wanted, loading, whole } = aim;
    const nothing = { reached: [], infected: [], differences: [], usual: null, lives };
    if (aim.isMet) return nothing;
    take();
    let usual = await runWith(text, original, NONE);
    // A warning may come only once.
    if (usual.seen.printed) usual = await runWith(text, original, NONE);
    const [reached, infected] = Object.values(take()).map((all) =>
      all.filter((mutant) => wanted.has(mutant)),
    );
    if (world.spoiled) await reload();
    if (usual.fault || (whole && infected.length < wanted.size)) return nothing;
    const [limit, expected] = [allowance(usual.ticks), JSON.stringify(usual.seen)];
    /** @param {Ran} ran */
    const isUsual = (ran) =>
      !ran.fails &&
      (usual.wavers ? ran.seen.threw === usual.seen.threw : JSON.stringify(ran.seen) === expected);
    /** @type {(ran: Ran | null | undefined) => unknown} Null where no assertion is to be added. */
    const shown = (ran) => (!ran || ran.fails || usual.varies ? null : ran.seen);
    /** @type {Map<number, unknown>} */
    const differences = new Map();
    /** @param {number} mutant */
    const isOpen = (mutant) => !differences.has(mutant) && (whole || !done.has(mutant));
    let tried = 0;
    const isLost = () => whole && differences.size < tried++;

    for (const mutant of infected.filter(isOpen)) {
      if (isLost()) return nothing;
      send({ trying: mutant });
      let ran = await runWith(text, original, mutant, limit);
      if (isUsual(ran) && !world.spoiled) continue;
      if (world.spoiled || !isUsual(await runWith(text, original, NONE))) {
        // Either this mutant or an earlier one has left the package in another state.
        await reload();
        if (!isUsual(await runWith(text, original, NONE))) break;
        ran = await runWith(text, original, mutant, limit);
        await reload();
      }
      if (!isUsual(ran)) differences.set(mutant, shown(ran));
    }
    for (const mutant of loading.filter(isOpen)) {
      if (isLost()) return nothing;
      send({ trying: mutant });
      mutants.active = mutant;
      if (!copies.has(mutant)) copies.set(mutant, await load(++lives, loadLimit).catch(() => null));
      if (copies.size > MOST_COPIES) copies.delete([...copies.keys()][0]);
      const copy = copies.get(mutant);
      const ran = copy && (await runWith(text, copy, mutant, limit));
      if (world.spoiled) copies.delete(mutant);
      if (!ran || !isUsual(ran)) differences.set(mutant, shown(ran));
    }
    const seen = differences.size > 0 ? [usual.seen, usual.after] : null;
    return { reached, infected, differences: [...differences], usual: seen, lives };
  }

  /**
   * What earlier programs have left in the package can make a difference too, and no test has that.
   * @type {typeof duel}
   */
  async function confirmedDuel(text, aim, done) {
    let dueled = await duel(text, aim, done);
    const shown = new Set(dueled.differences.map(([mutant]) => mutant));
    if (shown.size > 0) {
      if (confirmations++ % scale === 0) await reload();
      for (const mutant of shown) copies.delete(mutant);
      const only = { wanted: shown, loading: aim.loading.filter((mutant) => shown.has(mutant)) };
      const { differences, usual } = await duel(text, { ...aim, ...only, whole: false }, new Set());
      dueled = { ...dueled, differences, usual, lives };
    }
    aim.isMet ||= aim.whole && dueled.differences.length === aim.wanted.size + aim.loading.length;
    for (const [mutant] of dueled.differences) done.add(mutant);
    return dueled;
  }

  for (let batch = receive(); batch; batch = receive()) {
    const aims = batch.aims.map((/** @type {Aim} */ aim) => ({
      ...aim,
      wanted: new Set(aim.running),
    }));
    const done = new Set();
    for (const [text, aim] of batch.duels)
      send({ dueled: await confirmedDuel(text, aims[aim], done) });
  }
}

module.exports = { serve };
