// Reviews real commits, runs each reported call on both sides, and times the project's own runner.
// The argument is a file with a line for each commit: a clone's folder, the commit, and `fix` or `refactor`.
// Each clone has its dependencies installed, and loses any edits. Run it on an idle machine.
'use strict';

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { emptyTest, evaluate, killsItsMutant } = require('./replays.js');
const { TARGET, testwright, familyPeak, median, round } = require('./timing.js');

const git = (root, ...given) => execFileSync('git', given, { cwd: root, encoding: 'utf8' });

function checkOut(root, commit) {
  git(root, 'checkout', '--quiet', '--force', commit);
  git(root, 'clean', '-fdq');
}

async function timed(root, commit) {
  const { most, watch } = familyPeak();
  const options = { cwd: root, watch, codes: [0, 1, 3] };
  const ran = await testwright(['review', '--since', `${commit}~1`], options).catch((error) => ({
    json: { differences: [], survivors: [], unchecked: [{ reason: error.message }] },
  }));
  return { ...ran, megabytes: most.megabytes };
}

async function measure(root, commit, start) {
  checkOut(root, commit);
  const [first, second] = [await timed(root, commit), await timed(root, commit)];
  const { differences, survivors } = first.json;
  const killed = [];
  for (const one of survivors.filter(({ call }) => call).slice(0, 2))
    killed.push(await killsItsMutant(root, one));
  const after = await evaluate(root, differences);
  checkOut(root, `${commit}~1`);
  const before = await evaluate(root, differences);
  const reproduced = differences.map(
    (_, at) => Boolean(before[at] && after[at]) && before[at] !== after[at],
  );
  const figures = {
    differences: differences.length,
    reproduced: reproduced.filter(Boolean).length,
    'newly passing': first.json.newlyPassing?.length ?? 0,
    survivors: survivors.length,
    calls: survivors.filter(({ call }) => call).length,
    'kills tried': killed.length,
    kills: killed.filter(Boolean).length,
    first: first.seconds && round(first.seconds / start),
    again: second.seconds && round(second.seconds / start),
    seconds: second.seconds && round(second.seconds),
    megabytes: Math.max(first.megabytes, second.megabytes),
  };
  return { figures, review: first.json, before, after, killed };
}

async function main() {
  const lines = fs.readFileSync(process.argv[2], 'utf8').trim().split('\n');
  const [table, starts, folder] = [{}, {}, `${TARGET}/bench/review`];
  fs.mkdirSync(folder, { recursive: true });
  for (const [root, commit, kind] of lines.map((line) => line.trim().split(/\s+/))) {
    const name = `${path.basename(root)} ${commit}`;
    checkOut(root, commit);
    starts[root] ??= await emptyTest(root);
    const measured = await measure(root, commit, starts[root]);
    fs.writeFileSync(`${folder}/${name}.json`, JSON.stringify(measured, null, 1));
    table[name] = { kind, start: round(starts[root]), ...measured.figures };
    console.log(name, JSON.stringify(table[name]));
  }
  const rows = Object.values(table);
  const sum = (key) => rows.reduce((all, row) => all + row[key], 0);
  const of = (kind) => rows.filter((row) => row.kind === kind);
  const middle = (key) => median(rows.map((row) => row[key]).filter(Boolean));
  console.table({
    'fixes with a difference that reproduces': `${of('fix').filter((row) => row.reproduced).length} of ${of('fix').length}`,
    'other fixes, shown by their own tests': of('fix').filter(
      (row) => !row.reproduced && row['newly passing'],
    ).length,
    'refactorings with any difference': `${of('refactor').filter((row) => row.differences).length} of ${of('refactor').length}`,
    'calls that reproduce': `${sum('reproduced')} of ${sum('differences')}`,
    'survivors with a call': `${sum('calls')} of ${sum('survivors')}`,
    'sampled calls that kill': `${sum('kills')} of ${sum('kills tried')}`,
    "median runner's starts, first and again": `${middle('first')}, ${middle('again')}`,
    'median and most megabytes': `${middle('megabytes')}, ${Math.max(...rows.map((row) => row.megabytes))}`,
  });
}

main();
