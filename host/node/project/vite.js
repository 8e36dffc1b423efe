// Runs the modules that Vite has compiled for a server, as Vitest runs them.
'use strict';

const { createRequire, isBuiltin } = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { runInThisContext } = require('node:vm');
const { locate, compiled, isOwn } = require('../hooks.js');

/** What compiled code calls, each as `__vite_ssr_NAME__`. */
const HELPS = ['import', 'dynamic_import', 'exports', 'exportAll', 'exportName', 'import_meta'];

const COMMONJS = ['module', 'exports', 'require', '__filename', '__dirname'];

/** @param {any} value What `require` gives. */
function asModule(value) {
  if (value?.__esModule) return value;
  const named = Object(value) === value ? value : {};
  return new Proxy(Object.create(null), {
    get: (_, key) => (key === 'default' ? value : key === 'then' ? undefined : named[key]),
    ownKeys: () => Object.keys(named),
    getOwnPropertyDescriptor: (_, key) => ({
      value: named[key],
      enumerable: true,
      configurable: true,
    }),
  });
}

/**
 * @param {import('../hooks.js').Setup} setup
 * @param {import('./manner.js').Project} project
 * @param {import('../loader.js').Surroundings['importModule']} importModule
 * @param {(name: string) => unknown} provided The modules that stand for the runner.
 */
function createModules(setup, { manner, mocks, env }, importModule, provided) {
  /** @typedef {{exports: any, ready: Promise<unknown> | null, waitsFor: Set<string>}} Loaded */
  /** @type {Map<string, Loaded>} */
  let loaded = new Map();
  /** @type {Map<string, Function>} So that a file that loads again keeps its compiled code. */
  const bodies = new Map();
  /** @type {Map<string, unknown>} */
  const natives = new Map();

  /** @type {(id: string, names: string[], code: string) => Function} */
  function bodyOf(id, names, code) {
    if (!bodies.has(id)) {
      const text = `'use strict'; (async (${names}) => {{\n${code.replace(/^#!/, '//')}\n}})`;
      bodies.set(id, runInThisContext(text, { filename: id.replace('\0', ''), lineOffset: -1 }));
    }
    return /** @type {Function} */ (bodies.get(id));
  }

  /** @type {(specifier: string, from: string) => string} */
  function idOf(specifier, from) {
    if (isBuiltin(specifier)) return `node:${specifier.replace('node:', '')}`;
    return locate(setup, specifier, from, true) ?? specifier;
  }

  /** @type {(id: string, other: string, seen?: Set<string>) => boolean} */
  const waitsFor = (id, other, seen = new Set()) =>
    id === other ||
    (!seen.has(id) &&
      [...(loaded.get(id)?.waitsFor ?? [])].some((next) => waitsFor(next, other, seen.add(id))));

  /** @param {string} id One that Node runs by itself. */
  async function native(id) {
    if (id.endsWith('.json') || isOwn(setup, id)) return asModule(createRequire(id)(id));
    if (!natives.has(id)) {
      const module = await importModule(id.startsWith('node:') ? id : pathToFileURL(id).href);
      const isCommonJs =
        'default' in module && !id.endsWith('.mjs') && id in createRequire('/').cache;
      natives.set(id, isCommonJs ? asModule(createRequire(id)(id)) : module);
    }
    return natives.get(id);
  }

  /** @type {(id: string, code: string, entry: Loaded) => Promise<unknown>} */
  function evaluate(id, code, { exports }) {
    const file = path.isAbsolute(id) ? id.split('?')[0] : path.join(setup.root, 'virtual.js');
    /** @type {(name: string, get: () => unknown) => unknown} */
    const give = (name, get) =>
      Object.defineProperty(exports, name, { get, enumerable: true, configurable: true });
    /** @param {any} other */
    function giveAll(other) {
      for (const name of Object.keys(other))
        if (name !== 'default' && !(name in exports)) give(name, () => other[name]);
    }
    const take = (/** @type {unknown} */ specifier) => request(String(specifier), id);
    const [dirname, url] = [path.dirname(file), pathToFileURL(file).href];
    const meta = { url, env, dirname, filename: file };
    const module = {
      get exports() {
        return exports;
      },
      set exports(value) {
        give('default', () => value);
        giveAll(value);
      },
    };
    const body = bodyOf(id, [...HELPS.map((name) => `__vite_ssr_${name}__`), ...COMMONJS], code);
    const commonjs = [module, exports, createRequire(file), file, dirname];
    return body(take, take, exports, giveAll, give, meta, ...commonjs);
  }

  /** @type {(id: string, from?: string) => Promise<any>} */
  async function load(id, from = '') {
    const reply = id.startsWith('node:') || id.endsWith('.json') ? null : compiled(setup, id);
    if (!reply?.esm) return native(id);
    const all = loaded;
    let entry = all.get(id);
    if (entry && waitsFor(id, from)) return entry.exports;
    all.get(from)?.waitsFor.add(id);
    try {
      if (!entry) {
        const exports = Object.defineProperty(Object.create(null), '__esModule', { value: true });
        all.set(id, (entry = { exports, ready: null, waitsFor: new Set() }));
        entry.ready = evaluate(id, reply.code, entry);
      }
      await entry.ready;
      return entry.exports;
    } catch (error) {
      all.delete(id);
      throw error;
    } finally {
      all.get(from)?.waitsFor.delete(id);
    }
  }

  /** @type {(specifier: string, from: string) => Promise<any>} */
  async function request(specifier, from) {
    const id = idOf(specifier, from);
    const ours = provided(id === manner.tools.vitest ? 'vitest' : specifier);
    if (ours) return ours;
    if (mocks.all.has(id) && !from.includes('/__mocks__/')) return mocks.get(id);
    if (id === specifier && !/^(node:|\/|\0)/.test(id))
      throw new Error(`Cannot find module '${specifier}' imported from ${from}`);
    return load(id, from);
  }

  /**
   * One of the host's tests, which is CommonJS. What it requires is loaded first.
   * @type {(file: string, source: string) => Promise<unknown>}
   */
  async function runScript(file, source) {
    const [module, needed, required] = [{ exports: {} }, new Map(), createRequire(file)];
    for (const [, , name] of source.matchAll(/\brequire\((["'])([^"'\\\n]+)\1\)/g)) {
      const id = idOf(name, file);
      const isNodes = id.startsWith('node:') || (isOwn(setup, id) && !compiled(setup, id)?.esm);
      if (isNodes && !mocks.all.has(id)) continue;
      // It was written with `import`, to which a CommonJS module is its own default export.
      const other = await request(name, file);
      const get = (/** @type {any} */ all, /** @type {any} */ key) =>
        key === '__esModule' || all[key];
      needed.set(name, other.__esModule ? other : new Proxy(other, { get }));
    }
    const require = (/** @type {string} */ name) => needed.get(name) ?? required(idOf(name, file));
    await bodyOf(file, COMMONJS, source)(module, module.exports, require, file, path.dirname(file));
    return module.exports;
  }

  return { idOf, load, runScript, forget: () => void (loaded = new Map()) };
}

module.exports = { createModules };
