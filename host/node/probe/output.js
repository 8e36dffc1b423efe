// Takes what a run prints, in the way that its test would.
'use strict';

const METHODS = /** @type {const} */ (['log', 'info', 'warn', 'error']);
const MOST_LINES = 20;

/**
 * A package that took hold of a method before this is not heard, and no test would hear it.
 * @returns {{lines: () => [string, unknown[][]] | null, stop: () => void}}
 *   `lines` gives the first method that was used, and the arguments of each use.
 */
function overhear() {
  /** @type {Map<string, unknown[][]>} */
  const heard = new Map();
  const originals = METHODS.map((method) => console[method]);
  for (const method of METHODS) {
    console[method] = (...parts) => {
      const lines = heard.get(method) ?? [];
      heard.set(method, lines);
      if (lines.length <= MOST_LINES) lines.push(parts);
    };
  }
  return {
    lines: () => [...heard][0] ?? null,
    stop: () => METHODS.forEach((method, place) => (console[method] = originals[place])),
  };
}

module.exports = { overhear, MOST_LINES };
