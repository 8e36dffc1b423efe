// Runs every test that `generate` tried in these packages under both runners, and compares them.
// Arguments: PACKAGE_FOLDER...
'use strict';

const fs = require('node:fs');
const { isDeepStrictEqual } = require('node:util');
const { folder, report } = require('./packages.js');
const { testwright } = require('./timing.js');

async function main() {
  const [verdicts, coverage] = [{}, { same: 0, different: 0, 'stock wrote none': 0 }];
  for (const root of process.argv.slice(2)) {
    const tried = report(root).tests.filter(
      ({ failure }) => !['syntax', 'empty'].includes(failure?.kind),
    );
    const sources = [...new Set(tried.map(({ source }) => source))];
    const place = folder(
      'agreement',
      Object.fromEntries(sources.map((source, n) => [`${n}.js`, source])),
    );
    const files = fs.readdirSync(place).map((file) => `${place}/${file}`);
    const validate = async (runner) => {
      const given = ['validate', '--package', root, '--runner', runner, ...files];
      return (await testwright(given, { codes: [0, 1] })).json.results;
    };
    const [fast, stock] = [await validate('fast'), await validate('stock')];
    for (const [n, ours] of fast.entries()) {
      const pair = `stock ${stock[n].verdict}, ours ${ours.verdict}`;
      verdicts[pair] = (verdicts[pair] ?? 0) + 1;
      const same = isDeepStrictEqual(ours.coverage, stock[n].coverage);
      const none = Object.keys(stock[n].coverage).length === 0;
      coverage[same ? 'same' : none ? 'stock wrote none' : 'different']++;
      if (same && ours.verdict === stock[n].verdict) continue;
      console.log(
        `-- ${pair}${same ? '' : ', other coverage'}: ${ours.message}\n${fs.readFileSync(ours.file)}`,
      );
    }
  }
  console.table(verdicts);
  console.table({ coverage });
}

main();
