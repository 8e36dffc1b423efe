// Notices when the error that a test catches is its own, and not the package's.
'use strict';

/**
 * @param {string[]} files The test files.
 * @param {(what: string) => void} note
 */
function watchMistakes(files, note) {
  const names = files.map((file) => `${file.slice(file.lastIndexOf('/'))}:`);

  /** @param {any} error */
  function caught(error) {
    if (!(error instanceof Error)) return;
    const isMistake =
      error.name === 'AssertionError' ||
      error instanceof ReferenceError ||
      (error instanceof TypeError && /is not a (function|constructor)$/.test(error.message));
    const frame = isMistake && /^ +at .*/m.exec(String(error.stack))?.[0];
    if (frame && names.some((name) => frame.includes(name))) note(String(error).split('\n')[0]);
  }

  /** @param {unknown} error */
  function rethrow(error) {
    caught(error);
    throw error;
  }

  /** @param {any} value */
  const watched = (value) => (value instanceof Promise ? value.catch(rethrow) : value);

  return {
    caught,
    /** Stands before a `throw` that says "this should not be reached". */
    thrown: () => note('its own `throw`'),
    /** @param {any} handler Of a rejection. */
    handler: (handler) =>
      typeof handler === 'function'
        ? (/** @type {unknown} */ error) => (caught(error), handler(error))
        : handler,
    /** @param {any} attempt What is expected to throw or to be rejected. */
    attempt(attempt) {
      if (typeof attempt !== 'function') return watched(attempt);
      return () => {
        try {
          return watched(attempt());
        } catch (error) {
          return rethrow(error);
        }
      };
    },
  };
}

module.exports = { watchMistakes };
