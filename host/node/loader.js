// Loads tests and the package, with the host's help for names, counters and TypeScript.
'use strict';

const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { session } = require('./channel.js');
const { locate, compiled, importHooks } = require('./hooks.js');

/** @type {any} The parts of it that are used here are stable, but have no published types. */
const Module = require('node:module');

/**
 * @typedef {object} Surroundings
 * @property {string} folder Where the helpers are.
 * @property {(url: string) => Promise<any>} importModule Cached code cannot call `import` itself.
 */

/**
 * @param {import('./hooks.js').Setup} setup
 * @param {Surroundings} surroundings
 * @param {(load: () => unknown) => unknown} whileLoading Wraps the loading of each package file.
 */
function install(setup, { folder, importModule }, whileLoading = (load) => load()) {
  let hooked = false;
  // Only on need: before Node 22.15 this starts a thread, which costs more than most tests.
  function hookImports() {
    if (hooked) return;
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
    locate(setup, specifier, parent?.filename ?? '', false) ??
    resolveFilename.call(Module, specifier, parent, ...rest);

  const compile = Module.prototype._compile;
  /** @type {(this: unknown, source: string, file: string, format?: string) => unknown} */
  Module.prototype._compile = function (source, file, format) {
    const reply = compiled(setup, file);
    if (!reply) return compile.call(this, source, file, format);
    if (reply.esm || reply.code.includes('import(')) hookImports();
    const kind = reply.esm ? 'module' : 'commonjs';
    return whileLoading(() => compile.call(this, reply.code, file, kind));
  };

  for (const extension of setup.typescript ? ['.ts', '.cts', '.mts', '.tsx'] : []) {
    /** @type {(module: any, file: string) => unknown} */
    Module._extensions[extension] = (module, file) => module._compile('', file);
  }

  /**
   * Runs one of `setup.tests`, and gives its exports.
   * @param {string} file
   * @returns {any} A promise, for an ES module.
   */
  return function loadTest(file) {
    const { source, esm } = setup.tests[file];
    if (esm || source.includes('import(')) hookImports();
    if (esm) return importModule(pathToFileURL(file).href);
    const module = new Module(file);
    module.filename = file;
    module.paths = Module._nodeModulePaths(path.dirname(file));
    compile.call(module, source, file, 'commonjs');
    return module.exports;
  };
}

module.exports = { install };
