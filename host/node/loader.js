// Loads tests and the package, with the host's help for names, counters and TypeScript.
'use strict';

const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { session } = require('./channel.js');
const { isOwn, locate, compiledForNode, importHooks } = require('./hooks.js');
const { follow } = require('./project/follow.js');

/** @type {any} The parts of it that are used here are stable, but have no published types. */
const Module = require('node:module');

/**
 * @typedef {object} Surroundings
 * @property {string} folder Where the helpers are.
 * @property {(url: string) => Promise<any>} importModule Cached code cannot call `import` itself.
 * @property {import('./project/manner.js').Project | null} [project]
 */

/**
 * @typedef {object} Loader
 * @property {(file: string, life?: number) => any} load Runs a test file, and gives its exports or
 *   a promise of them. With another `life`, an ES module and the package are loaded anew.
 * @property {() => void} forget Has the package's files loaded anew when they are next wanted.
 */

/**
 * @param {import('./hooks.js').Setup} setup
 * @param {Surroundings} surroundings
 * @param {(load: () => unknown) => unknown} whileLoading Wraps the loading of each package file.
 */
function install(setup, surroundings, whileLoading = (load) => load()) {
  const { folder, importModule, project } = surroundings;
  let hooked = false;
  // Only on need: before Node 22.15 this starts a thread, which costs more than most tests.
  function hookImports() {
    if (hooked || setup.manner?.modules === 'vite') return;
    hooked = true;
    if (Module.registerHooks) {
      Module.registerHooks(importHooks(setup));
    } else {
      const thread = pathToFileURL(path.join(folder, 'hooks-thread.mjs'));
      Module.register(thread, { data: { setup, session } });
    }
  }

  const resolveFilename = Module._resolveFilename;
  /** @type {(specifier: string, parent: any, ...rest: unknown[]) => string} */
  Module._resolveFilename = (specifier, parent, ...rest) =>
    (parent?.filename?.startsWith(folder)
      ? null
      : locate(setup, specifier, parent?.filename ?? '', false)) ??
    resolveFilename.call(Module, specifier, parent, ...rest);

  const compile = Module.prototype._compile;
  /** @type {Map<string, Function>} So that a file that loads again keeps its compiled code. */
  const bodies = new Map();
  /** @type {(module: any, code: string, file: string) => unknown} */
  function evaluate(module, code, file) {
    const run = (/** @type {string} */ text) => compile.call(module, text, file, 'commonjs');
    if (!setup.reloads) return run(code);
    const names = 'exports, require, module, __filename, __dirname';
    const body =
      bodies.get(file) ?? run(`return function (${names}) {${code.replace(/^#!/, '//')}\n}`);
    bodies.set(file, body);
    return body.apply(module.exports, run(`return [${names}]`));
  }

  /** @type {(this: unknown, source: string, file: string, format?: string) => unknown} */
  Module.prototype._compile = function (source, file, format) {
    const reply = compiledForNode(setup, file);
    if (!reply) return compile.call(this, source, file, format);
    if (reply.esm || reply.code.includes('import(')) hookImports();
    return whileLoading(() =>
      reply.esm ? compile.call(this, reply.code, file, 'module') : evaluate(this, reply.code, file),
    );
  };

  for (const extension of setup.typescript ? ['.ts', '.cts', '.mts', '.tsx'] : []) {
    /** @type {(module: any, file: string) => unknown} */
    Module._extensions[extension] = (module, file) => module._compile('', file);
  }
  if (setup.manner?.compiles) {
    // Node would go by the package's `type`, and not by what the file compiles to.
    const ofNode = Module._extensions['.js'];
    /** @type {(module: any, file: string) => unknown} */
    Module._extensions['.js'] = (module, file) =>
      compiledForNode(setup, file) ? module._compile('', file) : ofNode(module, file);
  }

  /** @type {import('node:worker_threads').Worker[]} As a logger starts them, each time that it loads. */
  const workers = [];
  // The thread of the import hooks is announced too, and nothing loads without it.
  if (setup.reloads)
    process.on('worker', (one) => one.constructor.name === 'InternalWorker' || workers.push(one));

  /** @type {Loader} */
  const loader = {
    load(file, life = 0) {
      const { source, esm } = setup.tests[file];
      if (esm || source.includes('import(')) hookImports();
      if (esm) return importModule(pathToFileURL(file).href + (life ? `?life=${life}` : ''));
      const module = new Module(file);
      module.filename = file;
      module.paths = Module._nodeModulePaths(path.dirname(file));
      evaluate(module, source, file);
      return module.exports;
    },
    forget() {
      for (const worker of workers.splice(0)) void worker.removeAllListeners().terminate();
      for (const file of Object.keys(Module._cache))
        if (isOwn(setup, file)) delete Module._cache[file];
    },
  };
  return project ? follow(setup, project, { loader, importModule, whileLoading }) : loader;
}

module.exports = { install };
