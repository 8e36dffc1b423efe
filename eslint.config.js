'use strict';

const { configs } = require('@eslint/js');
const globals = require('globals');

module.exports = [
  { ignores: ['**/target', 'tests/fixtures', 'examples/*/test/generated'] },
  configs.recommended,
  { languageOptions: { globals: globals.nodeBuiltin } },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs', globals: globals.node } },
  // It is appended to other files, which call it.
  { files: ['host/node/native/tally.js'], languageOptions: { sourceType: 'script' } },
];
