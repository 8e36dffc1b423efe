// Runs one job's tests under mocha, and tells the host what happened. The host gives the verdict.
'use strict';

const assert = require('node:assert');
const { send, awaitJob, sayLoaded, clip } = require('../channel.js');
const { install } = require('../loader.js');
const { prepare } = require('../project/manner.js');
const { isRendererCalling } = require('./caller.js');
const { watchChance } = require('./chance.js');
const { watchClock } = require('./clock.js');
const counters = require('./counters.js');
const { asData, describeFailure } = require('./failure.js');
const { watchFiles } = require('./files.js');
const { watchLeftovers } = require('./leftovers.js');
const { watchMachine } = require('./machine.js');
const { watchMistakes } = require('./mistakes.js');
const { Runner, createRoot, mochaModule, casesOf, rearrange, reorder } = require('./mocha.js');
const { watchVariables } = require('./variables.js');
const { wrap } = require('./wrap.js');

/** @type {any} */
const Module = require('node:module');

/**
 * @typedef {object} Job
 * @property {import('../hooks.js').Setup} setup
 * @property {number | null} only The one case to run.
 * @property {number} order 0 for the order as written.
 * @property {boolean} sabotage Whether every assertion is made to fail.
 * @property {boolean} pretend Whether the files that it looks for are said to be there.
 * @property {Parameters<typeof watchChance>[0]} chance
 * @property {import('./clock.js').Plan} clock
 * @property {string | null} zone
 * @property {boolean} elsewhere Whether the machine seems to be another.
 * @property {string | null} folder
 * @property {Record<string, string>} variables
 */

/** What one case did, or what the file did outside its cases. */
class Part {
  /** @type {'passed' | 'failed' | 'pending' | null} */
  state = null;
  /** @type {import('./failure.js').Failure | null} */
  failure = null;
  /** @type {number[]} The assertions that held. */
  sites = [];
  called = false;
  /** @type {string | null} An error of its own that it caught. */
  mistake = null;
  /** @type {[string, number[]][]} */
  counts = [];
}

