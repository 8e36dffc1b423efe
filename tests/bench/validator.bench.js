// What one validation costs, beside serial `nyc mocha` and `node -e 0`. Run it on an idle machine.
'use strict';

const { candidates } = require('./candidates.js');
const { published } = require('./packages.js');
const { stockTools } = require('./stock.js');
const { run, testwright, median, round } = require('./timing.js');

const [OURS, THEIRS, TURNS] = [200, 8, 3];

// Some variables, such as NODE_EXTRA_CA_CERTS, would slow the others down.
const env = { PATH: process.env.PATH };

async function serial(count, once) {
  const runs = [];
  for (let n = 0; n < count; n++) runs.push(await once(n));
  const mean = (key) => runs.reduce((sum, ran) => sum + ran[key], 0) / count;
  return { seconds: mean('seconds'), cpu: mean('cpu') };
}

async function main() {
  const [table, { nyc, mocha }] = [{}, await stockTools()];
  for (const name of ['tiny-calc', 'simple-statistics']) {
    const cwd = await published(name);
    // Without the slash, Node looks for a file beside the package, which costs a run with decoys.
    const files = candidates(name, OURS, `${cwd}/`);
    const stock = (n) => run(nyc, ['--reporter=json', mocha, files[n]], { cwd, env });
    const validate = (files) => testwright(['validate', '--package', cwd, ...files]);
    // Both instrument the package once, and keep the result.
    await Promise.all([stock(0), validate([files[0]])]);
    const turns = [];
    for (let turn = 0; turn < TURNS; turn++) {
      const { seconds, cpu } = await validate(files);
      turns.push({
        ours: { seconds: seconds / OURS, cpu: cpu / OURS },
        stock: await serial(THEIRS, stock),
        floor: await serial(40, () => run(process.execPath, ['-e', '0'], { env })),
      });
    }
    const typical = (figure) => round(median(turns.map(figure)));
    table[name] = {
      'ours, ms CPU': typical(({ ours }) => ours.cpu * 1000),
      'nyc mocha, ms CPU': typical(({ stock }) => stock.cpu * 1000),
      'times less CPU': typical(({ ours, stock }) => stock.cpu / ours.cpu),
      'times the throughput': typical(({ ours, stock }) => stock.seconds / ours.seconds),
      'ours / node -e 0': typical(({ ours, floor }) => ours.cpu / floor.cpu),
    };
  }
  console.table(table);
}

main();
