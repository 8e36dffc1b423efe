// Runs a program with no mutant and then with some, and says where the two were seen to differ.
'use strict';

const { receive, send } = require('../channel.js');
const { fuel, allowance } = require('../fuel.js');
const { NONE, mutants, take } = require('../mutants/switch.js');
const { Outbox } = require('./outbox.js');
const { world, catchUp } = require('./world.js');

/** How many copies of the package are kept, each loaded with another mutant on. */
const MOST_COPIES = 32;

/** @typedef {import('./build.js').Known} Known */
/** @typedef {import('./build.js').Program} Program */
/** @typedef {Awaited<ReturnType<typeof import('./execute.js').execute>>} Ran */

/**
 * @typedef {object} Aim
 * @property {number[]} running To switch on while the program runs.
 * @property {number[]} loading To have on from before the package loads.
 * @property {boolean} whole Whether the first program that shows them all is wanted.
 *   Otherwise a mutant that one program has shown is left alone for the rest of the batch.
 */

/**
 * @param {object} tools
 * @param {(life: number, limit: number) => Promise<Known>} tools.load
 * @param {(program: Program, known: Known, closely: boolean, manner: object) => Promise<Ran>} tools.run
 * @param {(program: Program, known: Known, limit: number) => ReturnType<typeof import('./glance.js').glance>} tools.skim
 * @param {() => unknown} tools.restore Puts back the variables that a run has set.
 */
