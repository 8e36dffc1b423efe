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
const { wrap } = require('../runner/wrap.js');
const { watchVariables } = require('../runner/variables.js');
const { hideStandIns } = require('./callbacks.js');
const { hide } = require('./privacy.js');
const { watchErrors } = require('./errors.js');
const { execute } = require('./execute.js');
const { glance } = require('./glance.js');
const goals = require('./goals.js');
const { ration } = require('./loops.js');
const { Outbox } = require('./outbox.js');
const { fixedTime } = require('./outside/clock.js');
const { configure } = require('./outside/requests.js');
const { watchSeams } = require('./outside/seams.js');
const { noteReading } = require('./outside/variables.js');
const { check } = require('./property/check.js');
const { probe } = require('./signs.js');
const { enclose, catchUp, noteLoaded, pending, world } = require('./world.js');
const { holdsAbroad } = require('./zones.js');

/** For a `patient` look, which is a close one with far more fuel than a test may use. */
const MUCH_FUEL = 3_000_000;

/** In milliseconds: how far apart two readings of the clock may be on a busy machine. */
const SLOW_READING = 250;

/**
 * @typedef {object} Job
 * @property {import('../hooks.js').Setup} setup
 * @property {string} file The test that exports `$compile`.
 * @property {Record<string, string>} modules By specifier, the tests that export one as `loaded`.
 * @property {Record<string, string>} tools By the acts' name for each, its specifier.
 * @property {import('./outside/seams.js').Seam[]} seams
 * @property {Parameters<typeof configure>[0]} servers
 * @property {boolean} compares Whether the package has mutants in it, in place of counters.
 * @property {[string, boolean][]} targets The code for each function, and whether it is a class.
 * @property {Record<string, string[]>} hidden The private members of each class, by its name.
 * @property {string[] | null} documented The fields that the docs or the types name.
 * @property {string[]} marked The methods that the docs call, though their names look private.
 * @property {Parameters<typeof watchChance>[0]} chance
 * @property {import('../runner/clock.js').Plan} clock
 * @property {string | null} zone
 * @property {boolean} [thorough] Whether every change to an argument is told.
 * @property {boolean} elsewhere Whether the machine seems to be another.
 */

/** The package is loaded again and again, so only what stays hot is worth optimising. */
function delayOptimising() {
  const [major, minor] = process.versions.v8.split('.').map(Number);
  const isOld = major * 100 + minor < 1105;
  const flag = isOld ? '--interrupt-budget=2000000' : '--invocation-count-for-turbofan=20000';
  require('node:v8').setFlagsFromString(flag);
}

