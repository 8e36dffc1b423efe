// Loads the package's modules, and reports every function that they lead to.
'use strict';

const path = require('node:path');
const { send, takeJob, clip } = require('../channel.js');
const loader = require('../loader.js');
const { createLocator } = require('./locate.js');
const { walk } = require('./walk.js');

async function main() {
  /** @type {{setup: import('../hooks.js').Setup, root: string}} */
  const { setup, root } = takeJob();
  const importModule = (/** @type {string} */ url) => import(url);
  const loadTest = loader.install(setup, { folder: path.dirname(__dirname), importModule });
  process.exit = (code) => {
    throw new Error(`it calls process.exit(${code ?? ''}) as it loads`);
  };
  // What fails later, in work that the package started, does not stop its functions being listed.
  process.on('uncaughtException', () => {});

  // Each of the host's files exports one module of the package, as `loaded`.
  const modules = [];
  for (const file of Object.keys(setup.tests)) {
    try {
      const { loaded } = await loadTest(file);
      modules.push({ loaded, error: null });
    } catch (error) {
      const said = error instanceof Error ? `${error.name}: ${error.message}` : String(error);
      modules.push({ loaded: null, error: clip(said.split('\nRequire stack:')[0], 600) });
    }
  }
  await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
  const active = process.getActiveResourcesInfo();

  const locator = createLocator(setup, root);
  const { functions, shapes, truncated } = walk(
    modules.map(({ loaded }) => loaded),
    locator,
  );
  send({
    done: {
      modules: modules.map(({ error }, index) => ({ ...shapes[index], error })),
      functions,
      truncated,
      globals: Object.getOwnPropertyNames(globalThis),
      sources: locator.sources,
      listens: active.some((kind) => kind.includes('Server') || kind === 'GetAddrInfoReqWrap'),
      lingers: active.includes('Timeout'),
    },
  });
}

main();
