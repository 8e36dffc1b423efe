// The probe's worker: loads the package once, then runs the programs that the host sends.
'use strict';

const path = require('node:path');
const { receive, send, takeJob, clip } = require('../channel.js');
const loader = require('../loader.js');
const { watchChance } = require('../runner/chance.js');
const { watchClock } = require('../runner/clock.js');
const { hide } = require('./privacy.js');
const { watchErrors } = require('./errors.js');
const { execute } = require('./execute.js');
const goals = require('./goals.js');
const { probe, refill } = require('./signs.js');
const { enclose, world } = require('./world.js');

/**
 * @typedef {object} Job
 * @property {import('../hooks.js').Setup} setup Its one test exports `compile`.
 * @property {string} root
 * @property {[string, boolean][]} targets The code for each function, and whether it is a class.
 * @property {Record<string, string[]>} hidden The private members of each class, by its name.
 * @property {Parameters<typeof watchChance>[0]} chance
 * @property {import('../runner/clock.js').Plan} clock
 * @property {string | null} zone
 */

async function main() {
  /** @type {Job} */
  const job = takeJob();
  if (job.zone) process.env.TZ = job.zone;
  Object.defineProperty(globalThis, '__probe', { value: { ...probe, tick() {} }, writable: true });
  Object.defineProperty(globalThis, '__testwright', { value: { counters: goals.counters } });
  const run = { varies: false };
  const chance = watchChance(job.chance, () => (run.varies = true));
  watchClock(job.clock, () => (run.varies = true));
  chance.watchCrypto();
  watchErrors();
  hide(job.hidden);
  enclose(job.root);

  const importModule = (/** @type {string} */ url) => import(url);
  const loadTest = loader.install(job.setup, { folder: path.dirname(__dirname), importModule });
  const [file] = Object.keys(job.setup.tests);

  /** @returns {Promise<import('./execute.js').Known>} */
  async function load() {
    for (const name of Object.keys(require.cache)) {
      if (name.startsWith(`${job.root}/`) && !name.includes('/node_modules/', job.root.length))
        delete require.cache[name];
    }
    // Loading may take as many turns as it likes.
    Reflect.set(globalThis, '__probe', { ...probe, tick() {} });
    const { compile } = await loadTest(file);
    Reflect.set(globalThis, '__probe', probe);
    const [targets, classes] = [new Map(), new Map()];
    for (const [number, [code, isClass]] of job.targets.entries()) {
      try {
        refill();
        const value = compile(code);
        targets.set(value, number);
        if (isClass) classes.set(value.prototype, code);
      } catch {
        // Its programs will fail too.
      }
    }
    return { compile, targets, classes };
  }

  let known = await load();
  send({ loaded: goals.take() });
  for (let batch = receive(); batch; batch = receive()) {
    world.spoiled ||= batch.afresh;
    for (const text of batch.programs) {
      // Loading asks the host questions, so it cannot follow a batch's last answer.
      if (world.spoiled) known = await load();
      run.varies = false;
      chance.beginCase();
      send({ ran: { ...(await execute(text, known, batch.closely)), ...run } });
    }
  }
}

main().catch((error) => send({ failed: clip(String(error), 600) }));
