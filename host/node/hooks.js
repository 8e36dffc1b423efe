// Decides which modules the host resolves and compiles, and hooks them into `import`.
'use strict';

const { isBuiltin } = require('node:module');
const { fileURLToPath, pathToFileURL } = require('node:url');
const { ask } = require('./channel.js');

const { stringify } = JSON;

/**
 * @typedef {object} Setup
 * @property {string} root The package's folder.
 * @property {boolean} [reloads] Whether the package is loaded again and again.
 * @property {string[]} linked Packages that Node cannot find by name: this one, and its siblings.
 * @property {boolean} typescript Whether any of them is TypeScript with no build.
 * @property {boolean} cover Whether the package's files get counters.
 * @property {Record<string, {source: string, esm: boolean, mocks?: string}>} tests By path. They need not exist.
 * @property {import('./project/manner.js').Manner | null} manner Of the package's own runner.
 * @property {boolean} [own] Whether tests that were written for that runner are to load.
 */

/** @param {string} file */
const isTypeScript = (file) => /\.([cm]?ts|tsx)$/.test(file);

/** @param {string} file */
const isInstalled = (file) => file.includes('/node_modules/');

/** @type {(setup: Setup, file: string) => boolean} */
const isOwn = ({ root }, file) =>
  file.startsWith(`${root}/`) && !file.includes('/node_modules/', root.length);

/** @type {Map<string, any>} */
const answers = new Map();

/** @param {object} question */
function askOnce(question) {
  const key = stringify(question);
  if (!answers.has(key)) answers.set(key, ask(question));
  return answers.get(key);
}

/**
 * @param {Setup} setup
 * @param {string} specifier
 * @param {string} from
 * @param {boolean} esm
 * @returns {string | null} The file, or null to leave the matter to Node.
 */
function locate(setup, specifier, from, esm) {
  const linked = setup.linked.some((name) => `${specifier}/`.startsWith(`${name}/`));
  const isTheirs = linked || (setup.manner?.compiles && from !== '' && !isBuiltin(specifier));
  const isSource =
    from in setup.tests || !isInstalled(from) || (setup.manner?.modules === 'vite' && esm);
  const ours = (isTheirs && isSource) || isTypeScript(from);
  return ours ? askOnce({ resolve: { specifier, from, esm } }) : null;
}

/**
 * @param {Setup} setup
 * @param {string} file
 * @returns {{code: string, esm: boolean} | null} Null to run the file as it is.
 */
function compiled(setup, file) {
  const isWanted = setup.cover || setup.manner?.compiles || isTypeScript(file);
  const reply = isWanted ? askOnce({ load: file }) : null;
  if (reply?.error) throw new SyntaxError(reply.error);
  return reply;
}

/**
 * The same, for a file that Node has come upon by itself.
 * @type {typeof compiled}
 */
function compiledForNode(setup, file) {
  const { manner } = setup;
  const isLeftAlone = manner?.compiles && !manner.compilesInstalled && !isTypeScript(file);
  return isLeftAlone && isInstalled(file) && !isOwn(setup, file) ? null : compiled(setup, file);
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
      // Node keeps a module for good, so each life of the package has URLs of its own.
      const [life = ''] = /\?life=\d+$/.exec(named ? specifier : (context.parentURL ?? '')) ?? [];
      const url = file && pathToFileURL(file).href;
      if (file && file in setup.tests) return { url: url + life, shortCircuit: true };
      /** @param {any} found */
      const inLife = (found) =>
        life && isOwn(setup, toFile(found.url)) ? { ...found, url: found.url + life } : found;
      const found = next(url || specifier, context);
      return found instanceof Promise ? found.then(inLife) : inLife(found);
    },
    load(url, context, next) {
      const file = toFile(url);
      if (file in setup.tests) {
        return { format: 'module', source: setup.tests[file].source, shortCircuit: true };
      }
      // CommonJS is left to `require`, so that Node finds its named exports in the real text.
      const reply = file && compiledForNode(setup, file);
      if (!reply || !(reply.esm || isTypeScript(file))) return next(url, context);
      if (reply.esm) return { format: 'module', source: reply.code, shortCircuit: true };
      // Before Node 26, text from a hook gets a `require` with no `cache` or `extensions`. So this
      // text only shows Node the exports, and hands the module to the loader of CommonJS.
      const source = `return module._compile('', __filename);${reply.code.replace(/^#!/, '//')}`;
      return { format: 'commonjs', source, shortCircuit: true };
    },
  };
}

module.exports = { isOwn, locate, compiled, compiledForNode, importHooks };
