// What a plugin costs to call and to load, beside one validation. Run it on an idle machine.
'use strict';

const fs = require('node:fs');
const { candidates } = require('./candidates.js');
const { folder, published } = require('./packages.js');
const { BINARY, TARGET, run, testwright, median, round } = require('./timing.js');

const FIXTURES = 300;

async function validation() {
  const given = ['validate', '--jobs', '1', '--package', await published('tiny-calc')];
  await testwright([...given, ...candidates('tiny-calc', 1)]);
  return (await testwright([...given, ...candidates('tiny-calc', 100)])).seconds / 100;
}

async function measure(language, validation) {
  const [root, cache] = [`${folder('plugins')}/plugin`, `${TARGET}/bench/plugin-cache`];
  const flags = ['--cache-dir', cache];
  await run(BINARY, ['plugin', 'new', root, '--lang', language]);
  for (let n = 1; n < FIXTURES; n++)
    fs.copyFileSync(`${root}/tests/first.toml`, `${root}/tests/${n}.toml`);
  await run(BINARY, ['plugin', 'build', root, ...flags]);
  fs.rmSync(`${cache}/components`, { recursive: true });
  const test = async () => (await testwright(['plugin', 'test', root, ...flags])).json;
  const [cold, warm] = [await test(), [await test(), await test(), await test()]];
  const load = median(warm.map(({ loadSeconds }) => loadSeconds));
  const call = median(warm[2].results.map(({ seconds }) => seconds));
  return {
    'call, ms': round(call * 1000),
    '% of a validation': round((call / validation) * 100),
    'first load, ms': round(cold.loadSeconds * 1000),
    'cached, ms': round(load * 1000),
    'times faster': round(cold.loadSeconds / load),
  };
}

async function main() {
  const [table, seconds] = [{}, await validation()];
  for (const language of ['rust', 'js', 'python'])
    table[language] = await measure(language, seconds);
  console.log(`One validation: ${round(seconds * 1000)} ms`);
  console.table(table);
}

main();
