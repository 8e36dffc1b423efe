// Runs one of mocha's cases at a time, as often as is wanted, and waits for none that cannot end.
'use strict';

const { wrap } = require('../runner/wrap.js');

const { setTimeout, clearTimeout } = globalThis;

// Mocha's timers must not keep Node waiting, so that an idle process shows a case that is stuck.
Reflect.set(
  globalThis,
  'setTimeout',
  (/** @type {() => void} */ fire, /** @type {number} */ wait) => setTimeout(fire, wait).unref(),
);
const mocha = require('../runner/mocha.js');
Reflect.set(globalThis, 'setTimeout', setTimeout);

/** @typedef {'passed' | 'failed' | 'stuck'} Ending */

/** @type {(ending: Ending) => void} */
let interrupt = () => {};
/** @type {any[]} Those that the running case has started. */
let timers = [];

process.on('beforeExit', () => interrupt('stuck'));
process.on('uncaughtException', () => interrupt('failed'));
process.on('unhandledRejection', () => interrupt('failed'));
wrap(process, 'exit', () => {
  interrupt('failed');
  throw new Error('process.exit() was called');
});
for (const name of ['setTimeout', 'setInterval']) {
  wrap(globalThis, name, (original, given) => timers[timers.push(original(...given)) - 1]);
}
for (const stream of [process.stdout, process.stderr]) stream.write = () => true;

/**
 * With the hooks of the groups around it.
 * @param {any} test
 * @returns {Promise<Ending>}
 */
async function runCase(test) {
  let root = test;
  for (; root.parent; root = root.parent) {
    [root.parent.tests, root.parent.suites] = root === test ? [[test], []] : [[], [root]];
  }
  root.reset();
  timers = [];
  const runner = new mocha.Runner(root, { cleanReferencesAfterRun: false });
  runner.fullStackTrace = true;
  /** @type {Ending} */
  const ending = await new Promise((resolve) => {
    /** @type {Ending} */
    let sofar = 'passed';
    // Node goes on only if there is something to wait for.
    interrupt = (how) => void setImmediate(resolve, how);
    runner.on('fail', (/** @type {unknown} */ _, /** @type {any} */ error) => {
      sofar = error?.code === 'ERR_MOCHA_TIMEOUT' ? 'stuck' : 'failed';
    });
    runner.run(() => setImmediate(() => resolve(sofar)));
  });
  interrupt = () => {};
  runner.currentRunnable?.clearTimeout();
  runner.abort().dispose();
  timers.forEach(clearTimeout);
  return ending;
}

module.exports = { ...mocha, runCase };
