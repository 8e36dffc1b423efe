// Whether a whole run's CPU time, memory and reports grow only with the number of functions.
'use strict';

const fs = require('node:fs');
const { folder } = require('./packages.js');
const { testwright, familyPeak, round } = require('./timing.js');

const SIZES = [500, 5000];
const MOST_GROWTH = 12;
const RUNS_A_FUNCTION = 100;
const FUNCTIONS_A_FILE = 10;

const upTo = (count) => Array.from({ length: count }, (_, n) => n);

// Each run has code that no cache has seen, so that instrumenting it counts.
const stamp = `// ${Date.now()}\n`;

const javascript = (n) =>
  `exports.f${n} = function f${n}(count) {
  if (count > ${n % 9}) return count - ${n + 1};
  return count * 2;
};\n`;

const go = (n) =>
  `func F${n}(count int) int {
\tif count > ${n % 9} {\n\t\treturn count - ${n + 1}\n\t}
\treturn count * 2
}\n\n`;

/** By name, files that share the functions between them. */
function parts(count, ending, head, define) {
  const part = (file) => upTo(FUNCTIONS_A_FILE).map((n) => define(file * FUNCTIONS_A_FILE + n));
  const files = upTo(count / FUNCTIONS_A_FILE);
  return Object.fromEntries(files.map((n) => [`part${n}.${ending}`, head + part(n).join('')]));
}

const MANIFEST = { 'package.json': '{ "name": "wide" }' };

const PACKAGES = {
  'one-file': (count) => ({
    ...MANIFEST,
    'index.js': stamp + upTo(count).map(javascript).join(''),
  }),
  'many-files'(count) {
    const files = parts(count, 'js', stamp, javascript);
    const index = Object.keys(files).map((name) => `Object.assign(exports, require('./${name}'));`);
    return { ...MANIFEST, ...files, 'index.js': index.join('\n') };
  },
  go: (count) => ({
    'go.mod': 'module example.com/wide\n\ngo 1.22\n',
    ...parts(count, 'go', `${stamp}\npackage wide\n\n`, go),
  }),
};

/**
 * Keeps the CPU time of a process and all below it. The kernel adds that of a child to its
 * parent's only if the parent waits for it, so each process counts as it was last seen.
 */
function familyTime() {
  const ticks = new Map();
  const read = (path) => fs.readFileSync(`/proc/${path}`, 'utf8');
  function watch(id) {
    try {
      const fields = read(`${id}/stat`).split(') ').at(-1).split(' ');
      ticks.set(`${id} ${fields[19]}`, Number(fields[11]) + Number(fields[12]));
      for (const task of fs.readdirSync(`/proc/${id}/task`))
        read(`${id}/task/${task}/children`).split(' ').filter(Boolean).forEach(watch);
    } catch {
      // It has just ended.
    }
  }
  return { seconds: () => [...ticks.values()].reduce((sum, one) => sum + one) / 100, watch };
}

async function generate(name, count) {
  const root = folder(`scale-${name}-${count}`, PACKAGES[name](count));
  const [memory, time] = [familyPeak(), familyTime()];
  const { json, seconds } = await testwright(
    ['generate', root, '--model', 'none', '--max-executions', `${count * RUNS_A_FUNCTION}`],
    { watch: (id) => (memory.watch(id), time.watch(id)) },
  );
  const bytes = json.reports.reduce((sum, file) => sum + fs.statSync(`${root}/${file}`).size, 0);
  return {
    'CPU, s': round(time.seconds()),
    'memory, MB': memory.most.megabytes,
    'reports, MB': round(bytes / 1e6),
    seconds: round(seconds),
    tests: json.tests.kept,
    untested: json.untested.length,
    branches: json.coverage.branches,
    mutation: json.mutation?.score,
    reports: json.reports.length,
  };
}

async function main(names) {
  for (const name of names) {
    await generate(name, FUNCTIONS_A_FILE);
    const [few, many] = [await generate(name, SIZES[0]), await generate(name, SIZES[1])];
    const costs = ['CPU, s', 'memory, MB', 'reports, MB'];
    const ratio = Object.fromEntries(costs.map((cost) => [cost, round(many[cost] / few[cost])]));
    console.table({ [`${name}, ${SIZES[0]}`]: few, [`${name}, ${SIZES[1]}`]: many, ratio });
    // A run that leaves work undone is cheap for the wrong reason.
    const isWhole = (run) => run.untested === 0 && run.mutation > 0 && run.reports === 3;
    if (![few, many].every(isWhole) || Object.values(ratio).some((one) => one > MOST_GROWTH))
      process.exitCode = 1;
  }
}

main(process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PACKAGES));
