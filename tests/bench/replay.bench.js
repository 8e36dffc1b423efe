// Feeds recorded answers to `generate`, one to a run, and counts those that yield a passing test.
// Argument: a file with a line of JSON for each answer, with `package`, `function` and `answer`.
'use strict';

const fs = require('node:fs');
const { published, report } = require('./packages.js');
const { serve } = require('./server.js');
const { testwright } = require('./timing.js');

async function main() {
  const rows = fs.readFileSync(process.argv[2], 'utf8').trim().split('\n').map(JSON.parse);
  const table = {};
  let current;
  const model = await serve(() => current);
  for (const name of new Set(rows.map((row) => row.package))) {
    const { functions } = (await testwright(['explore', await published(name)])).json;
    const [counts, tests] = [(table[name] = { answers: 0, passing: 0 }), []];
    let root;
    for (const row of rows.filter((row) => row.package === name)) {
      // Another tool may reach the same function by another path.
      const end = `.${row.function.split('.').at(-1)}`;
      const { path } =
        functions.find(({ path }) => path === row.function) ??
        functions.find(({ path }) => path.endsWith(end));
      [root, current] = [await published(name, `replay/${name}`), row.answer];
      const given = [
        'generate',
        root,
        ...model,
        '--function',
        path,
        '--max-requests',
        '1',
        '--no-probe',
        '--no-pin',
      ];
      const { json } = await testwright(given, { codes: [0, 1] });
      counts.answers++;
      counts.passing += Math.min(json.tests.passed, 1);
      tests.push(...report(root).tests);
    }
    // For the agreement benchmark.
    fs.writeFileSync(
      `${root}/.testwright/reports/json-report/report.json`,
      JSON.stringify({ tests }),
    );
  }
  console.table(table);
}

main();
