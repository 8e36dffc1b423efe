// The functions through which the package reaches the outside, and their replacement for one run.
'use strict';

const { isBuiltin, syncBuiltinESMExports } = require('node:module');
const { promisify } = require('node:util');
const { attempt } = require('../describe.js');
const { bar, world } = require('../world.js');

/**
 * @typedef {object} Seam
 * @property {string} code The host's name for it.
 * @property {string | null} module Null for a global.
 * @property {string[]} keys From there to the function.
 * @property {'own' | 'passage' | 'outside' | 'harmless' | 'missing'} kind The host's `Kind`.
 */

/** @type {Map<string, {holder: any, key: string, kind: string}>} By code. */
const found = new Map();

/** @type {Map<string, any>} What stands in for each in this run. */
const standIns = new Map();

/** @type {Set<string>} Those that have been called in this run. */
const called = new Set();

/** @type {string[]} Those that are at work, the outermost first. */
let entered = [];

/** @type {string[] | null} The same, when the run first reached for what it may not. */
let atBar = null;

/** @type {WeakSet<Function>} */
const wrappers = new WeakSet();

/** @type {(seam: Seam, original: Function) => Function} */
function switchable({ code, kind }, original) {
  const isWatched = Function.prototype.toString.call(original).includes('__probe');
  const isOurs = kind === 'passage' || (kind === 'own' && isWatched);
  return new Proxy(original, {
    // It would lead `promisify` past the stand-in.
    get: (target, key) => (key === promisify.custom ? undefined : Reflect.get(target, key)),
    apply(target, self, given) {
      if (!world.running) return Reflect.apply(target, self, given);
      called.add(code);
      if (standIns.has(code)) return Reflect.apply(standIns.get(code), self, given);
      if (kind === 'harmless') return Reflect.apply(target, self, given);
      const run = entered;
      run.push(code);
      const leave = () => {
        if (world.barred) atBar ??= [...run];
        run.splice(run.lastIndexOf(code), 1);
      };
      let result;
      try {
        if (!isOurs) bar(`it calls ${code}()`);
        result = Reflect.apply(target, self, given);
        return result;
      } finally {
        if (result instanceof Promise) result.then(leave, leave);
        else leave();
      }
    },
  });
}

/**
 * Comes before the rest of the package loads, which may take hold of the functions.
 * @param {Seam[]} seams
 * @param {(module: string) => Promise<any>} load
 */
async function watchSeams(seams, load) {
  for (const seam of seams) {
    const { module, keys, code, kind } = seam;
    const start = !module ? globalThis : isBuiltin(module) ? require(module) : await load(module);
    if (!start) continue;
    // To `require`, a CommonJS module is its own default export.
    const step = (/** @type {any} */ from, /** @type {string} */ key) =>
      key === 'default' ? (from?.default ?? from) : from?.[key];
    const [holder, key] = [keys.slice(0, -1).reduce(step, start), keys[keys.length - 1]];
    if (Object(holder) !== holder) continue;
    const original = attempt(() => holder[key]);
    found.set(code, { holder, key, kind });
    if (typeof original !== 'function' || wrappers.has(original) || kind === 'missing') continue;
    const value = switchable(seam, original);
    wrappers.add(value);
    const about = { value, writable: true, configurable: true };
    if (!Reflect.defineProperty(holder, key, about)) Reflect.set(holder, key, value);
  }
  if (seams.some(({ module }) => module && isBuiltin(module))) syncBuiltinESMExports();
}

/** @type {Record<string, import('./stage.js').Act>} */
const acts = {
  stub(stage, code, [, value]) {
    const { holder, key, kind } = found.get(code) ?? { holder: {}, key: '' };
    if (kind === 'missing') {
      const was = Object.getOwnPropertyDescriptor(holder, key);
      const get = () => (called.add(code), value);
      Object.defineProperty(holder, key, { get, configurable: true });
      stage.undoings.push(() =>
        was ? Object.defineProperty(holder, key, was) : Reflect.deleteProperty(holder, key),
      );
    }
    standIns.set(code, value);
    stage.uses.push(() => called.has(code));
    stage.undoings.push(() => standIns.delete(code));
  },
};

function forgetCalls() {
  called.clear();
  [entered, atBar] = [[], null];
}

/**
 * @param {boolean} hasEnded
 * @param {string} thrown The message of its error.
 * @returns {unknown[][]} Hints at the seams that a stub would get the run past.
 */
function seamHints(hasEnded, thrown) {
  const stuck = atBar ?? (hasEnded ? [] : entered);
  const isLoose = (/** @type {string} */ code) =>
    found.get(code)?.kind === 'harmless' && !standIns.has(code);
  const missed = [...found].filter(
    ([, { kind, key }]) => kind === 'missing' && thrown.includes(key),
  );
  const lists = [
    ...missed.map(([code]) => [code]),
    ...(stuck.length > 0 ? [stuck] : []),
    ...[...called].filter(isLoose).map((one) => [one]),
  ];
  return lists.map((codes) => ['need', 'stub', codes]);
}

module.exports = { acts, standIns, watchSeams, forgetCalls, seamHints };
