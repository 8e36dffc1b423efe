// The context that `node:test` and Vitest give a test.
'use strict';

const assert = require('node:assert');

/** @type {(body: Function, ...given: unknown[]) => Promise<unknown>} It may take a callback last. */
const settled = async (body, ...given) =>
  body.length <= given.length
    ? body(...given)
    : new Promise((resolve, reject) =>
        body(...given, (/** @type {unknown} */ error) => (error ? reject(error) : resolve(null))),
      );

/**
 * @param {Function} body
 * @param {(work: Function) => unknown} atEnd Has something done once the case has ended.
 */
async function inContext(body, atEnd) {
  let [planned, made] = [-1, 0];
  /** @type {Promise<unknown>[]} */
  const inner = [];
  const context = {
    assert: new Proxy(assert, { get: (all, name) => (made++, Reflect.get(all, name)) }),
    get mock() {
      const { mock } = require('node:test');
      atEnd(() => mock.reset());
      return mock;
    },
    expect: Reflect.get(globalThis, 'expect'),
    plan: (/** @type {number} */ count) => (planned = count),
    after: atEnd,
    onTestFinished: atEnd,
    diagnostic() {},
    skip() {},
    /** @param {unknown[]} given */
    test(...given) {
      made++;
      const own = /** @type {Function} */ (given.findLast((one) => typeof one === 'function'));
      inner.push(Promise.allSettled(inner.slice(-1)).then(() => inContext(own, atEnd)));
      return Promise.allSettled(inner.slice(-1));
    },
  };
  await settled(body, context);
  await Promise.all(inner);
  if (planned >= 0) assert.strictEqual(made, planned);
}

module.exports = { settled, inContext };
