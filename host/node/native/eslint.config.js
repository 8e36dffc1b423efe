// For a package that has no ESLint settings of its own.
'use strict';

const { configs } = require('@eslint/js');

// Which names are global depends on where each file runs, and only the package knows that.
module.exports = [configs.recommended, { rules: { 'no-undef': 'off' } }];