/** @param {import('../loader.js').Surroundings} surroundings */
async function main(surroundings) {
  const root = createRoot();
  /** @type {Job} */
  const job = awaitJob();
  const files = Object.keys(job.setup.tests);
  if (job.zone) process.env.TZ = job.zone;
  Object.assign(process.env, job.variables);
  const project = await prepare(job.setup, surroundings);
  let [imported, loaded, requiring] = [false, false, 0];
  const variables = watchVariables(files, () => loaded && requiring === 0);
  const { seen: looks, watchPromises } = watchFiles(job, counters.isLoading);
  if (job.folder) process.chdir(job.folder);

  const shared = new Part();
  /** @type {Map<any, Part>} */
  const parts = new Map();
  /** @type {Set<string>} */
  const touched = new Set();
  /** @type {{stray: Part['failure'], uncaught: boolean, open: string | null, only: boolean}} */
  const whole = { stray: null, uncaught: false, open: null, only: false };
  /** @type {[number, unknown][]} */
  const observed = [];
  let current = shared;
  let calls = 0;
  let isOfPromise = false;

  /** @param {Part} next */
  function enter(next) {
    current.counts.push(...counters.take());
    current.called ||= counters.calls() > calls;
    calls = counters.calls();
    current = next;
  }

  /** @param {unknown} error */
  function stray(error) {
    whole.stray ??= describeFailure(error, files[0]);
  }

  function finish() {
    const cases = [...parts.values()];
    const used = { touched: [...touched], variables: variables.report() };
    send({ done: { ...whole, ...looks, ...used, observed, shared, cases } });
    // The host ends this process, once the sandbox has had its last look.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  }

  /** @param {string} source */
  function touch(source) {
    const lesser = touched.has(source) ? undefined : { chance: 'id', clock: 'stamp' }[source];
    touched.add(lesser && isRendererCalling() ? lesser : source);
  }
  const chance = watchChance(job.chance, touch);
  const advanceClock = watchClock(job.clock, touch);
  watchMachine(job.elsewhere, () => touched.add('machine'));
  const leftovers = watchLeftovers(counters.isLoading, advanceClock);
  wrap(process, 'cwd', (original) => (touched.add('folder'), original()));
  wrap(process, 'exit', (_, [code]) => {
    const error = new Error(`process.exit(${code ?? ''}) was called, which would end the suite`);
    stray(error);
    throw error;
  });

  const marks = {
    ...watchMistakes(files, (what) => (current.mistake ??= clip(what, 200))),
    counters: counters.of,
    /** Marks the start of an ES module's body. */
    loaded() {
      if (!imported) [counters, leftovers].forEach((watcher) => watcher.loaded());
      if (!imported) Object.assign(looks, { missed: false, listed: null });
      imported = true;
    },
    /** @type {<T>(site: number, value: T) => T} Wraps each assertion that can tell something. */
    site(site, value) {
      if (job.sabotage) assert.fail('made to fail');
      if (!current.sites.includes(site) && !isOfPromise) current.sites.push(site);
      isOfPromise = false;
      return value;
    },
    /** @type {<T>(value: T) => T} Wraps what an assertion only wants to be there. */
    truthy: (value) => ((isOfPromise = value instanceof Promise), value),
    /** @type {(site: number, actual: unknown, check: (actual: unknown) => void) => void} For pinning. */
    observe(site, actual, check) {
      try {
        check(actual);
      } catch {
        observed.push([site, asData(actual)]);
      }
    },
    mocha: mochaModule(
      () =>
        project?.api?.exports ??
        Module.createRequire(`${surroundings.folder}/`)('./node_modules/mocha'),
    ),
  };
  Object.defineProperty(globalThis, '__testwright', { value: marks });
  wrap(Module, '_load', (original, given) => {
    if (given[0] === 'crypto' || given[0] === 'node:crypto') chance.watchCrypto();
    if (given[0] === 'fs/promises' || given[0] === 'node:fs/promises') watchPromises();
    if (given[0] === 'perf_hooks' || given[0] === 'node:perf_hooks') void performance;
    requiring++;
    try {
      return given[0] === 'mocha' ? marks.mocha : original(...given);
    } finally {
      requiring--;
    }
  });

  /** @type {any} */
  let runner = null;
  process.on('uncaughtException', (error) => {
    whole.uncaught = true;
    if (runner?.state !== 'running') stray(error);
  });
  process.on('unhandledRejection', (reason) => {
    if (whole.stray) return;
    stray(reason);
    if (runner?.state === 'running') runner.uncaught(reason);
  });

  const loader = install(job.setup, { ...surroundings, project }, counters.whileLoading);
  try {
    for (const file of files) {
      if (job.setup.tests[file].esm) {
        chance.watchCrypto();
        watchPromises();
        void performance;
      }
      await loader.load(file);
    }
  } catch (error) {
    shared.failure = describeFailure(error, files[0]);
    return finish();
  }

  loaded = true;
  sayLoaded();
  const cases = casesOf(root);
  for (const test of cases) parts.set(test, new Part());
  send({
    titles: cases.map((test) =>
      test.titlePath().map((/** @type {string} */ title) => clip(title, 400)),
    ),
  });
  whole.only = root.hasOnly();
  root.filterOnly = () => {};
  if (job.only !== null) {
    const only = cases[job.only];
    rearrange(root, (tests, suites) => [tests.filter((test) => test === only), suites]);
  } else if (job.order > 0) {
    rearrange(root, (tests, suites) => [reorder(tests, job.order), reorder(suites, job.order)]);
  }

  /** @param {any} test */
  const partOf = (test) => parts.get(test.retriedTest?.() ?? test);
  runner = new Runner(root);
  runner.on('test', (/** @type {any} */ test) => {
    enter(partOf(test) ?? shared);
    chance.beginCase();
    send({ begin: cases.indexOf(test) });
  });
  runner.on('hook', (/** @type {any} */ hook) => {
    if (/^"(before|after) all"/.test(hook.title)) enter(shared);
  });
  runner.on('pass', (/** @type {any} */ test) => ((partOf(test) ?? shared).state ??= 'passed'));
  runner.on('pending', (/** @type {any} */ test) => ((partOf(test) ?? shared).state = 'pending'));
  runner.on('fail', (/** @type {any} */ runnable, /** @type {unknown} */ error) => {
    const part = partOf(runnable) ?? current;
    part.state = 'failed';
    part.failure ??= describeFailure(error, files[0]);
  });
  // Mocha can report a second done() after the run, by throwing.
  await new Promise((resolve) => runner.run(resolve));
  runner.dispose();
  enter(new Part());
  whole.open = await leftovers.drain(stray);
  try {
    process.emit('beforeExit', 0);
    process.emit('exit', 0);
  } catch (error) {
    stray(error);
  }
  finish();
}

module.exports = { main };
