// Scores the tests that a checkout has of its own with `mutate` and with Stryker, one after the other.
// Each argument is `FOLDER:RUNNER`, where the folder has its dependencies installed. Run it on an idle machine.
'use strict';

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { confined } = require('./score.js');
const { TARGET, run, testwright, round } = require('./timing.js');

const VERSION = '9.6.1';
const PARTS = ['core', 'vitest-runner', 'jest-runner', 'mocha-runner'];

async function install() {
  const prefix = `${TARGET}/bench/stryker`;
  const packages = PARTS.map((part) => `@stryker-mutator/${part}@${VERSION}`);
  if (!fs.existsSync(`${prefix}/node_modules/.bin/stryker`))
    await run('npm', [
      'install',
      '--prefix',
      prefix,
      '--ignore-scripts',
      '--legacy-peer-deps',
      ...packages,
    ]);
  return prefix;
}

async function stryker(root, runner, mutate) {
  // Inside the checkout, its plugins find the checkout's own runner.
  const modules = `${root}/.stryker/node_modules`;
  await run('cp', ['-a', await install(), `${root}/.stryker`]);
  const settings = {
    testRunner: runner,
    plugins: [`${modules}/@stryker-mutator/${runner}-runner/dist/src/index.js`],
    mutate,
    ignorePatterns: ['.stryker'],
    reporters: ['json'],
    concurrency: os.availableParallelism(),
  };
  fs.writeFileSync(`${root}/stryker.json`, JSON.stringify(settings));
  // It looks for Jest's parts where pnpm does not put them.
  const env = { NODE_PATH: `${root}/node_modules/.pnpm/node_modules` };
  const { seconds } = await confined(root, [`${modules}/.bin/stryker`, 'run', 'stryker.json'], env);
  const { files } = JSON.parse(fs.readFileSync(`${root}/reports/mutation/mutation.json`));
  const fates = Object.values(files).flatMap(({ mutants }) => mutants.map(({ status }) => status));
  const count = (...names) => fates.filter((fate) => names.includes(fate)).length;
  const caught = count('Killed', 'Timeout');
  return { seconds, score: (100 * caught) / (caught + count('Survived', 'NoCoverage')) };
}

async function main() {
  const table = {};
  for (const [folder, runner] of process.argv.slice(2).map((given) => given.split(':'))) {
    const root = `${TARGET}/bench/own-tests/${path.basename(folder)}`;
    fs.rmSync(root, { recursive: true, force: true });
    fs.mkdirSync(path.dirname(root), { recursive: true });
    await run('cp', ['-a', folder, root]);
    // The copy has a new path, so nothing that an earlier run has kept is of use.
    const fresh = `${root}-${Date.now()}`;
    fs.renameSync(root, fresh);
    const ours = await testwright(['mutate', fresh]);
    const theirs = await stryker(fresh, runner, ours.json.files);
    fs.rmSync(fresh, { recursive: true });
    table[path.basename(folder)] = {
      'our score': ours.json.score,
      "Stryker's": Number(theirs.score.toFixed(2)),
      'our seconds': round(ours.seconds),
      "Stryker's seconds": round(theirs.seconds),
      'times as fast': round(theirs.seconds / ours.seconds),
    };
    console.table(table);
  }
}

main();
