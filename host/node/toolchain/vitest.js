// Vitest, through the Vite server that it sets up from the package's settings.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { through, ifThere, rendersReact, importer } = require('./find.js');

/** @type {(folder: string, file: string) => boolean} */
const holds = (folder, file) => `${file}/`.startsWith(`${folder}/`);

/**
 * @param {import('./main.js').Job} job
 * @returns {Promise<import('./main.js').Toolchain>}
 */
async function open({ words, root }) {
  Object.assign(process.env, { TEST: 'true', VITEST: 'true' });
  process.env.NODE_ENV ??= 'test';
  const { load, find } = await importer();
  const { createVitest, parseCLI } = await load('vitest/node');
  const given = parseCLI?.([
    'vitest',
    ...words.slice(words.findIndex((word) => word.includes('vitest')) + 1),
  ]).options;
  const options = { ...given, run: true, watch: false, coverage: { enabled: false } };
  // From version 5 it takes no mode.
  const vitest = await createVitest(...(createVitest.length > 1 ? ['test'] : []), options);

  /** @type {any[]} */
  const all = vitest.projects.filter((/** @type {any} */ one) => !one.config.browser?.enabled);
  const nearest = all
    .filter(({ config }) => holds(config.root, root))
    .sort((a, b) => b.config.root.length - a.config.root.length);
  const project = nearest[0] ?? all[0];
  if (!project) throw new Error('its tests run only in a browser');
  const [{ config }, server] = [project, project.vite ?? project.server];
  const doms = Object.fromEntries(
    ['jsdom', 'happy-dom'].map((name) => [name, ifThere(() => through(root, name))]),
  );
  const isPlain = !(config.environment in doms);
  const spare = isPlain && rendersReact(root) && Object.keys(doms).find((name) => doms[name]);
  const ssr = isPlain && !spare;

  /** @param {string} file */
  function isLeftToNode(file) {
    const inline = [config.server?.deps?.inline ?? []].flat();
    /** @param {any} one */
    const names = (one) =>
      one === true || (one.test?.(file) ?? file.includes(`/node_modules/${one}/`));
    const isOfRunner = /\/node_modules\/@?vitest\//.test(file);
    return /\/node_modules\/.*\.[cm]?js$/.test(file) && (isOfRunner || !inline.some(names));
  }

  const { env, defines, fakeTimers, clearMocks, mockReset, restoreMocks } = config;
  return {
    manner: {
      runner: 'vitest',
      modules: 'vite',
      compiles: true,
      setupFiles: config.setupFiles,
      variables: { ...server.config.env, NODE_ENV: 'test', TEST: 'true', VITEST: 'true', ...env },
      globals: defines ?? {},
      tools: { vitest: fileURLToPath(find('vitest')), ...doms },
      environment: ssr ? null : spare || config.environment,
      pragma: spare ? `@vitest-environment ${spare}` : null,
      url: config.environmentOptions?.jsdom?.url ?? 'http://localhost:3000',
      settings: { fakeTimers, clearMocks, resetMocks: mockReset, restoreMocks },
    },

    async resolve(specifier, from) {
      const id = specifier.replace(/^\/@id\//, '').replace('__x00__', '\0');
      const found = await server.pluginContainer.resolveId(id, from, { ssr });
      const file = (found?.id ?? id)
        .replace(/(?<=[?&])(import|[vt]=\w+)(&|$)/g, '')
        .replace(/[?&]$/, '');
      if (found && !found.external) return file;
      if (file.startsWith('\0') || (path.isAbsolute(file) && fs.existsSync(file))) return file;
      return ifThere(() => fileURLToPath(find(file))) ?? null;
    },

    async compile(file) {
      if (isLeftToNode(file)) return null;
      server.moduleGraph.onFileChange(file.split('?')[0]);
      const url = path.isAbsolute(file) ? `/@fs${file}` : file;
      let result = await server.transformRequest(url, { ssr });
      if (!ssr && !result.ssr && !result.deps)
        result = await server.ssrTransform(result.code, result.map, file);
      // For a page, Vite hides Node's own modules, which Vitest still gives to tests.
      const code = result.code.replaceAll('"/@id/__vite-browser-external:', '"');
      return { code, esm: true, map: result.map?.mappings ? result.map : null };
    },
  };
}

module.exports = { open };
