// Scores a written suite with stock mocha, nyc or c8, and Stryker, on a copy inside bubblewrap.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { copy } = require('./packages.js');
const { stockTools } = require('./stock.js');
const { run } = require('./timing.js');
const { ownFiles, suiteFiles } = require('./written.js');

const OUR_MODULES = path.resolve(__dirname, '../../node_modules');

const read = (file) => JSON.parse(fs.readFileSync(file));

/** It fails if the command does. It may write to `root` and `cache`. */
function confined(root, command, env = {}, cache = root) {
  const walls =
    '--ro-bind / / --dev /dev --proc /proc --tmpfs /tmp --unshare-all --die-with-parent';
  const given = [
    ...walls.split(' '),
    // A package below this repository would find its optional dependencies among ours.
    ...(fs.existsSync(OUR_MODULES) ? ['--tmpfs', OUR_MODULES] : []),
    ...[root, cache].flatMap((one) => ['--bind', one, one]),
    '--chdir',
    root,
    ...command,
  ];
  return run('bwrap', given, { env: { PATH: process.env.PATH, ...env } });
}

/** Also gives the files that were loaded. */
async function coverage(suite) {
  const [root, { nyc, c8, mocha }] = [copy(suite, 'scoring'), await stockTools()];
  fs.writeFileSync(`${root}/plain.json`, '{}');
  // With a source map, c8 names files that were not published, and Stryker has nothing to mutate.
  for (const name of ownFiles(root).filter((one) => /\.[cm]?js\.map$/.test(one))) {
    const file = `${root}/${name.slice(0, -'.map'.length)}`;
    fs.writeFileSync(
      file,
      fs.readFileSync(file, 'utf8').replace(/^\/\/# sourceMappingURL=.*/m, ''),
    );
  }
  const manifest = { ...read(`${root}/package.json`), nyc: undefined, c8: undefined };
  fs.writeFileSync(`${root}/package.json`, JSON.stringify(manifest));
  const { type } = manifest;
  const counter = type === 'module' ? [c8, '--config'] : [nyc, '--nycrc-path'];
  const tests = [mocha, '--no-config', '--no-package', ...suiteFiles(root)];
  await confined(root, [...counter, 'plain.json', '--reporter=json-summary', ...tests]);
  const { total, ...files } = read(`${root}/coverage/coverage-summary.json`);
  const { statements, branches } = total;
  const loaded = Object.keys(files).map((file) => path.relative(root, file));
  return { statements: statements.pct, branches: branches.pct, loaded };
}

async function mutation(suite, files) {
  const [root, { stryker, modules }] = [copy(suite, 'scoring'), await stockTools()];
  const settings = {
    testRunner: 'mocha',
    plugins: [`${modules}/@stryker-mutator/mocha-runner/dist/src/index.js`],
    mochaOptions: { spec: suiteFiles(root), 'no-config': true, 'no-package': true },
    mutate: files,
    reporters: ['json'],
    inPlace: true,
    concurrency: require('node:os').availableParallelism(),
    timeoutMS: 2000,
  };
  fs.writeFileSync(`${root}/stryker.json`, JSON.stringify(settings));
  const { seconds } = await confined(root, [stryker, 'run', 'stryker.json']);
  const report = read(`${root}/reports/mutation/mutation.json`);
  const fates = Object.values(report.files).flatMap((file) =>
    file.mutants.map((one) => one.status),
  );
  const count = (...kinds) => fates.filter((fate) => kinds.includes(fate)).length;
  const caught = count('Killed', 'Timeout');
  return { score: (100 * caught) / (caught + count('Survived', 'NoCoverage')), seconds };
}

/** Runs each test in turn in another order, folder, time zone and locale. Gives the most seconds. */
async function shaken(suite, turns, nodes) {
  const [root, { mocha }] = [copy(suite, 'another café'), await stockTools()];
  fs.copyFileSync(path.join(__dirname, 'shuffle.js'), `${root}/shuffle.cjs`);
  const tests = [mocha, '--no-config', '--no-package', '-r', './shuffle.cjs', ...suiteFiles(root)];
  const times = [];
  for (let turn = 0; turn < turns; turn++) {
    const zone = ['Asia/Kathmandu', 'America/St_Johns', 'Pacific/Kiritimati'][turn % 3];
    const env = { TZ: zone, LC_ALL: turn % 2 ? 'tr_TR.UTF-8' : 'de_DE.UTF-8' };
    times.push((await confined(root, [nodes[turn % nodes.length], ...tests], env)).seconds);
  }
  return Math.max(...times);
}

/** The title and the message of each test that fails. */
async function failures(root) {
  const { mocha } = await stockTools();
  const flags = '--no-config --no-package --exit --reporter json -O output=ran.json'.split(' ');
  await confined(root, ['sh', '-c', '"$@" || true', 'sh', mocha, ...flags, ...suiteFiles(root)]);
  return read(`${root}/ran.json`).failures.map((one) => `${one.fullTitle}: ${one.err.message}`);
}

/** The tests that fail once these files are compressed and their names are mangled. */
async function minified(suite, files) {
  const [root, { terser }] = [copy(suite, 'scoring'), await stockTools()];
  for (const file of files)
    await run(terser, [file, '-c', '-m', '--toplevel', '-o', file], { cwd: root });
  return failures(root);
}

module.exports = { confined, coverage, mutation, minified, shaken, failures };
