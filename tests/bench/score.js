// Scores a written suite with stock mocha and nyc, inside bubblewrap.
'use strict';

const fs = require('node:fs');
const { copy } = require('./packages.js');
const { stockTools } = require('./stock.js');
const { run } = require('./timing.js');

async function score(suite) {
  const [root, { nyc, mocha }] = [copy(suite, 'scoring'), await stockTools()];
  const confined = [
    '--ro-bind',
    '/',
    '/',
    '--dev',
    '/dev',
    '--tmpfs',
    '/tmp',
    '--bind',
    root,
    root,
  ];
  confined.push('--chdir', root, '--unshare-all', '--die-with-parent');
  const covered = [nyc, '--reporter=json-summary', mocha, '--recursive', 'test/generated'];
  await run('bwrap', [...confined, ...covered], { env: { PATH: process.env.PATH } });
  const { total } = JSON.parse(fs.readFileSync(`${root}/coverage/coverage-summary.json`));
  return { statements: total.statements.pct, branches: total.branches.pct };
}

module.exports = { score };
