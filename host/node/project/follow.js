// Has a loader follow the package's runner: its set-up files, its kind of modules, and its mocks.
'use strict';

const { pathToFileURL } = require('node:url');
const { runInThisContext } = require('node:vm');
const { createModules } = require('./vite.js');

/** @type {any} */
const Module = require('node:module');

const HOOKS = ['beforeAll', 'afterAll', 'beforeEach', 'afterEach'];
const INTERFACE = ['describe', 'suite', 'it', 'test', 'onTestFinished', ...HOOKS];

/**
 * @param {import('../hooks.js').Setup} setup
 * @param {import('./manner.js').Project} project
 * @param {object} means
 * @param {import('../loader.js').Loader} means.loader
 * @param {import('../loader.js').Surroundings['importModule']} means.importModule
 * @param {(load: () => unknown) => unknown} means.whileLoading
 * @returns {import('../loader.js').Loader}
 */
function follow(setup, project, { loader, importModule, whileLoading }) {
  const { manner, mocks, api } = project;
  // Where no test runs, a set-up file's hooks have nothing to go around.
  for (const name of HOOKS) if (!(name in globalThis)) Reflect.set(globalThis, name, () => {});
  if (!('test' in globalThis)) Reflect.set(globalThis, 'test', Reflect.get(globalThis, 'it'));
  const runner = { ...api?.exports, __esModule: true };
  for (const name of INTERFACE)
    Object.defineProperty(runner, name, { get: () => Reflect.get(globalThis, name) });
  /** @param {string} name */
  const provided = (name) => (api && ['vitest', '@jest/globals'].includes(name) ? runner : null);

  const vite = manner.modules === 'vite' && createModules(setup, project, importModule, provided);
  const forget = () => (vite && vite.forget(), loader.forget());
  /** @type {(specifier: string, from: string) => string} */
  function locate(specifier, from) {
    try {
      return Module.createRequire(from)
        .resolve(specifier)
        .replace(/^node:/, '');
    } catch {
      // A mock need not stand for any module that exists.
      return specifier;
    }
  }
  const load = Module._load;
  mocks.loader = vite
    ? { locate: vite.idOf, load: vite.load, forget }
    : { locate, load: (id) => load.call(Module, id, null), forget };
  if (api && !vite) {
    /** @type {(name: string, parent: any, ...rest: unknown[]) => unknown} */
    Module._load = (name, parent, ...rest) => {
      const from = parent?.filename;
      const id = mocks.all.size > 0 && from && !from.includes('/__mocks__/') && locate(name, from);
      if (id && mocks.all.has(id)) return mocks.get(id);
      return provided(name) ?? load.call(Module, name, parent, ...rest);
    };
  }

  let isSetUp = false;
  /** @type {typeof mocks.all | null} Those of the set-up files, while a test file has more. */
  let usual = null;

  /** @param {string} file */
  async function setUp(file) {
    mocks.from = file;
    try {
      await (vite ? vite.load(file) : whileLoading(() => mocks.loader.load(file)));
    } catch (error) {
      const isModule = /^ERR_REQUIRE_(ESM|ASYNC)/.test(Object(error).code);
      if (!isModule) throw error;
      await importModule(pathToFileURL(file).href);
    }
  }

  return {
    async load(file, life) {
      // One that fails may only need more of its runner than there is here, and the real runner
      // has the last word on every test.
      for (const one of isSetUp ? [] : manner.setupFiles) await setUp(one).catch(() => {});
      [isSetUp, mocks.from] = [true, file];
      const script = setup.tests[file];
      if (!script) return mocks.loader.load(file);
      // A runner gives each file modules of its own, which shows only where some are mocks.
      if (script.mocks || usual) {
        const before = usual ?? new Map(mocks.all);
        [mocks.all, usual] = [new Map(before), script.mocks ? before : null];
        mocks.forget();
        runInThisContext(`{ const exports = {};\n${script.mocks}\n}`);
      }
      return vite ? vite.runScript(file, script.source) : loader.load(file, life);
    },
    forget() {
      [isSetUp, usual] = [false, null];
      mocks.all.clear();
      forget();
    },
  };
}

module.exports = { follow };
