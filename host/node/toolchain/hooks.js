// Mocha and `node --test`, which compile and resolve by whatever hooks are put into Node.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { fileURLToPath, pathToFileURL } = require('node:url');
const { parseArgs } = require('node:util');
const { through, ifThere, importer } = require('./find.js');

/** @type {any} */
const Module = require('node:module');

/** @type {(...lists: any[]) => string[]} */
const listed = (...lists) => lists.flat().filter((one) => typeof one === 'string');

/**
 * What the command and mocha's settings have Node load before any test.
 * @param {import('./main.js').Job} job
 */
function preloads({ runner, words }) {
  const isMocha = runner === 'mocha';
  const at = isMocha ? words.findIndex((word) => /mocha(\.js)?$/.test(word)) + 1 : words.length;
  const reader = isMocha && ifThere(() => through(process.cwd(), 'mocha/lib/cli/options'));
  // Settings that are code may look at the command.
  process.argv.splice(2, Infinity, ...words.slice(at));
  const settings = reader ? require(reader).loadOptions(words.slice(at)) : {};
  const many = /** @type {const} */ ({ type: 'string', multiple: true });
  const { values } = parseArgs({
    args: [
      ...(process.env.NODE_OPTIONS?.split(' ') ?? []),
      ...words.slice(1, at),
      ...listed(settings['node-option']).map((option) => `--${option}`),
    ],
    strict: false,
    options: {
      require: { ...many, short: 'r' },
      import: many,
      loader: many,
      'experimental-loader': many,
    },
  });
  const { require: required, import: imported, loader } = values;
  const ofProgram = { tsx: 'tsx', 'ts-mocha': 'ts-node/register/transpile-only' }[words[0]];
  return {
    loaders: listed(loader, values['experimental-loader'], settings.loader),
    modules: listed(ofProgram, required, imported, settings.import, settings.require),
    files: listed(settings.file),
  };
}

/**
 * @param {import('./main.js').Job} job
 * @returns {Promise<import('./main.js').Toolchain>}
 */
async function open(job) {
  // Its cache goes by the time at which a file was written.
  process.env.BABEL_DISABLE_CACHE = '1';
  const { load, find } = await importer();
  const { loaders, modules, files } = preloads(job);
  const { register, registerHooks } = Module;
  let hooks = loaders.length;
  for (const name of registerHooks ? ['register', 'registerHooks'] : ['register']) {
    const original = Module[name];
    Module[name] = (/** @type {unknown[]} */ ...given) => (hooks++, original(...given));
  }
  Module.syncBuiltinESMExports();
  const state = () => [hooks, Module._resolveFilename, ...Object.values(Module._extensions)];

  for (const loader of loaders) register(find(loader));
  const setupFiles = [];
  let compiles = hooks > 0;
  for (const name of modules) {
    const named = ifThere(() => through(process.cwd(), name));
    const file = named ?? ifThere(() => require.resolve(path.resolve(name)));
    const [url, before] = [file ? pathToFileURL(file).href : find(name), state()];
    // Node's `import` knows no TypeScript until a hook teaches it.
    await load(url).catch((error) => (file ? require(file) : Promise.reject(error)));
    const isCompiler = state().some((part, place) => part !== before[place]);
    compiles ||= isCompiler;
    if (!isCompiler) setupFiles.push(fileURLToPath(url));
  }

  const window = pathToFileURL(path.join(__dirname, 'window.mjs')).href;
  if (compiles && registerHooks) registerHooks(await import(window));
  else if (compiles) register(window);
  let asked = 0;
  /** @param {object} question */
  const ask = async (question) =>
    (await load(`testwright:${asked++},${encodeURIComponent(JSON.stringify(question))}`)).default;

  /** @param {string} file */
  function required(file) {
    const module = Object.assign(new Module(file), { filename: file });
    let code = '';
    module._compile = (/** @type {string} */ text) => void (code = text);
    (Module._extensions[path.extname(file)] ?? Module._extensions['.js'])(module, file);
    return code;
  }

  return {
    manner: {
      runner: job.runner,
      modules: 'node',
      compiles,
      setupFiles: [...setupFiles, ...files.map((file) => path.resolve(file))],
      variables: {},
      globals: {},
      tools: {},
      environment: null,
      url: '',
      settings: {},
    },

    async resolve(specifier, from, esm) {
      if (!esm) return ifThere(() => Module.createRequire(from).resolve(specifier)) ?? null;
      const url = await ask({ specifier, from: pathToFileURL(from).href }).catch(() => '');
      return url.startsWith('file:') ? fileURLToPath(url) : null;
    },

    async compile(file, esm) {
      if (file.endsWith('.json') || /\/node_modules\/.*\.[cm]?js$/.test(file)) return null;
      const found = esm ? await ask({ url: pathToFileURL(file).href }) : null;
      const code = found?.format === 'module' ? found.source : required(file);
      const isSame = code === fs.readFileSync(file, 'utf8') && /js$/.test(file);
      return isSame ? null : { code, esm: found?.format === 'module' };
    },
  };
}

module.exports = { open };
