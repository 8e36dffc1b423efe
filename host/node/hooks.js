// Decides which modules the host resolves and compiles, and hooks them into `import`.
'use strict';

const { fileURLToPath, pathToFileURL } = require('node:url');
const { ask } = require('./channel.js');

/**
 * @typedef {object} Setup
 * @property {string[]} linked Packages that Node cannot find by name: this one, and its siblings.
 * @property {boolean} typescript Whether any of them is TypeScript with no build.
 * @property {boolean} cover Whether the package's files get counters.
 * @property {Record<string, {source: string, esm: boolean}>} tests By path. They need not exist.
 */

/** @param {string} file */
const isTypeScript = (file) => /\.([cm]?ts|tsx)$/.test(file);

/** @param {string} file */
const isInstalled = (file) => file.includes('/node_modules/');

/**
 * @param {Setup} setup
 * @param {string} specifier
 * @param {string} from
 * @param {boolean} esm
 * @returns {string | null} The file, or null to leave the matter to Node.
 */
function locate(setup, specifier, from, esm) {
  const linked = setup.linked.some((name) => `${specifier}/`.startsWith(`${name}/`));
  const ours = (linked && (from in setup.tests || !isInstalled(from))) || isTypeScript(from);
  return ours ? ask({ resolve: { specifier, from, esm } }) : null;
}

/**
 * @param {Setup} setup
 * @param {string} file
 * @returns {{code: string, esm: boolean} | null} Null to run the file as it is.
 */
function compiled(setup, file) {
  const reply = setup.cover || isTypeScript(file) ? ask({ load: file }) : null;
  if (reply?.error) throw new SyntaxError(reply.error);
  return reply;
}

/**
 * They serve both as hooks in this thread and as hooks in a thread of their own.
 * @param {Setup} setup
 * @returns {Required<import('node:module').RegisterHooksOptions>}
 */
function importHooks(setup) {
  /** @param {string | undefined} url */
  const toFile = (url) => (url?.startsWith('file:') ? fileURLToPath(url) : '');
  /** @param {{conditions: Iterable<string>}} context */
  const isRequire = (context) => [...(context.conditions ?? [])].includes('require');
  return {
    resolve(specifier, context, next) {
      if (isRequire(context)) return next(specifier, context);
      const named = toFile(specifier);
      const file =
        named in setup.tests ? named : locate(setup, specifier, toFile(context.parentURL), true);
      if (!file) return next(specifier, context);
      const url = pathToFileURL(file).href;
      return file in setup.tests ? { url, shortCircuit: true } : next(url, context);
    },
    load(url, context, next) {
      const file = toFile(url);
      if (file in setup.tests) {
        return { format: 'module', source: setup.tests[file].source, shortCircuit: true };
      }
      // CommonJS is left to `require`, so that Node finds its named exports in the real text.
      const reply = file && compiled(setup, file);
      if (!reply || !(reply.esm || isTypeScript(file))) return next(url, context);
      return { format: reply.esm ? 'module' : 'commonjs', source: reply.code, shortCircuit: true };
    },
  };
}

module.exports = { locate, compiled, importHooks };
