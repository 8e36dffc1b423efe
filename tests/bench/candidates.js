// Writes test files that all pass, and all differ.
'use strict';

const { folder } = require('./packages.js');

const CLAIMS = {
  'tiny-calc': (n) => `lib.add(${n}, 1), ${n + 1}`,
  'simple-statistics': (n) => `lib.mean([${n}, ${n + 2}]), ${n + 1}`,
};

function candidates(name, count, from = name) {
  const test = (n) => `const assert = require('node:assert');
const lib = require(${JSON.stringify(from)});
describe('lib', () => it('computes', () => assert.strictEqual(${CLAIMS[name](n)})));
`;
  const files = Array.from({ length: count }, (_, n) => [`${n}.js`, test(n)]);
  const root = folder('candidates', Object.fromEntries(files));
  return files.map(([file]) => `${root}/${file}`);
}

module.exports = { candidates };
