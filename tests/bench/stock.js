// Installs the same mocha and nyc that Testwright pins, and c8, to be run as anyone would run them.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { copy } = require('./packages.js');
const { TARGET, run } = require('./timing.js');

async function stockTools() {
  const bin = `${TARGET}/bench/stock/node_modules/.bin`;
  if (!fs.existsSync(bin)) {
    const cwd = copy(path.join(__dirname, '../../host/node/packages/runner'), 'stock');
    await run('npm', ['install', '--ignore-scripts', '--no-audit', 'c8@10.1.3'], { cwd });
  }
  return { nyc: `${bin}/nyc`, c8: `${bin}/c8`, mocha: `${bin}/mocha` };
}

module.exports = { stockTools };
