// Watches what the package does with the functions that a program hands it.
'use strict';

/**
 * @typedef {object} Use
 * @property {string} manner A `spy` records what it gets, one that `answers` calls a function that it is handed, and any other is `deaf`.
 * @property {number} arity How many of its arguments it looks at.
 * @property {unknown[][]} calls
 */

/** @type {WeakMap<Function, Function>} What each stand-in stands for. */
const originals = new WeakMap();

/** So that no stand-in shows in a result. */
function hideStandIns() {
  Function.prototype.toString = new Proxy(Function.prototype.toString, {
    apply: (target, self) => Reflect.apply(target, originals.get(self) ?? self, []),
  });
}

/**
 * @param {Function} original
 * @param {(given: unknown[]) => void} onCall
 */
function standIn(original, onCall) {
  const watched = new Proxy(original, {
    apply: (target, self, given) => (onCall(given), Reflect.apply(target, self, given)),
  });
  originals.set(watched, original);
  return watched;
}

/** @param {Use} use Whether the function is of another sort than its caller expects. */
function isMiscast({ manner, arity, calls }) {
  if (calls.length === 0 || manner === 'answers') return false;
  if (calls.some((given) => typeof given.at(-1) === 'function')) return true;
  const recordsNothing = calls.every((given) => given[arity - 1] === undefined);
  const missesResult = calls.every((given) => given[0] === null && given[arity] != null);
  const missesAll = arity === 0 && calls.every((given) => given[0] != null);
  return (
    manner === 'spy' && ((arity > 0 && recordsNothing) || (arity < 2 && missesResult) || missesAll)
  );
}

/** The tools for one run, and what they have seen. */
function watchCallbacks() {
  /** @type {Use[]} */
  const uses = [];
  const tool = (/** @type {string} */ manner) => (/** @type {Function} */ original) => {
    /** @type {Use} */
    const use = { manner, arity: original.length, calls: [] };
    uses.push(use);
    return standIn(original, (given) => use.calls.length < 20 && use.calls.push(given));
  };
  return {
    tools: { spy: tool('spy'), answers: tool('answers'), deaf: tool('deaf') },
    miscast: () => uses.some(isMiscast),
    idle: () => uses.filter(({ calls }) => calls.length === 0).length,
  };
}

module.exports = { originals, hideStandIns, standIn, watchCallbacks };
