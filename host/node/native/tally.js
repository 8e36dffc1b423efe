/* exported __testwrightTally */

/**
 * Appended to each instrumented file in a copy of the package. A runner may isolate its tests or
 * kill its workers, so a counter goes straight to a log the first time that it rises.
 * @param {string} log
 * @param {string} file
 */
function __testwrightTally(log, file) {
  // Tests often replace the `fs` that `require` gives.
  const { appendFileSync } = (process.getBuiltinModule || require)('fs');
  /** @param {number[]} rises */
  const note = (rises) => appendFileSync(log, `${JSON.stringify([file, rises])}\n`);
  /** @type {Record<number, boolean>} */
  const noted = {};
  note([]);
  return (/** @type {number} */ place) => {
    if (noted[place]) return;
    noted[place] = true;
    note([place, 1]);
  };
}
