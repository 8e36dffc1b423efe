// Whether time grows only with the input, and the host's memory, files and folders not at all.
'use strict';

const fs = require('node:fs');
const os = require('node:os');
const { candidates } = require('./candidates.js');
const { folder, published } = require('./packages.js');
const { testwright, peaks, median, round } = require('./timing.js');

async function validating(count) {
  const [root, { most, watch }] = [await published('tiny-calc'), peaks()];
  const TMPDIR = fs.mkdtempSync(`${os.tmpdir()}/growth-`);
  let folders = 0;
  const { seconds } = await testwright(
    ['validate', '--package', root, ...candidates('tiny-calc', count)],
    {
      env: { ...process.env, TMPDIR },
      watch: (id) => (watch(id), (folders = Math.max(folders, fs.readdirSync(TMPDIR).length))),
    },
  );
  const left = fs.readdirSync(TMPDIR).length;
  fs.rmSync(TMPDIR, { recursive: true });
  return {
    seconds: round(seconds),
    'ms each': round((seconds * 1000) / count),
    ...most,
    folders,
    left,
  };
}

async function exploring(count) {
  const names = Array.from({ length: count }, (_, n) => `f${n}`);
  const define = (name) =>
    `/** @param {number} n */\nexports.${name} = function (n) {\n  return n + 1;\n};\n`;
  const root = folder('wide', {
    'package.json': '{ "name": "wide" }',
    'index.js': names.map(define).join(''),
    'README.md': names.map((name) => `\`\`\`js\nwide.${name}(1);\n\`\`\`\n`).join(''),
  });
  const runs = [];
  for (let turn = 0; turn < 5; turn++) runs.push(await testwright(['explore', root]));
  return {
    found: runs[0].json.functions.length,
    seconds: round(median(runs.map((ran) => ran.seconds))),
  };
}

async function main() {
  await validating(2);
  console.table({ '200 tests': await validating(200), '2,000 tests': await validating(2000) });
  const [few, many] = [await exploring(500), await exploring(5000)];
  console.table([few, { ...many, ratio: round(many.seconds / few.seconds) }]);
}

main();
