// Collects what `generate` reports by default in current releases, for a reviewer to judge.
// Argument: a list like findings/current.json. `AT_ONCE` says how many packages run side by side.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { goModule, published } = require('./packages.js');
const { TARGET, testwright } = require('./timing.js');

const FLAGS = ['--model', 'none', '--time-limit', '30s', '--no-mutation'];

async function examine({ package: name, module, version }) {
  const place = `alarms/${module ?? name}`;
  const root = await (module ? goModule(module, place, version) : published(name, place, version));
  const ran = await testwright(['generate', root, ...FLAGS], { codes: [0, 1] }).catch(() => null);
  return { name: module ?? name, version, root, findings: ran?.json.findings ?? null };
}

async function main() {
  const list = path.resolve(process.argv[2] ?? `${__dirname}/findings/current.json`);
  const [entries, results] = [require(list).values(), []];
  const output = `${TARGET}/bench/alarms-${path.basename(list)}`;
  const lanes = Array.from({ length: Number(process.env.AT_ONCE ?? 1) }, async () => {
    for (const entry of entries) {
      results.push(await examine(entry));
      fs.writeFileSync(output, JSON.stringify(results, null, 2));
    }
  });
  await Promise.all(lanes);
  console.table(results.map(({ name, findings }) => ({ name, findings: findings?.length })));
  console.log(`The findings are in ${output}`);
}

main();
