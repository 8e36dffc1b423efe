/* exported __testwrightTally */

/**
 * Appended to each instrumented file in a copy of the package. A runner may isolate its tests or
 * kill its workers, so a counter goes straight to a log the first time that it rises.
 * @param {string} log
 * @param {string} file
 * @param {number} statements
 * @param {number} functions
 * @param {number[]} arms How many each branch has.
 */
function __testwrightTally(log, file, statements, functions, arms) {
  // Tests often replace the `fs` that `require` gives.
  const { appendFileSync } = process.getBuiltinModule?.('fs') ?? require('fs');
  /** @param {number[]} rises */
  const note = (rises) => appendFileSync(log, `${JSON.stringify([file, rises])}\n`);
  let next = 0;
  /** @param {number} length */
  function counters(length) {
    const group = {};
    for (let key = 0; key < length; key++) {
      const place = next++;
      const set = () => {
        Object.defineProperty(group, key, { value: 1, writable: true });
        note([place, 1]);
      };
      Object.defineProperty(group, key, { get: () => 0, set, configurable: true });
    }
    return group;
  }
  note([]);
  return { s: counters(statements), f: counters(functions), b: arms.map(counters) };
}
