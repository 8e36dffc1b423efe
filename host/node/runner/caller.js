// Tells whose code has called a function that we watch.
'use strict';

const RENDERER = /\/node_modules\/(react|react-dom|scheduler|jsdom|happy-dom)\//;

/** @returns {(string | null)[]} The file of each frame, from the function that has asked. */
function files() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, {
    stackTraceLimit: 10,
    prepareStackTrace: (/** @type {any[]} */ ...all) => all[1],
  });
  /** @type {{stack?: NodeJS.CallSite[]}} */
  const holder = {};
  Error.captureStackTrace(holder, files);
  // What the runner's own helper does, the test that called it does.
  const frames = (holder.stack ?? []).filter((one) => !one.getFunctionName()?.endsWith('stubEnv'));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return frames.slice(1).map((frame) => frame.getFileName());
}

/** @returns {string} The file of the first frame outside that of the function which asks. */
function caller() {
  const all = files();
  return all.find((file) => file && file !== all[0]) ?? 'node:';
}

/**
 * Whether React or the page has made the call, as they do for keys and stamps of their own. Our own
 * frames are of a bundle, which has no path.
 */
function isRendererCalling() {
  const foreign = files().find((one) => one?.includes('/') && !one.startsWith('node:'));
  return RENDERER.test(foreign ?? '');
}

module.exports = { caller, isRendererCalling };
