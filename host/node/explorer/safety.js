// Stops a module that does, as it loads, what no test that imports it may do.
'use strict';

const { syncBuiltinESMExports } = require('node:module');
const net = require('node:net');
const { wrap } = require('../runner/wrap.js');

/** @returns {() => Error | null} Gives the first such thing since it was last asked, even if it was caught. */
function guard() {
  /** @type {Error | null} */
  let harm = null;
  /** @type {[object, string, (given: unknown[]) => string][]} */
  const barred = [
    [net.Server.prototype, 'listen', () => 'starts a server'],
    [net.Socket.prototype, 'connect', () => 'connects to a server'],
    [process, 'exit', ([code]) => `calls process.exit(${code ?? ''})`],
  ];
  for (const [owner, name, what] of barred) {
    wrap(owner, name, (_, given) => {
      const error = Object.assign(new Error(`it ${what(given)} as it loads`), { isUnsafe: true });
      harm ??= error;
      throw error;
    });
  }
  syncBuiltinESMExports();
  // Deep enough to come to the package's own file, from under a framework.
  Error.stackTraceLimit = 40;
  return () => {
    const first = harm;
    harm = null;
    return first;
  };
}

module.exports = { guard };
