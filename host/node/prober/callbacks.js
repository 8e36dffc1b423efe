// Watches what the package does with the functions that a program hands it.
'use strict';

/**
 * @typedef {object} Use
 * @property {string} manner A `spy` records what it gets, one that `answers` calls a function that it is handed, and any other is `deaf`. One that `nods` answers with nothing, and one that `settles` is a promise's executor.
 * @property {number} arity How many of its arguments it looks at.
 * @property {Function} original
 * @property {unknown[][]} calls
 * @property {boolean} gaveNaN
 */

const MANNERS = ['spy', 'answers', 'nods', 'settles', 'deaf'];

/** @type {WeakMap<Function, Function>} What each stand-in stands for. */
const originals = new WeakMap();

/** @type {WeakSet<Function>} Those whose source has been read. */
const quoted = new WeakSet();

/** So that no stand-in shows in a result. */
function hideStandIns() {
  Function.prototype.toString = new Proxy(Function.prototype.toString, {
    apply(target, self) {
      const original = originals.get(self);
      if (original) quoted.add(original);
      return Reflect.apply(target, original ?? self, []);
    },
  });
}

/**
 * @param {Function} original
 * @param {(given: unknown[]) => void} onCall
 * @param {(result: unknown) => void} [onResult]
 */
function standIn(original, onCall, onResult) {
  const watched = new Proxy(original, {
    apply(target, self, given) {
      onCall(given);
      const result = Reflect.apply(target, self, given);
      onResult?.(result);
      return result;
    },
  });
  originals.set(watched, original);
  return watched;
}

/** @param {Use} use Whether the function is of another sort than its caller expects. */
function isMiscast({ manner, arity, calls, gaveNaN }) {
  if (calls.length === 0 || manner === 'answers' || manner === 'nods') return false;
  if (manner === 'settles') return calls.some((given) => typeof given[0] !== 'function');
  if (gaveNaN || calls.every((given) => given.length < arity)) return true;
  if (calls.some((given) => typeof given.at(-1) === 'function')) return true;
  const recordsNothing = calls.every((given) => given[arity - 1] === undefined);
  const missesResult = calls.every((given) => given[0] === null && given[arity] != null);
  const missesAll = arity === 0 && calls.every((given) => given.some((one) => one != null));
  return (
    manner === 'spy' && ((arity > 0 && recordsNothing) || (arity < 2 && missesResult) || missesAll)
  );
}

/** @param {Use} use Whether it answers with nothing where a result is awaited beside the error. */
function isCurt({ manner, calls }) {
  const wantsResult = (/** @type {unknown} */ next) =>
    typeof next === 'function' && next.length > 1;
  return manner === 'nods' && calls.some((given) => wantsResult(given.at(-1)));
}

/** The tools for one run, and what they have seen. */
function watchCallbacks() {
  /** @type {Use[]} */
  const uses = [];
  const tool = (/** @type {string} */ manner) => (/** @type {Function} */ original) => {
    /** @type {Use} */
    const use = { manner, original, arity: original.length, calls: [], gaveNaN: false };
    uses.push(use);
    return standIn(
      original,
      (given) => use.calls.length < 20 && use.calls.push(given),
      (result) => (use.gaveNaN ||= Number.isNaN(result)),
    );
  };
  return {
    tools: Object.fromEntries(MANNERS.map((manner) => [manner, tool(manner)])),
    miscast: () => uses.some(isMiscast),
    curt: () => uses.some(isCurt),
    quotes: () => uses.some(({ original, calls }) => quoted.has(original) && calls.length === 0),
    idle: () => uses.filter(({ calls }) => calls.length === 0).length,
  };
}

module.exports = { originals, hideStandIns, standIn, watchCallbacks };
