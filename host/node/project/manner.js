// Gives a guest the surroundings in which the package's own runner loads its code.
'use strict';

const { arm } = require('../channel.js');
const { openApi } = require('./api.js');
const { createDom } = require('./dom.js');
const { Mocks } = require('./mocks.js');

/**
 * @typedef {object} Manner What the runner's settings say.
 * @property {import('../toolchain/main.js').Job['runner']} runner
 * @property {'node' | 'commonjs' | 'vite'} modules What compiled files are, and so what runs them.
 * @property {boolean} compiles
 * @property {boolean} [compilesInstalled] Whether `require` may lead to installed JavaScript that needs it.
 * @property {string[]} setupFiles
 * @property {Record<string, unknown>} variables
 * @property {string[]} withheld Variables that a private file gives.
 * @property {Record<string, unknown>} globals
 * @property {Record<string, string | undefined>} tools The main files of the runner's parts.
 * @property {string | null} environment
 * @property {string} url Of the page.
 * @property {string | null} [pragma] The comment by which a file asks for that, unless all get it.
 * @property {Record<string, any>} settings For mocks and timers.
 */

/** Code that uses the runner's own means. */
const USES_API = /\b(expect|vi|vitest|jest)\b/;

/**
 * Vite's `import.meta.env`. What a private file would give, or nothing does, is read from the
 * process, where a test that depends on it is noticed.
 * @param {Manner} manner
 */
function metaEnv({ variables, withheld, environment }) {
  return new Proxy(
    { ...variables, SSR: !environment },
    {
      get: (all, key) =>
        Reflect.get(withheld.includes(String(key)) || !(key in all) ? process.env : all, key),
      set: (all, key, value) =>
        Reflect.set(process.env, key, value) && Reflect.set(all, key, value),
      deleteProperty: (all, key) =>
        [process.env, all].every((one) => Reflect.deleteProperty(one, key)),
    },
  );
}

/**
 * Comes before any watcher, and ends by arming the sandbox, since what
 * these tools do as they load is not the package's doing.
 * @param {import('../hooks.js').Setup} setup
 * @param {import('../loader.js').Surroundings} surroundings
 */
async function prepare({ manner, tests, own }, { importModule }) {
  if (!manner) return (arm(), null);
  Object.assign(globalThis, manner.globals);
  const [dom, mocks] = [createDom(manner, importModule), new Mocks()];
  await dom.show(manner.environment);
  const isWanted =
    own ||
    manner.setupFiles.length > 0 ||
    Object.values(tests).some(({ source, mocks }) => mocks || USES_API.test(source));
  const parts = { manner, mocks, env: metaEnv(manner) };
  const api = isWanted ? await openApi(parts, importModule) : null;
  arm();
  return { ...parts, dom, api };
}

/** @typedef {NonNullable<Awaited<ReturnType<typeof prepare>>>} Project */

module.exports = { prepare };
