// The probe alone, beside the published figures for TestPilot. It takes about 12 minutes.
// Arguments: time limits such as 30s, and names of packages; `modules` stands for five ES modules.
'use strict';

const { MODULES, published } = require('./packages.js');
const { score } = require('./score.js');
const { testwright, familyPeak, median, round } = require('./timing.js');

/** Statements and branches with GPT-3.5, then GPT-5.4. From github.com/eefscheef/agentic-stryker-tables. */
const PEERS = {
  plural: [73.8, 59.1, 81.5, 77.3],
  'complex.js': [70.2, 46.5, 84.5, 66.2],
  'quill-delta': [73.0, 64.3, 91.4, 86.4],
  'simple-statistics': [87.8, 71.3, 91.7, 88.2],
  jsonfile: [38.3, 29.4, 76.6, 70.6],
  'pull-stream': [69.1, 52.8, 88.9, 74.3],
  uneval: [68.8, 58.3, 100, 95.8],
  q: [70.4, 53.7, 80.6, 63.1],
  'node-dir': [64.3, 50.8, 82.7, 73.5],
};

const pair = ({ statements, branches }) => `${statements} / ${branches}`;

async function measure(name, limit) {
  const [root, { most, watch }] = [await published(name, `probe/${name}`), familyPeak()];
  const given = ['generate', root, '--model', 'none', '--time-limit', limit];
  const { json, seconds } = await testwright(given, { watch, codes: [0, 1] });
  const kept = json.tests.kept ? await score(root) : { statements: 0, branches: 0 };
  const row = {
    tests: json.tests.kept,
    suite: pair(kept),
    search: pair(json.probe.reached),
    'GPT-3.5': PEERS[name]?.slice(0, 2).join(' / '),
    'GPT-5.4': PEERS[name]?.slice(2).join(' / '),
    'runs a second': Math.round(json.probe.executions / Math.max(json.probe.seconds, 0.1)),
    seconds: round(seconds),
    MB: most.megabytes,
  };
  return { kept, row };
}

async function main() {
  const words = process.argv
    .slice(2)
    .flatMap((word) => (word === 'modules' ? Object.keys(MODULES) : word));
  const isLimit = (word) => /^\d+[sm]$/.test(word);
  const limits = words.some(isLimit) ? words.filter(isLimit) : ['3s', '10s', '30s'];
  const names = words.every(isLimit) ? Object.keys(PEERS) : words.filter((word) => !isLimit(word));
  for (const limit of limits) {
    const [table, scores] = [{}, []];
    for (const name of names) {
      const { kept, row } = await measure(name, limit);
      table[name] = row;
      scores.push(kept);
    }
    const middle = (key) => median(scores.map((kept) => kept[key]));
    table.median = { suite: `${middle('statements')} / ${middle('branches')}` };
    console.log(`--time-limit ${limit}`);
    console.table(table);
  }
}

main();
