'use strict';

const { configs } = require('@eslint/js');
const globals = require('globals');

module.exports = [
  {
    ignores: [
      '**/target',
      '**/.testwright',
      'tests/fixtures',
      'examples/*/test/generated',
      '**/sdk',
    ],
  },
  configs.recommended,
  { languageOptions: { globals: globals.nodeBuiltin } },
  { files: ['**/*.js'], languageOptions: { sourceType: 'commonjs', globals: globals.node } },
  {
    files: ['plugins/sdk-js/*.js', 'host/starters/js/*.js', 'examples/plugins/**/*.js'],
    languageOptions: { sourceType: 'module' },
  },
  {
    files: ['plugins/builtin/*/page/*.js'],
    languageOptions: { sourceType: 'module', globals: globals.browser },
  },
  // It is appended to other files, which call it.
  { files: ['host/node/native/{tally,switch}.js'], languageOptions: { sourceType: 'script' } },
];
