// Watches the event loop: what has been started, and when nothing more can happen.
'use strict';

const { createHook, executionAsyncId } = require('node:async_hooks');
const { wrap } = require('../runner/wrap.js');

const { setTimeout, setImmediate, clearTimeout } = globalThis;

/** Timers, and the handles of watchers, child processes and sockets. */
const LASTING = /^(Timeout|STATWATCHER|(FSEVENT|PROCESS|UDP|(TCP|PIPE)(SERVER)?)WRAP)$/;

/** In milliseconds: how long reads and writes may go on after a case, and how often to look. */
const [PATIENCE, STEP] = [500, 2];

/** @type {any[]} What has been started since the package loaded. */
let started = [];
/** @type {any[]} What it started as it loaded. */
let ofPackage = [];
let isOurs = false;
/** Rises with all that is started, a promise too. */
let activity = 0;
let onIdle = () => {};

const loop = {
  /** Whether some work has refused to end, so that only another process is rid of it. */
  isClogged: false,
  /** Whether the package as last loaded has started nothing that is stopped from here. */
  isCalm: true,
};

// Opened now, so that no case is taken to have opened them.
void [process.stdout, process.stderr];
createHook({
  init(_, type, __, resource) {
    if (!isOurs) activity++;
    if (!isOurs && LASTING.test(type) && 'hasRef' in resource) started.push(resource);
  },
}).enable();

// Node's own `beforeExit` is kept from the package, which under mocha hears none until the end.
wrap(process, 'emit', (original, given) =>
  given[0] === 'beforeExit' && executionAsyncId() === 0 ? onIdle() : original(...given),
);

/** @param {() => void} listener Called each time that Node has nothing left to wait for. */
const whenIdle = (listener) => void (onIdle = () => setImmediate(listener));

/** @type {(fire: () => void, wait: number) => any} A timer that does not keep Node waiting. */
function setAlarm(fire, wait) {
  isOurs = true;
  const timer = setTimeout(fire, wait).unref();
  isOurs = false;
  return timer;
}

/**
 * An open server keeps Node waiting, even where both ends of each connection wait for the other.
 * @param {number} quiet For how many milliseconds nothing must have happened.
 * @returns {() => void} Ends the watch.
 */
function watchSockets(quiet) {
  /** @type {any} */
  let alarm;
  (function look(before = -1) {
    const isOpen = (/** @type {string} */ kind) => /^(TCP|Pipe|TTY)\w*Wrap$/.test(kind);
    if (activity === before && process.getActiveResourcesInfo().every(isOpen)) onIdle();
    const now = activity;
    alarm = setAlarm(() => look(now), quiet);
  })();
  return () => clearTimeout(alarm);
}

/** @param {any} resource */
const isTimer = (resource) => '_idleTimeout' in resource;

/**
 * Has Node wait for what it was told not to wait for. Under mocha, the case's timeout does that.
 * @param {number} timeout
 * @returns {boolean} Whether there was any such thing.
 */
function hold(timeout) {
  const loose = [...ofPackage, ...started].filter((one) => !one.hasRef());
  for (const one of loose) if (!isTimer(one) || one._idleTimeout < timeout) one.ref();
  return loose.some((one) => one.hasRef());
}

/** Lets reads and writes end. Timers are cancelled, and handles are not waited for. */
async function drain() {
  let alarm;
  await new Promise((resolve) => {
    whenIdle(() => resolve(null));
    (function release(waited = 0) {
      loop.isCalm &&= started.every((one) => one._destroyed);
      started.filter(isTimer).forEach(clearTimeout);
      started = started.filter((one) => !isTimer(one));
      for (const one of [...ofPackage, ...started]) one.unref();
      if ((loop.isClogged ||= waited > PATIENCE)) setImmediate(resolve);
      else alarm = setAlarm(() => release(waited + STEP), STEP);
    })();
  });
  clearTimeout(alarm);
  onIdle = () => {};
}

/** @param {any} resource A socket is destroyed whole, or a pool would hand it out again. */
function stop(resource) {
  const key = Object.getOwnPropertySymbols(resource).find(
    (one) => one.description === 'owner_symbol',
  );
  if (key && resource[key]?.destroy) resource[key].destroy();
  else resource.close();
}

/** Stops all that has been started since the package loaded. */
async function sweep() {
  for (const one of ofPackage) one.unref();
  if (started.length === 0) return;
  started.splice(0).forEach(stop);
  await drain();
}

/** @param {() => Promise<void>} load What it starts runs on until the next load. */
async function whileLoading(load) {
  started.push(...ofPackage.splice(0));
  await sweep();
  await load();
  ofPackage = started.splice(0);
  loop.isCalm = ofPackage.length === 0;
}

module.exports = { loop, whenIdle, watchSockets, setAlarm, hold, drain, sweep, whileLoading };
