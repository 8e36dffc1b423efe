/* exported __testwrightTally */
/* global __testwrightRecorder */

/**
 * Appended to each instrumented file in a copy of the package. A runner may isolate its tests or
 * kill its workers, so a counter goes straight to a log the first time that it rises. So do the
 * calls that led there.
 * @param {string} log
 * @param {string} file
 */
function __testwrightTally(log, file) {
  const MOST_RECORDED = 300;
  // Tests often replace the `fs` that `require` gives.
  const builtIn = process.getBuiltinModule || require;
  const { appendFileSync } = builtIn('fs');
  /** @param {unknown} line */
  const note = (line) => appendFileSync(log, `${JSON.stringify(line)}\n`);
  const key = Symbol.for('testwright.recorder');
  if (!(key in globalThis)) {
    // @ts-expect-error It is appended too.
    const value = __testwrightRecorder(builtIn('util').types, note);
    Object.defineProperty(globalThis, key, { value, configurable: true, writable: true });
  }
  const recorder = Reflect.get(globalThis, key);
  /** @type {Record<number, number>} */
  const counts = {};
  note([file, []]);
  /** @type {(place: number, receiver?: unknown, given?: ArrayLike<unknown>) => boolean} */
  return (place, receiver, given) => {
    if (given) return recorder.record(file, place, receiver, given);
    counts[place] = (counts[place] || 0) + 1;
    if (counts[place] === 1) {
      note([file, [place, 1]]);
      recorder.keep();
    }
    return counts[place] <= MOST_RECORDED;
  };
}
