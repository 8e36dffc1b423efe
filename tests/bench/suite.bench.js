// Runs `testwright eval` on the packages in ./suite, and scores what it wrote with stock tools.
// Arguments: any flags of `eval`, `--stryker` for Stryker's score and time beside ours, and
// `--shake=NODE,NODE…` for ten shuffled runs of each suite with those binaries in turn.
// `--minify` runs each suite on a minified build. `--from=FOLDER` scores an evaluation that has already run.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { coverage, mutation, minified, shaken } = require('./score.js');
const { testwright, familyPeak, median, round } = require('./timing.js');
const { breakingTypes } = require('./types.js');

/** TestPilot's statements, branches and mutants, from github.com/eefscheef/agentic-stryker-tables. */
const PEERS = {
  plural: ['73.8 59.1 22.5', '81.5 77.3 34.3'],
  'complex.js': ['70.2 46.5 34.6', '84.5 66.2 61.1'],
  'quill-delta': ['73.0 64.3 45.8', '91.4 86.4 78.3'],
  'simple-statistics': ['87.8 71.3 47.0', '91.7 88.2 76.7'],
  jsonfile: ['38.3 29.4 13.1', '76.6 70.6 55.7'],
  'pull-stream': ['69.1 52.8 45.6', '88.9 74.3 73.4'],
  uneval: ['68.8 58.3 54.2', '100 95.8 89.8'],
  q: ['70.4 53.7 38.7', '80.6 63.1 54.4'],
  'node-dir': ['64.3 50.8 26.6', '82.7 73.5 67.1'],
};

const flags = process.argv.slice(2);
const withStryker = flags.includes('--stryker');
const option = (name) => flags.find((flag) => flag.startsWith(`--${name}=`))?.split('=')[1];
const [shake, earlier] = [option('shake'), option('from')];
const pair = (both) => both && `${both.statements} ${both.branches}`;

async function row(name, folder) {
  const report = fs.readFileSync(`${folder}/step-1/reports/json-report/report.json`);
  const [{ summary: whole, timeline }, root] = [JSON.parse(report), `${folder}/workspace`];
  const { tests, probe, ...summary } = whole;
  const after = (limit) => pair(timeline.probe.findLast(({ seconds }) => seconds <= limit));
  const stock = tests.kept ? await coverage(root) : { statements: 0, branches: 0, loaded: [] };
  const mutate = () => testwright(['mutate', root]);
  const score = summary.mutation?.score ?? (tests.kept ? (await mutate()).json.score : 0);
  const cells = {
    tests: tests.kept,
    statements: stock.statements,
    branches: stock.branches,
    'we say': `${pair(summary.coverage)} ${score}`,
    'break types': breakingTypes(root),
    'at 3 s': after(3),
    'at 10 s': after(10),
    search: pair(probe?.reached),
    'runs a second': probe && Math.round(probe.executions / Math.max(probe.seconds, 0.1)),
    seconds: summary.seconds,
  };
  if (withStryker && stock.loaded.length) {
    const [theirs, ours] = [await mutation(root, stock.loaded), await mutate()];
    cells.Stryker = round(theirs.score);
    cells.mutate = ours.json.score;
    cells['times faster'] = round(theirs.seconds / ours.seconds);
  }
  if (flags.includes('--minify')) {
    const broken = await minified(root, stock.loaded);
    for (const text of broken) console.log(`${name}, minified: ${JSON.stringify(text)}`);
    cells['fail minified'] = broken.length;
  }
  if (shake) cells['shaken, s'] = round(await shaken(root, 10, shake.split(',')));
  return { ...cells, 'GPT-3.5': PEERS[name]?.[0], 'GPT-5.4': PEERS[name]?.[1] };
}

async function main() {
  const { most, watch } = familyPeak();
  const given = ['eval', path.join(__dirname, 'suite'), '--keep', '--jobs', '1'];
  given.push(...flags.filter((flag) => !/^--(stryker$|minify$|shake=)/.test(flag)));
  const { folder, variants, scenarios } = earlier
    ? JSON.parse(fs.readFileSync(`${earlier}/results.json`, 'utf8'))
    : (await testwright(given, { watch })).json;
  console.log(fs.readFileSync(`${folder}/results.md`, 'utf8'));
  for (const [place, variant] of variants.entries()) {
    const table = {};
    for (const { name, runs } of scenarios) {
      for (const [seed, run] of runs[place].entries()) {
        const cells = await row(name, `${folder}/${run.folder}`).catch((error) => {
          process.exitCode = 1;
          return { 'not scored': error.message.slice(0, 200) };
        });
        console.error(name, JSON.stringify(cells));
        table[seed ? `${name} ${seed}` : name] = cells;
      }
    }
    // A package with no score counts as 0.
    const column = (key) => Object.values(table).map((cells) => cells[key] ?? 0);
    const middle = (key) => [key, median(column(key))];
    const keys = ['statements', 'branches', ...(withStryker ? ['Stryker'] : [])];
    console.log(variant);
    console.table({ ...table, median: Object.fromEntries(keys.map(middle)) });
  }
  if (!earlier) console.log(`All processes together held at most ${most.megabytes} MB: ${folder}`);
}

main();
