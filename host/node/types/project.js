// Sets up the compiler on the package, with the files that declare each of its modules.
'use strict';

const path = require('node:path');

/** @typedef {typeof import('typescript')} Ts */

/**
 * @typedef {object} Module
 * @property {string} specifier What tests import.
 * @property {string} file What runs.
 * @property {boolean} isMain
 */

/** @param {string} file */
const isTyped = (file) => /\.([cm]?ts|tsx)$/.test(file);

/**
 * Of the package's own settings, only those that say where imports lead are kept.
 * @param {Ts} ts
 * @param {import('./main.js').Job} job
 * @returns {import('typescript').CompilerOptions}
 */
function optionsOf(ts, { root, typescript, hasPage }) {
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
  const read = (/** @type {string} */ name) =>
    ts.getParsedCommandLineOfConfigFile(path.join(root, name), {}, host)?.options;
  const { paths, baseUrl, pathsBasePath } = {
    ...read('tsconfig.json'),
    ...read('tsconfig.app.json'),
  };
  return {
    ...{ paths, baseUrl, pathsBasePath },
    strict: true,
    allowJs: true,
    noEmit: true,
    skipLibCheck: true,
    allowImportingTsExtensions: true,
    experimentalDecorators: true,
    jsx: ts.JsxEmit.Preserve,
    target: ts.ScriptTarget.ESNext,
    lib: ['lib.esnext.d.ts', ...(hasPage ? ['lib.dom.d.ts'] : [])],
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    typeRoots: [path.join(typescript, '../@types')],
    types: ['node'],
  };
}

/**
 * @param {Ts} ts
 * @param {import('./main.js').Job} job
 * @param {string[]} sources The files that hold its functions.
 */
function openProject(ts, job, sources) {
  const options = optionsOf(ts, job);
  const scratch = path.join(job.root, 'testwright-calls.ts');

  /** @param {Module} module Declarations are the author's last word on JavaScript. */
  function declaring({ specifier, file, isMain }) {
    if (isTyped(file)) return file;
    const names = [file, ...(isMain ? [job.root] : []), specifier];
    const found = names.map(
      (name) =>
        ts.resolveModuleName(name, scratch, options, ts.sys).resolvedModule?.resolvedFileName,
    );
    return found.find((one) => one && isTyped(one)) ?? file;
  }
  const files = job.modules.map(declaring);
  const bySpecifier = new Map(job.modules.map(({ specifier }, at) => [specifier, files[at]]));

  const host = ts.createCompilerHost(options, true);
  const { getSourceFile } = host;
  /** @type {Map<string, import('typescript').SourceFile | undefined>} */
  const parsed = new Map();
  let text = '';
  host.getSourceFile = (name, version) => {
    if (name === scratch) return ts.createSourceFile(name, text, version, true);
    if (!parsed.has(name)) parsed.set(name, getSourceFile(name, version));
    return parsed.get(name);
  };
  const cache = ts.createModuleResolutionCache(job.root, (name) => name, options);
  host.resolveModuleNameLiterals = (literals, from) =>
    literals.map(({ text: name }) => {
      const file = from === scratch ? (bySpecifier.get(name) ?? ownFile(name)) : null;
      if (!file) return ts.resolveModuleName(name, from, options, host, cache);
      // Comments may be loose about types, so no call is held to them.
      const extension = /(\.d)?\.\w+$/.exec(file)?.[0] ?? '';
      return { resolvedModule: isTyped(file) ? { resolvedFileName: file, extension } : undefined };
    });

  /** @param {string} name Such as `app/src/kind.ts`. */
  const ownFile = (name) =>
    isTyped(name) ? path.join(job.root, name.slice(job.name.length)) : null;

  return {
    files,
    scratch,
    /** @param {string} given The text of one more file. */
    compile(given) {
      text = given;
      return ts.createProgram([...new Set([...files, ...sources]), scratch], options, host);
    },
    /**
     * @param {import('typescript').Program} program
     * @returns {(symbol: import('typescript').Symbol) => [string, string] | null} The module and
     *   the name by which a test can import it.
     */
    exporters(program) {
      const checker = program.getTypeChecker();
      return (symbol) => {
        const own = symbol.declarations?.[0]?.getSourceFile().fileName ?? '';
        const isSource = own.startsWith(`${job.root}/`) && !/node_modules|\.d\.[cm]?ts$/.test(own);
        const places = [...bySpecifier];
        if (isSource) places.push([job.name + own.slice(job.root.length), own]);
        for (const [specifier, file] of places) {
          const source = program.getSourceFile(file);
          const module = source && checker.getSymbolAtLocation(source);
          const found = (module ? checker.getExportsOfModule(module) : []).find(
            (one) =>
              (one.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(one) : one) === symbol,
          );
          if (found && found.name !== 'default') return [specifier, found.name];
        }
        return null;
      };
    },
  };
}

module.exports = { openProject };
