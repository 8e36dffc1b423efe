// Strategy `classic` with the embedded model and 30 requests a package. It takes about half an hour.
// Arguments: any further flags for `generate`.
'use strict';

const { published } = require('./packages.js');
const { score } = require('./score.js');
const { testwright } = require('./timing.js');

async function main() {
  const table = {};
  for (const name of ['jsonfile', 'plural', 'complex.js']) {
    const root = await published(name, `small-model/${name}`);
    const given = ['generate', root, '--strategy', 'classic', '--max-requests', '30'];
    const { tests, coverage } = (await testwright([...given, ...process.argv.slice(2)])).json;
    table[name] = {
      tests: tests.kept,
      ...(await score(root)),
      'as we report it': Object.values(coverage),
    };
  }
  console.table(table);
}

main();