async function serve({ load, run, skim, restore }) {
  let [lives, isCareful, isFresh] = [0, false, false];
  let original = await load(lives, Infinity);
  const loadLimit = allowance(fuel.used);
  send({ loaded: take() });
  /** @type {Map<number, Known | null>} Null if it does not load. */
  const copies = new Map();

  async function reload() {
    mutants.active = NONE;
    original = await load(++lives, Infinity);
  }

  /** @type {(program: Program, known: Known, mutant: number, limit?: number) => Promise<Ran>} */
  function runWith(program, known, mutant, limit = allowance(0)) {
    mutants.active = mutant;
    if (isCareful && mutant !== NONE) send({ trying: mutant });
    return run(program, known, false, { limit, travels: mutant === NONE }).finally(restore);
  }

  /**
   * @param {Program} program
   * @param {Aim & {wanted: Set<number>, isMet?: boolean}} aim
   * @param {Set<number>} done
   */
  async function compare(program, aim, done) {
    const { wanted, loading, whole } = aim;
    const nothing = { reached: [], infected: [], differences: [], usual: null, lives };
    if (aim.isMet) return nothing;
    take();
    let usual = await runWith(program, original, NONE);
    // A warning may come only once.
    if (usual.seen?.printed) usual = await runWith(program, original, NONE);
    const [reached, infected] = Object.values(take()).map((all) =>
      all.filter((mutant) => wanted.has(mutant)),
    );
    if (world.spoiled) await reload();
    if (usual.fault || (whole && infected.length < wanted.size)) return nothing;
    const [limit, expected] = [allowance(usual.ticks), JSON.stringify(usual.seen)];
    /** @param {Ran} ran */
    const isUsual = (ran) =>
      !ran.fails &&
      (usual.signs.includes('wavers')
        ? ran.seen?.threw === usual.seen?.threw
        : JSON.stringify(ran.seen) === expected);
    /** @type {(ran: Ran | null | undefined) => unknown} Null where no assertion is to be added. */
    const shown = (ran) => (!ran || ran.fails || usual.signs.includes('varies') ? null : ran.seen);
    /** @type {Map<number, unknown>} */
    const differences = new Map();
    /** @param {number} mutant */
    const isOpen = (mutant) => !differences.has(mutant) && (whole || !done.has(mutant));
    let tried = 0;
    const isLost = () => whole && differences.size < tried++;

    for (const mutant of infected.filter(isOpen)) {
      if (isLost()) return nothing;
      let ran = await runWith(program, original, mutant, limit);
      if (isUsual(ran) && !world.spoiled) continue;
      if (world.spoiled || !isUsual(await runWith(program, original, NONE))) {
        // Either this mutant or an earlier one has left the package in another state.
        await reload();
        if (!isUsual(await runWith(program, original, NONE))) break;
        ran = await runWith(program, original, mutant, limit);
        await reload();
      }
      if (!isUsual(ran)) differences.set(mutant, shown(ran));
    }
    for (const mutant of loading.filter(isOpen)) {
      if (isLost()) return nothing;
      if (isCareful) send({ trying: mutant });
      mutants.active = mutant;
      if (!copies.has(mutant)) copies.set(mutant, await load(++lives, loadLimit).catch(() => null));
      if (copies.size > MOST_COPIES) copies.delete([...copies.keys()][0]);
      const copy = copies.get(mutant);
      const ran = copy && (await runWith(program, copy, mutant, limit));
      if (world.spoiled) copies.delete(mutant);
      if (!ran || !isUsual(ran)) differences.set(mutant, shown(ran));
    }
    const seen = differences.size > 0 ? [usual.seen, usual.after] : null;
    return { reached, infected, differences: [...differences], usual: seen, lives };
  }

  /**
   * Most programs make no difference to any mutant, which the thin tier can say.
   * @type {(program: Program, aim: Aim & {wanted: Set<number>}, done: Set<number>) => object | null}
   */
  function screen(program, { wanted, whole }, done) {
    /** @type {(mutant: number, limit: number) => ReturnType<typeof skim>} */
    const skimWith = (mutant, limit) => {
      if (isCareful && mutant !== NONE) send({ trying: mutant });
      mutants.active = mutant;
      const ran = skim(program, original, limit);
      return (restore(), ran);
    };
    take();
    const [usual, contact] = [skimWith(NONE, allowance(0)), take()];
    if (!usual) return null;
    const isWanted = (/** @type {number} */ one) => wanted.has(one) && (whole || !done.has(one));
    const [reached, infected] = [
      contact.reached.filter(isWanted),
      contact.infected.filter(isWanted),
    ];
    const differs = (/** @type {number} */ one) =>
      skimWith(one, allowance(usual.ticks))?.print !== usual.print;
    const isDue = whole
      ? infected.length === wanted.size && infected.every(differs)
      : infected.some(differs);
    return !usual.fault && isDue
      ? null
      : { reached, infected, differences: [], usual: null, lives };
  }

  /**
   * What earlier programs have left in the package can make a difference too, and no test has that.
   * So the first difference of a batch is looked at again on a fresh load.
   * @type {(...given: Parameters<typeof compare>) => Promise<object>}
   */
  async function confirmed(program, aim, done) {
    const screened = aim.loading.length === 0 && !aim.isMet && screen(program, aim, done);
    if (screened) return screened;
    await catchUp();
    if (world.spoiled) await reload();
    let compared = await compare(program, aim, done);
    const shown = new Set(compared.differences.map(([mutant]) => mutant));
    if (shown.size > 0) {
      if (!isFresh) await reload();
      isFresh = true;
      for (const mutant of shown) copies.delete(mutant);
      const only = { wanted: shown, loading: aim.loading.filter((mutant) => shown.has(mutant)) };
      const { differences, usual } = await compare(
        program,
        { ...aim, ...only, whole: false },
        new Set(),
      );
      compared = { ...compared, differences, usual, lives };
    }
    aim.isMet ||= aim.whole && compared.differences.length === aim.wanted.size + aim.loading.length;
    for (const [mutant] of compared.differences) done.add(mutant);
    return compared;
  }

  for (let batch = receive(); batch; batch = receive()) {
    const aims = batch.aims.map((/** @type {Aim} */ aim) => ({
      ...aim,
      wanted: new Set(aim.running),
    }));
    const [done, outbox] = [new Set(), new Outbox(batch.careful)];
    [isCareful, isFresh] = [batch.careful, false];
    for (const [program, aim] of batch.programs)
      outbox.add(await confirmed(program, aims[aim], done));
    outbox.flush();
  }
}

module.exports = { serve };
