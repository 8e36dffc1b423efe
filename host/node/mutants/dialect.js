// Gives mocha the `describe`, `it` and hooks of Vitest, Jest or `node:test`, for tests written so.
// What is missing here makes a test fail with no mutant, and the host then turns to the real runner.
'use strict';

const assert = require('node:assert');
const { format } = require('node:util');
const { settled, inContext } = require('../runner/context.js');
const { tablesOf } = require('../runner/tables.js');

/** @typedef {import('../project/manner.js').Project | null | undefined} Project */

const TIMEOUT = 5000;

/** @type {[string, Function][]} A library adds its hooks as it loads, and it loads only once. */
const ofLibraries = [];

/** @type {Function[]} For the end of the running case. */
let endings = [];

/**
 * Adds `.skip`, `.each` and the like.
 * @param {(title: string, body: Function | undefined, skips: boolean) => void} add
 * @param {boolean} skips
 * @returns {any}
 */
function chainable(add, skips = false) {
  /** @param {any[]} given */
  function define(...given) {
    const options = given.find((one) => typeof one === 'object') ?? {};
    const body = given.findLast((one) => typeof one === 'function');
    add(format('%s', given[0]), body, skips || !body || Boolean(options.skip || options.todo));
  }
  const turned = {
    skip: true,
    todo: true,
    fails: true,
    failing: true,
    only: skips,
    concurrent: skips,
    sequential: skips,
  };
  for (const [name, skipping] of Object.entries(turned))
    Object.defineProperty(define, name, { get: () => chainable(add, skipping) });
  return Object.assign(define, tablesOf(define));
}

/**
 * Puts them in place of mocha's globals, which must have been made for `root`.
 * @param {any} root
 * @param {string} runner
 * @param {Project} project
 */
function speak(root, runner, project) {
  const mocha = /** @type {any} */ ({ ...globalThis });
  const { expect, doubles } = project?.api ?? {};
  /** @param {Function} work */
  const onTestFinished = (work) => void endings.push(work);
  /** @type {(body: Function) => Promise<unknown>} */
  const call = async (body) => {
    if (runner === 'node:test') return inContext(body, onTestFinished);
    return runner === 'jest' ? settled(body) : body({ expect, onTestFinished, task: {} });
  };

  /** @param {Function} body */
  async function runCase(body) {
    expect?.setState({
      assertionCalls: 0,
      expectedAssertionsNumber: null,
      isExpectingAssertions: false,
    });
    await call(body);
    const { assertionCalls, expectedAssertionsNumber, isExpectingAssertions } =
      expect?.getState() ?? {};
    assert.strictEqual(assertionCalls, expectedAssertionsNumber ?? assertionCalls);
    assert.ok(assertionCalls > 0 || !isExpectingAssertions);
  }

  /** @type {(name: string, body: Function) => void} */
  const addHook = (name, body) =>
    mocha[name](async () => {
      const undo = await call(body);
      if (runner === 'vitest' && typeof undo === 'function' && name === 'beforeEach')
        endings.push(undo);
    });
  /** @param {string} name */
  const hook = (name) => (/** @type {Function} */ body) => {
    const caller = new Error().stack?.split('\n')[2] ?? '';
    if (caller.includes('/node_modules/')) ofLibraries.push([name, body]);
    addHook(name, body);
  };

  root.timeout(TIMEOUT);
  const { clearMocks, resetMocks, restoreMocks } = project?.manner.settings ?? {};
  mocha.beforeEach(() => {
    if (clearMocks) doubles.clearAllMocks();
    if (resetMocks) doubles.resetAllMocks();
    if (restoreMocks) doubles.restoreAllMocks();
  });
  mocha.afterEach(async () => {
    const due = endings.reverse();
    endings = [];
    for (const work of due) await work();
  });
  for (const [name, body] of ofLibraries) addHook(name, body);

  const it = chainable((title, body, skips) =>
    mocha.it(title, skips || !body ? undefined : () => runCase(body)),
  );
  const describe = chainable(
    (title, body, skips) => skips || mocha.describe(title, () => void body?.()),
  );
  const [before, after] = [hook('before'), hook('after')];
  Object.assign(globalThis, {
    ...{
      it,
      test: it,
      xit: it.skip,
      xtest: it.skip,
      describe,
      suite: describe,
      xdescribe: describe.skip,
    },
    ...{ before, beforeAll: before, after, afterAll: after, onTestFinished },
    ...{ beforeEach: hook('beforeEach'), afterEach: hook('afterEach') },
  });
}

module.exports = { speak };
