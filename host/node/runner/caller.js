// Tells whose code has called a function that we watch.
'use strict';

/** @returns {string} The file of the first frame outside our own code. */
function caller() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, {
    stackTraceLimit: 8,
    prepareStackTrace: (/** @type {any[]} */ ...all) => all[1],
  });
  /** @type {{stack?: NodeJS.CallSite[]}} */
  const holder = {};
  Error.captureStackTrace(holder, caller);
  // What the runner's own helper does, the test that called it does.
  const frames = (holder.stack ?? []).filter((one) => !one.getFunctionName()?.endsWith('stubEnv'));
  const files = frames.map((frame) => frame.getFileName());
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return files.find((file) => file && file !== files[0]) ?? 'node:';
}

module.exports = { caller };
