// Plays out what a test left running, so that a late failure shows without the wait.
'use strict';

const { subscribe } = require('node:diagnostics_channel');
const nodeTimers = require('node:timers');
const promisedTimers = require('node:timers/promises');
const { wrap } = require('./wrap.js');

const { setTimeout, setImmediate, clearTimeout } = globalThis;
const { now } = Date;
const activeResources = process.getActiveResourcesInfo;

/** In milliseconds: how long real work may go on, and how far timers are wound forward. */
const PATIENCE = 1000;
const HORIZON = 60_000;
const MOST_FIRINGS = 200;

/** The standard streams, which hold nothing open, and servers, which never end by themselves. */
const STREAM = /^(Pipe|TTY)Wrap$/;
const LISTENER = /Server|UDP|FSEvent|StatWatcher/;

/**
 * @param {() => boolean} isLoading
 * @param {(milliseconds: number) => void} advanceClock
 */
function watchLeftovers(isLoading, advanceClock) {
  /** @type {Map<any, {due: number, repeats: boolean, fire: () => void}>} */
  const timers = new Map();
  /** @type {any[]} Those that the package starts as it loads are not the test's doing. */
  const ofPackage = [];
  let skipped = 0;

  for (const name of ['setTimeout', 'setInterval']) {
    wrap(globalThis, name, (original, given) => {
      const timer = original(...given);
      const [callback, delay, ...rest] = given;
      const due = now() + skipped + (Number(delay) || 1);
      const fire = () => callback.apply(timer, rest);
      if (isLoading()) ofPackage.push(timer);
      else timers.set(timer, { due, repeats: name === 'setInterval', fire });
      return timer;
    });
    Reflect.set(nodeTimers, name, Reflect.get(globalThis, name));
  }
  const schedule = globalThis.setTimeout;
  wrap(promisedTimers, 'setTimeout', (original, [delay, value, options]) =>
    options
      ? original(delay, value, options)
      : new Promise((resolve) => schedule(resolve, delay, value)),
  );
  // A process that is let go of would outlive the suite, so it counts as open.
  subscribe('child_process', (/** @type {any} */ message) => {
    if (!isLoading()) message.process.unref = () => {};
  });

  /** @param {any} timer */
  const isLive = (timer) => !timer._destroyed;

  /** Work that will end by itself, other than the timers that are known here. */
  function isBusy() {
    const known = [...timers.keys(), ...ofPackage].filter((t) => isLive(t) && t.hasRef()).length;
    // React 17 keeps a channel to a page, and a runner that gives one ends its workers by force.
    const isOfPage = (/** @type {string} */ kind) =>
      kind === 'MessagePort' && 'document' in globalThis;
    const work = activeResources().filter(
      (kind) => !STREAM.test(kind) && !LISTENER.test(kind) && !isOfPage(kind),
    );
    return work.length > known;
  }

  /**
   * @param {(error: unknown) => void} fail
   * @returns {Promise<string | null>} What would keep a test runner from ending.
   */
  async function drain(fail) {
    const started = now();
    let open = null;
    for (let firings = 0; firings < MOST_FIRINGS; firings++) {
      await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
      while (isBusy() && now() < started + PATIENCE) {
        await new Promise((resolve) => setTimeout(resolve, 2));
        await new Promise((resolve) => setImmediate(resolve));
      }
      if (activeResources().some((kind) => LISTENER.test(kind))) open ??= 'a server or a watcher';
      const [next] = [...timers].filter(([t]) => isLive(t)).sort((a, b) => a[1].due - b[1].due);
      if (!next) return open ?? (isBusy() ? 'a connection, a process or a timer' : null);
      const [timer, entry] = next;
      const wait = Math.max(0, entry.due - now() - skipped);
      if (timer.hasRef() && entry.due > started + 5 * PATIENCE) open ??= 'a timer';
      if (entry.due > started + HORIZON) return open;
      skipped += wait;
      advanceClock(wait);
      if (entry.repeats) entry.due += timer._repeat;
      else clearTimeout(timer);
      try {
        entry.fire();
      } catch (error) {
        fail(error);
      }
    }
    return open ?? ([...timers.keys()].some((t) => isLive(t) && t.hasRef()) ? 'a timer' : null);
  }

  /** Puts every timer so far down to the package. An ES module's imports run before its body. */
  function loaded() {
    ofPackage.push(...timers.keys());
    timers.clear();
  }

  return { drain, loaded };
}

module.exports = { watchLeftovers };
