// Notes the use of facts about this process and machine, and can pretend to be on another.
'use strict';

const os = require('node:os');
const { wrap } = require('./wrap.js');

/** Added to a process's number, it gives one that no system hands out. */
const BEYOND = 2 ** 22;

/** @typedef {Record<string, (real: any) => unknown>} Changes What each fact is elsewhere. */

/** @type {Changes} */
const OF_PROCESS = {
  pid: (pid) => pid + BEYOND,
  ppid: (pid) => pid + BEYOND,
  version: (version) => `${version}1`,
};

/** @type {Changes} */
const OF_SYSTEM = {
  availableParallelism: (count) => count + 1,
  cpus: (all) => [...all, ...all],
  freemem: (bytes) => Math.floor(bytes / 2),
  hostname: (name) => `other-${name}`,
  release: (release) => `${release}-other`,
  totalmem: (bytes) => bytes * 2,
  uptime: (seconds) => seconds + 1e6,
  userInfo: (user) => ({ ...user, username: 'other', uid: user.uid + 1, gid: user.gid + 1 }),
};

/** The size of a terminal. The sandbox has none, and a test that is run by hand has one. */
const TERMINAL = { columns: 131, rows: 47 };

/**
 * @param {boolean} elsewhere
 * @param {() => void} touch
 */
function watchMachine(elsewhere, touch) {
  /** @type {(real: unknown, change: Changes[string]) => unknown} */
  const tell = (real, change) => (touch(), elsewhere ? change(real) : real);
  for (const [name, change] of Object.entries(OF_PROCESS)) {
    const real = Reflect.get(process, name);
    Object.defineProperty(process, name, { get: () => tell(real, change) });
  }
  for (const [name, change] of Object.entries(OF_SYSTEM))
    wrap(os, name, (original, given) => tell(original(...given), change));
  for (const [name, size] of Object.entries(TERMINAL)) {
    const set = (/** @type {unknown} */ value) =>
      Object.defineProperty(process.stdout, name, { value, writable: true });
    const get = () => tell(undefined, () => size);
    Object.defineProperty(process.stdout, name, { get, set, configurable: true });
  }
  if (elsewhere)
    wrap(process, 'kill', (original, [pid, ...rest]) =>
      original(pid > BEYOND ? pid - BEYOND : pid, ...rest),
    );
}

module.exports = { watchMachine };
