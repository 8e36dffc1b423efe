// Watches what the package does with the functions that a program hands it.
'use strict';

/**
 * @typedef {object} Use
 * @property {string} manner A `spy` records what it gets, and one that `continues` then calls its last argument with nothing. One that `answers` calls a function that it is handed, one that `settles` is a promise's executor, and any other is `plain`.
 * @property {number} arity How many of its arguments it looks at.
 * @property {Function} original
 * @property {unknown[][]} calls
 * @property {boolean} gaveNaN
 */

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

/** @param {Use} use Whether the function is of another sort than its caller expects. */
function isMiscast({ manner, arity, calls, gaveNaN }) {
  if (calls.length === 0 || manner === 'answers') return false;
  // It answers with nothing where a result is awaited beside the error.
  if (manner === 'continues') return calls.some((given) => Object(given.at(-1)).length > 1);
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

/** Those of one run. */
class Callbacks {
  /** @type {Use[]} */
  uses = [];

  /** @type {(manner: string, original: Function) => Function} */
  watch(manner, original) {
    /** @type {Use} */
    const use = { manner, original, arity: original.length, calls: [], gaveNaN: false };
    this.uses.push(use);
    const watched = new Proxy(original, {
      apply(target, self, given) {
        if (use.calls.length < 20) use.calls.push(given);
        const result = Reflect.apply(target, self, given);
        use.gaveNaN ||= Number.isNaN(result);
        return result;
      },
    });
    originals.set(watched, original);
    return watched;
  }

  records() {
    return this.uses.some(({ manner }) => manner === 'spy' || manner === 'continues');
  }

  miscast() {
    return this.uses.some(isMiscast);
  }

  quotes() {
    return this.uses.some(({ original, calls }) => quoted.has(original) && calls.length === 0);
  }

  idle() {
    return this.uses.some(({ calls }) => calls.length === 0);
  }
}

module.exports = { originals, hideStandIns, Callbacks };
