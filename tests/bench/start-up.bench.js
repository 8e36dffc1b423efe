// How long `generate` takes to reach its first request, beside `explore`, and the host's memory.
'use strict';

const { published } = require('./packages.js');
const { serve } = require('./server.js');
const { testwright, peaks, median, round } = require('./timing.js');

async function main() {
  const table = {};
  let asked;
  const model = await serve(() => {
    asked ??= performance.now();
    return "it('is a function', () => assert.ok(Object.keys(require('../..'))));";
  });
  for (const name of ['tiny-calc', 'complex.js', 'simple-statistics']) {
    const [explored, first, { most, watch }] = [[], [], peaks()];
    for (let turn = 0; turn < 10; turn++) {
      const root = await published(name);
      explored.push((await testwright(['explore', root])).seconds);
      const started = performance.now();
      asked = undefined;
      // The first turn warms the caches, and goes through every function.
      const given = [
        'generate',
        root,
        ...model,
        '--max-requests',
        turn ? '1' : '500',
        '--max-executions',
        turn ? '500' : '20000',
      ];
      await testwright(given, { codes: [0, 1], watch: turn ? undefined : watch });
      first.push((asked - started) / 1000);
    }
    table[name] = {
      'explore, s': round(median(explored)),
      'first request, s': round(median(first)),
      ratio: round(median(first) / median(explored)),
      'host, MB': most.megabytes,
    };
  }
  console.table(table);
}

main();
