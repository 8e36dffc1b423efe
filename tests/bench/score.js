// Scores a written suite with stock mocha and nyc, or c8 for ES modules, inside bubblewrap.
'use strict';

const fs = require('node:fs');
const { copy } = require('./packages.js');
const { stockTools } = require('./stock.js');
const { run } = require('./timing.js');

async function score(suite) {
  const [root, { nyc, c8, mocha }] = [copy(suite, 'scoring'), await stockTools()];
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
  const { type } = JSON.parse(fs.readFileSync(`${root}/package.json`));
  const covered = [
    type === 'module' ? c8 : nyc,
    '--reporter=json-summary',
    mocha,
    '--recursive',
    'test/generated',
  ];
  await run('bwrap', [...confined, ...covered], { env: { PATH: process.env.PATH } });
  const { total } = JSON.parse(fs.readFileSync(`${root}/coverage/coverage-summary.json`));
  return { statements: total.statements.pct, branches: total.branches.pct };
}

module.exports = { score };