async function main() {
  delayOptimising();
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
  /** @param {string} source */
  const touch = (source) => {
    sources.add(source);
    if (isSlow && source === 'clock') moveClock(SLOW_READING);
  };
  const moveClock = watchClock(job.clock, touch, fixedTime);
  watchMachine(job.elsewhere, () => sources.add('machine'));
  let isPlaced = false;
  if (job.thorough) wrap(process, 'cwd', (original) => ((isPlaced = true), original()));
  const variables = watchVariables([], () => world.running, noteReading);
  chance.watchCrypto();
  watchErrors();
  hideStandIns();
  hide(job.hidden, job.documented, job.marked);
  enclose(job.setup.root, moveClock);
  configure(job.servers);

  const loader = install(job.setup, { ...surroundings, project });

  /**
   * @param {number} life
   * @param {number} limit
   * @returns {Promise<import('./build.js').Known>}
   */
  async function load(life = 0, limit = Infinity) {
    await catchUp();
    loader.forget();
    refill(limit);
    /** @param {string} specifier Programs that need one that fails will fail too. */
    const loadModule = (specifier) =>
      (async () => (await loader.load(job.modules[specifier], life)).loaded)().catch(() => null);
    await watchSeams(job.seams, loadModule);
    /** @type {Record<string, any>} */
    const tools = {};
    for (const [name, specifier] of Object.entries(job.tools)) {
      const loaded = await loadModule(specifier);
      tools[name] = name === 'library' ? loaded : (loaded?.default ?? loaded);
    }
    if (tools.library) Reflect.set(globalThis, 'IS_REACT_ACT_ENVIRONMENT', true);
    const { $compile: compile } = await loader.load(job.file, life);
    const [targets, classes, values] = [new Map(), new Map(), new Map()];
    for (const [number, [code, isClass]] of job.targets.entries()) {
      try {
        const value = compile(code);
        targets.set(value, number);
        values.set(number, value);
        if (isClass) classes.set(value.prototype, code);
      } catch {
        // Its programs will fail too.
      }
    }
    noteLoaded();
    world.spoiled = false;
    return {
      compile,
      pieces: Object.create(null),
      targets,
      values,
      classes,
      tools,
      isThorough: job.thorough,
    };
  }

  /**
   * @param {import('./build.js').Program} program
   * @param {import('./build.js').Known} known
   * @param {boolean} closely
   * @param {{limit?: number, travels?: boolean}} manner With no `limit`, a loop that seldom ends is
   *   given up early. With `travels`, a program that uses the time zone also runs in another, and
   *   one that reads the clock also runs slowly.
   */
  async function run(program, known, closely, { limit, travels }) {
    const once = async () => {
      chance.beginCase();
      const note = limit ? void refill(limit) : ration(allowance(0));
      const ran = await execute(program, known, closely);
      note?.(ran.fault !== 'endless');
      return ran;
    };
    sources.clear();
    isPlaced = false;
    const ran = await once();
    if (isPlaced) ran.signs.push('placed');
    // Elsewhere, requests meet what others have left, as they do in a suite.
    if (world.changes > 0) return ((world.spoiled ||= !job.elsewhere), ran);
    if (sources.size === 0) return ran;
    // A framework draws numbers and reads the machine for its own ends, so a second run decides.
    if (program[2])
      for (const source of ['chance', 'machine']) if (sources.delete(source)) sources.add('clock');
    if (sources.has('chance')) ran.signs.push('random');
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
    if (wavers || !program[2]) ran.signs.push('varies', ...(wavers ? ['wavers'] : []));
    return ran;
  }

  /**
   * The same in the thin tier. Null if that will not do, and `catchUp` is then due.
   * @type {(program: import('./build.js').Program, known: import('./build.js').Known, limit?: number) => ReturnType<typeof glance>}
   */
  function skim(program, known, limit) {
    if (sources.size > 0) sources.clear();
    chance.beginCase();
    const note = limit ? void refill(limit) : ration(allowance(0));
    const ran = glance(program, known, job.compares);
    note?.(ran?.fault !== 'endless');
    if (sources.has('chance') || sources.has('machine')) ran?.signs.push('wavers');
    return ran;
  }

  /**
   * @param {import('./property/check.js').Request} request
   * @param {import('./build.js').Known} known
   */
  async function examine(request, known) {
    sources.clear();
    chance.beginCase();
    const note = request[2].isPatient ? void refill(MUCH_FUEL) : ration(allowance(0));
    const varies = () => sources.has('chance') || sources.has('clock');
    const { hits, isEndless, checked } = await check(request, known, varies);
    note?.(!isEndless);
    if (world.defers) await catchUp();
    const signs = world.spoiled ? ['spoils'] : [];
    return [goals.abbreviate(hits), null, signs, [], [], variables.take(), null, null, checked];
  }

  if (job.compares)
    return require('./compare.js').serve({ load, run, skim, restore: variables.take });
  const lingers = () => world.spoiled && pending().length > 0;
  let [known, life] = [await load(), 0];
  send({ loaded: goals.take() });
  for (let batch = receive(); batch; batch = receive()) {
    const outbox = new Outbox(batch.careful);
    world.spoiled ||= batch.afresh;
    for (const program of batch.programs) {
      // Every later run would wait for it in vain, so the host must start another worker.
      if (lingers()) return (outbox.flush(), send({ failed: 'work of a run never ends' }));
      // Loading asks the host questions, so it cannot follow a batch's last answer.
      const look = program[0];
      // An ES module keeps its state unless it gets another life, and each life takes memory.
      if (look === 'patient') life++;
      if (world.spoiled || look === 'patient') known = await load(life);
      if (look === 'check') {
        outbox.add(await examine(program, known));
        continue;
      }
      const brief = look === 'glance' && skim(program, known);
      if (brief) {
        const { hits, fault, signs, miscasts, kinds } = brief;
        const used = variables.take();
        outbox.add([goals.abbreviate(hits), fault, signs, miscasts, kinds, used, null, null]);
        continue;
      }
      if (look === 'glance') await catchUp();
      if (world.spoiled) known = await load(life);
      const closely = look !== 'glance' && look !== 'observe';
      const stopRecording = look === 'record' ? goals.startRecording() : null;
      const manner = { limit: look === 'patient' ? MUCH_FUEL : undefined, travels: closely };
      const { hits, fault, signs, kinds, seen, ...more } = await run(
        program,
        known,
        closely,
        manner,
      );
      const calls = stopRecording?.() ?? [];
      if (world.spoiled) signs.push(lingers() ? 'lingers' : 'spoils');
      const close = more.shapes && [more.message, more.hints, more.shapes, more.literals, calls];
      outbox.add([
        goals.abbreviate(hits),
        fault,
        signs,
        more.miscasts,
        kinds,
        variables.take(),
        seen,
        close,
      ]);
    }
    outbox.flush();
  }
}

main().catch((error) => send({ failed: clip(String(error), 600) }));
