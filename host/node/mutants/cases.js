// Runs one of mocha's cases at a time, as often as is wanted, and waits for none that cannot end.
'use strict';

const { refill, isSpent } = require('../fuel.js');
const { wrap } = require('../runner/wrap.js');
const { whenIdle, watchSockets, setAlarm, hold, drain, sweep } = require('./loop.js');

const { setTimeout, setImmediate } = globalThis;
const { nextTick } = process;

// Mocha's timers must not keep Node waiting, so that an idle process shows a case that is stuck.
Reflect.set(globalThis, 'setTimeout', setAlarm);
const mocha = require('../runner/mocha.js');
Reflect.set(globalThis, 'setTimeout', setTimeout);

/** @typedef {'passed' | 'failed' | 'stuck' | 'quit'} Ending With `quit`, mocha exits with 0. */

/** @type {Ending | null} The first thing that went wrong in the running case. */
let ending = null;

// While a case runs, mocha hears of it too. After that, it would still fail the suite.
process.on('uncaughtException', () => isSpent() || (ending ??= 'failed'));
// Mocha fails no test for it.
process.on('unhandledRejection', () => {});
wrap(process, 'exit', (_, [code = process.exitCode]) => {
  ending ??= Number(code) ? 'failed' : 'quit';
  throw new Error('process.exit() was called');
});
for (const stream of [process.stdout, process.stderr]) {
  wrap(stream, 'write', (_, given) => {
    if (typeof given.at(-1) === 'function') nextTick(given.at(-1), null);
    return true;
  });
}

/**
 * With the hooks of the groups around it, and with the reads and writes that it leaves unfinished.
 * @param {any} test
 * @param {number} [quiet] After so many milliseconds with only sockets to wait for, it is stuck.
 * @returns {Promise<Ending>}
 */
async function runCase(test, quiet) {
  await sweep();
  let root = test;
  for (; root.parent; root = root.parent) {
    [root.parent.tests, root.parent.suites] = root === test ? [[test], []] : [[], [root]];
  }
  root.reset();
  ending = null;
  const runner = new mocha.Runner(root, { cleanReferencesAfterRun: false });
  runner.fullStackTrace = true;
  runner.on('fail', (/** @type {unknown} */ _, /** @type {any} */ error) => {
    ending ??= error?.code === 'ERR_MOCHA_TIMEOUT' ? 'stuck' : 'failed';
  });
  const unwatch = quiet === undefined ? null : watchSockets(quiet);
  await new Promise((resolve) => {
    whenIdle(() => {
      const runnable = runner.currentRunnable;
      if (hold(runnable.timeout() || Infinity)) return;
      ending ??= 'stuck';
      if (runnable.timedOut) return resolve(null);
      // As mocha's timer would, so that the hooks still clean up.
      runnable.callback(new Error('it waits for what can never come'));
      runnable.timedOut = true;
    });
    runner.run(() => (runner.dispose(), setImmediate(resolve)));
  });
  unwatch?.();
  runner.currentRunnable?.clearTimeout();
  runner.abort().dispose();
  if (isSpent()) ending = 'stuck';
  // An endless chain of callbacks is not waited for.
  if (ending === 'stuck') refill(0);
  await drain();
  return ending ?? 'passed';
}

module.exports = { ...mocha, runCase };
