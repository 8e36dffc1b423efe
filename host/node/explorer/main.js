// Loads the package's modules, and reports every function that they lead to.
'use strict';

const path = require('node:path');
const { send, awaitJob, clip } = require('../channel.js');
const { install } = require('../loader.js');
const { prepare } = require('../project/manner.js');
const { createLocator } = require('./locate.js');
const { guard } = require('./safety.js');
const { walk } = require('./walk.js');

const { setImmediate } = globalThis;

/**
 * @param {any} error
 * @param {string} root
 * @returns {{message: string, file: string | null}} With the package's file that it came from.
 */
function describe(error, root) {
  const said = error instanceof Error ? `${error.name}: ${error.message}` : String(error);
  const frames = [
    ...String(error?.stack).matchAll(
      /^\s+at (?:.*? \()?(?:async )?(?:file:\/\/)?(\/.*?)(?:\?.*)?:\d+:\d+\)?$/gm,
    ),
  ];
  const files = [...(error?.requireStack ?? []), ...frames.map(([, file]) => file)];
  const file = files.find(
    (one) => one.startsWith(root) && !one.includes('/node_modules/', root.length),
  );
  const message = error?.isUnsafe ? error.message : said.split('\nRequire stack:')[0];
  return { message: clip(message, 600), file: file ?? null };
}

async function main() {
  /** @type {{setup: import('../hooks.js').Setup, root: string}} */
  const { setup, root } = awaitJob();
  const importModule = (/** @type {string} */ url) => import(url);
  const surroundings = { folder: path.dirname(__dirname), importModule };
  const loader = install(setup, { ...surroundings, project: await prepare(setup, surroundings) });
  const takeHarm = guard();
  // What fails later, in work that the package started, does not stop its functions being listed.
  process.on('uncaughtException', () => {});

  // Each of the host's files exports one module of the package, as `loaded`.
  const modules = [];
  for (const [number, file] of Object.keys(setup.tests).entries()) {
    send({ loading: number });
    try {
      const { loaded } = await loader.load(file);
      await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
      const harm = takeHarm();
      if (harm) throw harm;
      modules.push({ loaded, error: null });
    } catch (error) {
      modules.push({ loaded: null, error: describe(takeHarm() ?? error, root) });
    }
  }
  send({ loading: modules.length });
  const lingers = process.getActiveResourcesInfo().includes('Timeout');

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
      lingers,
    },
  });
}

main();
