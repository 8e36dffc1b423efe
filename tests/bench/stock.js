// Installs the same mocha and nyc that Testwright pins, c8, terser and Stryker, to run as anyone would.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { copy } = require('./packages.js');
const { TARGET, run } = require('./timing.js');

const MORE = [
  'c8@10.1.3',
  'terser@5.44.0',
  '@stryker-mutator/core@9.0.1',
  '@stryker-mutator/mocha-runner@9.0.1',
];

async function stockTools() {
  const modules = `${TARGET}/bench/stock/node_modules`;
  if (!fs.existsSync(`${modules}/.bin/terser`)) {
    const cwd = copy(path.join(__dirname, '../../host/node/packages/runner'), 'stock');
    await run('npm', ['install', '--ignore-scripts', '--no-audit', ...MORE], { cwd });
  }
  const programs = ['nyc', 'c8', 'mocha', 'terser', 'stryker'].map((one) => [
    one,
    `${modules}/.bin/${one}`,
  ]);
  return { ...Object.fromEntries(programs), modules };
}

module.exports = { stockTools };
