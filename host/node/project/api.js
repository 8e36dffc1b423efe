// The real `expect`, `vi` and `jest` of the package's runner, made to work outside that runner.
'use strict';

const { pathToFileURL } = require('node:url');

/**
 * @typedef {object} Api
 * @property {any} expect
 * @property {any} doubles `vi` or `jest`.
 * @property {Record<string, unknown>} exports Of the runner's module, less `describe` and its kin.
 */

/** @typedef {{manner: import('./manner.js').Manner, mocks: import('./mocks.js').Mocks, env: object}} Parts */
/** @typedef {(file: string | undefined) => Promise<any>} Load */

/** @type {(parts: Parts, load: Load) => Promise<Api>} */
async function ofVitest({ manner: { tools, settings, environment }, mocks, env }, load) {
  // What a worker of Vitest's knows of itself.
  const config = { ...settings, expect: {}, snapshotOptions: {} };
  const state = { config, environment: { name: environment }, ctx: {}, metaEnv: env };
  Reflect.set(globalThis, '__vitest_worker__', state);
  const real = await load(tools.vitest);
  const { mock, unmock, actual, forget } = mocks;
  const vi = Object.assign(real.vi, { mock, unmock, doMock: mock, doUnmock: unmock });
  Object.assign(vi, { importActual: actual, resetModules: () => (forget(), vi) });
  return { expect: real.expect, doubles: vi, exports: { ...real } };
}

/** @type {(parts: Parts, load: Load) => Promise<Api>} */
async function ofJest({ manner: { tools, settings }, mocks }, load) {
  const [{ default: matchers }, { default: spies }] = [
    await load(tools.expect),
    await load(tools.mock),
  ];
  const expect = matchers.expect ?? matchers.default ?? matchers;
  const mocker = spies.ModuleMocker ? new spies.ModuleMocker(globalThis) : spies;
  const { ModernFakeTimers } = tools.timers
    ? (await load(tools.timers)).default
    : /** @type {any} */ ({});
  const config = { rootDir: '/', fakeTimers: settings.fakeTimers };
  const timers = ModernFakeTimers ? new ModernFakeTimers({ global: globalThis, config }) : {};

  /** @type {Record<string, any>} */
  const jest = { requireActual: mocks.actual, mocked: (/** @type {unknown} */ one) => one };
  for (const owner of [mocker, timers]) {
    const names = Object.getOwnPropertyNames(Object.getPrototypeOf(owner));
    for (const name of names.filter((one) => one !== 'constructor' && owner[one]?.bind))
      jest[name] = owner[name].bind(owner);
  }
  const { mock, unmock, forget } = mocks;
  /** @param {() => void} work */
  const isolateModules = (work) => (forget(), work(), forget());
  const chained = {
    ...{ mock, unmock, doMock: mock, dontMock: unmock, resetModules: forget, isolateModules },
    ...{ useFakeTimers: jest.useFakeTimers, useRealTimers: jest.useRealTimers },
    setTimeout() {},
  };
  for (const [name, work] of Object.entries(chained).filter(([, one]) => one))
    jest[name] = (/** @type {unknown[]} */ ...given) => (Reflect.apply(work, jest, given), jest);
  return { expect, doubles: jest, exports: { expect, jest } };
}

/**
 * @param {Parts} parts
 * @param {import('../loader.js').Surroundings['importModule']} importModule
 * @returns {Promise<Api | null>} Null for a runner that has none.
 */
async function openApi(parts, importModule) {
  const { manner, mocks } = parts;
  const open = { vitest: ofVitest, jest: ofJest, mocha: null, 'node:test': null }[manner.runner];
  if (!open) return null;
  const api = await open(parts, (file) => importModule(pathToFileURL(file ?? '').href));
  mocks.spy = () => api.doubles.fn();
  for (const name of ['expect', 'expectTypeOf', 'assertType', 'vi', 'vitest', 'jest'])
    if (name in api.exports) Reflect.set(globalThis, name, api.exports[name]);
  return api;
}

module.exports = { openApi };
