// Runs the probe on Go libraries from Debian, and scores what it wrote with `go test -cover`.
// Arguments: any flags of `generate`, and the names of libraries to run in place of all.
'use strict';

const fs = require('node:fs');
const { copy, folder } = require('./packages.js');
const { confined } = require('./score.js');
const { TARGET, run, testwright, familyPeak, median, round } = require('./timing.js');

const LIBRARIES = [
  'dustin/go-humanize',
  'google/uuid',
  'spf13/cast',
  'hashicorp/go-version',
  'Masterminds/semver',
  'shopspring/decimal',
  'docker/go-units',
  'huandu/xstrings',
  'google/btree',
];

/** What the authors' own tests import. */
const HELPERS = [
  'frankban/quicktest',
  'google/go-cmp',
  'kr/pretty',
  'kr/text',
  'rogpeppe/go-internal',
];

const GOPATH = `${TARGET}/bench/debian/usr/share/gocode`;
// With no GOPATH, `go` takes every module for one that cannot change, and keeps its list of imports.
const env = {
  GOPATH,
  GOCACHE: `${TARGET}/bench/go-cache`,
  GOFLAGS: '-buildvcs=false',
  CGO_ENABLED: '0',
};

async function unpack(name) {
  const source = `${GOPATH}/src/github.com/${name}`;
  if (fs.existsSync(source)) return source;
  const [cwd, debian] = [folder('fetching'), name.toLowerCase().replace('/', '-')];
  await run('apt-get', ['download', `golang-github-${debian}-dev`], { cwd });
  await run('dpkg', ['-x', fs.readdirSync(cwd)[0], `${TARGET}/bench/debian`], { cwd });
  return source;
}

/** A module with no tests, and so no requirements. */
function bare(name, source) {
  const root = copy(source, `go/${name}`);
  const tests = fs.readdirSync(root, { recursive: true }).filter((file) => /_test\.go$/.test(file));
  for (const file of tests) fs.rmSync(`${root}/${file}`);
  const own = fs.existsSync(`${root}/go.mod`) ? fs.readFileSync(`${root}/go.mod`, 'utf8') : '';
  const kept = own.split('\n').filter((line) => /^(module|go) /.test(line));
  fs.writeFileSync(`${root}/go.mod`, `${kept.join('\n') || `module github.com/${name}`}\n`);
  return root;
}

/** `go vet` is left out of this, since a library may have remarks of its own. */
async function covered(root, settings) {
  const command = ['sh', '-c', 'go test -vet=off -cover . || true'];
  const { stdout } = await confined(root, command, { ...env, ...settings }, env.GOCACHE);
  return Number(/coverage: ([\d.]+)%/.exec(stdout)?.[1]);
}

/** It fails unless the suite is formatted, has no remarks and passes in any order. */
function check(root) {
  const script = `! { gofmt -l .; go vet . 2>&1; } | grep _gen_test && go test -vet=off -count=5 -shuffle=on .`;
  return confined(root, ['sh', '-c', script], env, env.GOCACHE);
}

/** Runs a second of `go test -fuzz` and of the probe, on one function and one core. */
async function pace(source) {
  const root = bare('pace', source);
  const flags = '--model none --time-limit 20s --no-mutation --jobs 1 --function ParseBytes';
  const { probe } = (await testwright(['generate', root, ...flags.split(' ')])).json;
  fs.copyFileSync(`${__dirname}/fuzz.go.txt`, `${root}/fuzz_test.go`);
  const command = 'go test -vet=off -run=^$ -fuzz=. -fuzztime=10s -parallel=1'.split(' ');
  const { stdout } = await confined(root, command, env, env.GOCACHE);
  const fuzz = Number([...stdout.matchAll(/execs: (\d+)/g)].at(-1)[1]) / 10;
  const ours = probe.executions / probe.seconds;
  return { probe: Math.round(ours), 'go test -fuzz': Math.round(fuzz), ratio: round(fuzz / ours) };
}

async function main() {
  const given = process.argv.slice(2);
  const [named, flags] = [true, false].map((is) =>
    given.filter((one) => /^\w.*\//.test(one) === is),
  );
  fs.mkdirSync(env.GOCACHE, { recursive: true });
  for (const name of HELPERS) await unpack(name);
  const [table, { most, watch }] = [{}, familyPeak()];
  for (const name of named.length ? named : LIBRARIES) {
    const source = await unpack(name);
    const root = bare(name, source);
    const budget = flags.length ? flags : ['--time-limit', '30s'];
    const ran = await testwright(['generate', root, '--model', 'none', ...budget], { watch });
    const { tests, probe, coverage, mutation, findings } = ran.json;
    await check(root);
    table[name] = {
      tests: tests.kept,
      statements: await covered(root),
      authors: await covered(source, { GO111MODULE: 'off' }),
      'we say': coverage.statements,
      search: probe.reached.statements,
      mutants: mutation?.score,
      findings: findings.length,
      'runs a second': Math.round(probe.executions / probe.seconds),
      seconds: round(ran.seconds),
    };
  }
  const middle = (key) => [key, median(Object.values(table).map((cells) => cells[key]))];
  console.table({ ...table, median: Object.fromEntries(['statements', 'authors'].map(middle)) });
  console.log(`All processes together held at most ${most.megabytes} MB.`);
  if (!named.length) console.table({ 'runs a second': await pace(await unpack(LIBRARIES[0])) });
}

main();
