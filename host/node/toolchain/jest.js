// Jest, through its own settings, resolver and transformers.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { parseArgs, stripVTControlCharacters } = require('node:util');
const { through, ifThere, rendersReact } = require('./find.js');

/**
 * @param {import('./main.js').Job} job
 * @returns {Promise<import('./main.js').Toolchain>}
 */
async function open({ words, root }) {
  process.env.NODE_ENV ??= 'test';
  /** @param {string[]} names */
  const part = (...names) => through(process.cwd(), 'jest', 'jest-cli', '@jest/core', ...names);
  const { values } = parseArgs({
    args: words.slice(1),
    strict: false,
    options: {
      config: { type: 'string', short: 'c' },
      env: { type: 'string' },
      testEnvironment: { type: 'string' },
      rootDir: { type: 'string' },
    },
  });
  const { config: named, env, testEnvironment, rootDir } = values;
  const given = { config: named, env: env ?? testEnvironment, rootDir, _: [], $0: 'jest' };
  const argv = JSON.parse(JSON.stringify(given));
  /** @type {() => Promise<{configs: any[]}>} A folder for tests may be named, and not be there yet. */
  const read = () =>
    require(part('jest-config'))
      .readConfigs(argv, [process.cwd()])
      .catch((/** @type {Error} */ error) => {
        const [, folder] =
          /Directory (.+) in the roots/.exec(stripVTControlCharacters(error.message)) ?? [];
        if (!folder || !fs.mkdirSync(folder, { recursive: true })) throw error;
        return read();
      });
  const { configs } = await read();
  const config = configs.find((one) => `${one.rootDir}/`.startsWith(`${root}/`)) ?? configs[0];

  const runtime = require(part('jest-runtime'));
  const { resolver } = await (runtime.default ?? runtime).createContext(config, {
    maxWorkers: 1,
    watchman: false,
  });
  const { createScriptTransformer, ScriptTransformer } = require(part('@jest/transform'));
  const texts = new Map();
  const transformer =
    (await createScriptTransformer?.(config, texts)) ?? new ScriptTransformer(config);
  const takesEsm = `${process.env.NODE_OPTIONS} ${words}`.includes('--experimental-vm-modules');
  const usual = ['jsdom', 'happy-dom'].find((name) => config.testEnvironment.includes(name));
  const spare =
    !usual && rendersReact(root) && ifThere(() => through(root, 'jest-environment-jsdom'));
  const dom = spare ? 'jsdom' : usual;

  /** @type {(specifier: string, from: string, esm: boolean) => string} */
  function resolve(specifier, from, esm) {
    const conditions = [esm ? 'import' : 'require', 'default', dom ? 'browser' : 'node'];
    const isBare = !specifier.startsWith('.') && !path.isAbsolute(specifier);
    return (
      resolver.resolveStubModuleName(from, specifier, { conditions }) ||
      (isBare && resolver.getMockModule(from, specifier, { conditions })) ||
      resolver.resolveModule(from, specifier, { conditions })
    );
  }

  const { clearMocks, resetMocks, restoreMocks, fakeTimers } = config;
  return {
    manner: {
      runner: 'jest',
      modules: takesEsm ? 'node' : 'commonjs',
      compiles: true,
      compilesInstalled: !config.transformIgnorePatterns.includes('/node_modules/'),
      setupFiles: [...config.setupFiles, ...config.setupFilesAfterEnv],
      variables: { NODE_ENV: process.env.NODE_ENV, JEST_WORKER_ID: '1' },
      globals: config.globals,
      tools: {
        expect: ifThere(() => part('jest-snapshot', 'expect')),
        mock: ifThere(() => part('jest-runtime', 'jest-mock')),
        timers: ifThere(() => part('jest-runtime', '@jest/fake-timers')),
        ...(dom && { [dom]: through(path.dirname(spare || config.testEnvironment), dom) }),
      },
      environment: dom ?? null,
      pragma: spare ? '@jest-environment jsdom' : null,
      url: config.testEnvironmentOptions?.url ?? 'http://localhost/',
      settings: { fakeTimers, clearMocks, resetMocks, restoreMocks },
    },

    resolve: async (specifier, from, esm) => ifThere(() => resolve(specifier, from, esm)) ?? null,

    async compile(file, isModule) {
      const esm =
        takesEsm && (isModule || config.extensionsToTreatAsEsm?.includes(path.extname(file)));
      if (!transformer.shouldTransform(file)) return null;
      // ts-jest erases a const enum, whose members our tests name before they are compiled.
      const source = fs
        .readFileSync(file, 'utf8')
        .replace(/^\ufeff/, '')
        .replace(/(?<=\bexport\s+)const(?=\s+enum\s+[\w$]+\s*\{)/g, '     ');
      texts.set(file, source);
      const supports = {
        supportsStaticESM: esm,
        supportsTopLevelAwait: esm,
        supportsDynamicImport: takesEsm,
      };
      // Before version 26, the last argument says only whether to instrument.
      const options =
        transformer.transformSource.length > 2 && !transformer.transformSourceAsync
          ? false
          : { instrument: false, ...supports };
      const compile = (esm && transformer.transformSourceAsync) || transformer.transformSource;
      const { code, sourceMapPath } = await compile.call(transformer, file, source, options);
      texts.delete(file);
      const map = ifThere(() => JSON.parse(fs.readFileSync(sourceMapPath, 'utf8')));
      return { code, esm: Boolean(esm), map };
    },
  };
}

module.exports = { open };
