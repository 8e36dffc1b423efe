// 200 functions against a server that takes a second to answer, 16 requests at a time.
'use strict';

const { folder } = require('./packages.js');
const { serve } = require('./server.js');
const { testwright, round } = require('./timing.js');

const [FUNCTIONS, AT_ONCE] = [200, 16];

async function run(wait) {
  const source = Array.from({ length: FUNCTIONS }, (_, n) => `exports.f${n} = (x) => x + ${n};\n`);
  const root = folder('concurrency', {
    'package.json': '{"name": "lib"}',
    'index.js': source.join(''),
  });
  const model = await serve(async (prompt) => {
    const [, n] = /\bf(\d+)\(x\)/.exec(prompt);
    await new Promise((resolve) => setTimeout(resolve, wait));
    return `it('adds', () => assert.equal(f${n}(1), ${Number(n) + 1}));`;
  });
  const alone = ['--no-probe', '--no-mutation', '--concurrency', `${AT_ONCE}`];
  const { json, seconds } = await testwright(['generate', root, ...model, ...alone]);
  if (json.tests.kept !== FUNCTIONS) throw new Error(`only ${json.tests.kept} tests were kept`);
  return seconds;
}

async function main() {
  // The first warms the caches.
  const [, instant, slow] = [await run(0), await run(0), await run(1000)];
  const ideal = Math.ceil(FUNCTIONS / AT_ONCE);
  console.table([
    {
      'whole run, s': round(slow),
      'ideal, s': ideal,
      'with instant answers, s': round(instant),
      ratio: round(slow / Math.max(ideal, instant)),
    },
  ]);
}

main();
