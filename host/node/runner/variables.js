// Notes which variables are read and changed, and by whom. The sandbox hides the user's own.
'use strict';

const { caller } = require('./caller.js');

/** @typedef {'loading' | 'running' | 'saved' | 'changed'} Use As the host's `Variables` has them. */

/** What these read are settings of the tests themselves. */
const TOOLS = /\/node_modules\/(supertest|superagent|light-my-request|@testing-library)\//;

/**
 * @param {string[]} tests The test files.
 * @param {() => boolean} isRunning Whether the package has loaded, and loads nothing now.
 * @param {(name: string) => void} [overhear] Is told of each reading.
 */
function watchVariables(tests, isRunning, overhear) {
  /** @type {Record<Exclude<Use, 'changed'>, Set<string>>} */
  const used = { loading: new Set(), running: new Set(), saved: new Set() };
  /** @type {Map<string, string | undefined>} What a test has set, with what it was before. */
  const own = new Map();
  /** @type {Set<string>} What was set while loading with no look at what it was, as in a set-up file. */
  const fixed = new Set();
  const names = tests.map((file) => file.slice(file.lastIndexOf('/')));
  const isTest = (/** @type {string} */ file) => names.some((name) => file.endsWith(name));
  let real = process.env;

  /** @param {string | symbol} name */
  function read(name) {
    const usual = isRunning() ? used.running : used.loading;
    if (
      typeof name !== 'string' ||
      name in Object.prototype ||
      name === 'toJSON' ||
      name === 'then'
    )
      return;
    overhear?.(name);
    if (own.has(name) || usual.has(name) || fixed.has(name)) return;
    const file = caller();
    if (file.startsWith('node:') || TOOLS.test(file)) return;
    (isTest(file) ? used.saved : usual).add(name.toWellFormed());
  }

  /** @param {string | symbol} name */
  function change(name) {
    if (typeof name !== 'string' || own.has(name)) return;
    if (isRunning() || isTest(caller())) own.set(name, real[name]);
    else if (!used.loading.has(name) && !used.loading.has('*')) fixed.add(name);
    // One that is deleted and not put back shows only where it was set.
    if (own.has(name)) used.saved.add(name.toWellFormed());
  }

  /** @type {ProxyHandler<NodeJS.ProcessEnv>} */
  const traps = {
    get: (all, name) => (read(name), Reflect.get(all, name)),
    has: (all, name) => (read(name), Reflect.has(all, name)),
    getOwnPropertyDescriptor(all, name) {
      // To list them all is to ask this about each.
      if (!(name in all)) read(name);
      return Reflect.getOwnPropertyDescriptor(all, name);
    },
    ownKeys: (all) => (read('*'), Reflect.ownKeys(all)),
    set: (all, name, value) => (change(name), Reflect.set(all, name, value)),
    deleteProperty: (all, name) => (change(name), Reflect.deleteProperty(all, name)),
  };
  let watched = new Proxy(real, traps);
  const targets = new WeakMap([[watched, real]]);
  Object.defineProperty(process, 'env', {
    get: () => watched,
    set(given) {
      const next = targets.get(given) ?? given;
      for (const name of Object.keys({ ...real, ...next }))
        if (real[name] !== next[name]) change(name);
      [real, watched] = [next, targets.has(given) ? given : new Proxy(next, traps)];
      targets.set(watched, real);
    },
  });

  return {
    /** @returns {Record<Use, string[]>} */
    report: () => ({
      loading: [...used.loading],
      running: [...used.running],
      saved: [...used.saved],
      changed: [...own]
        .filter(([name, was]) => real[name] !== was)
        .map(([name]) => name.toWellFormed()),
    }),
    /** Gives those that were read or set while running, puts them back, and starts afresh. */
    take() {
      if (used.running.size + own.size === 0) return [];
      const all = [...used.running, ...[...own.keys()].map((name) => name.toWellFormed())];
      for (const [name, was] of own) {
        if (was === undefined) delete real[name];
        else real[name] = was;
      }
      [used.running, own].forEach((one) => one.clear());
      return all;
    },
  };
}

module.exports = { watchVariables };
