// Makes a test file pass ESLint's recommended rules, without changing what it does.
'use strict';

const { configs } = require('@eslint/js');
const { Linter } = require('eslint');

/** @type {import('eslint').Linter.RulesRecord} */
const RULES = {
  ...configs.recommended.rules,
  // Recommended from ESLint 10, which needs a newer Node than we do.
  'no-unassigned-vars': 'error',
  'no-useless-assignment': 'error',
  'preserve-caught-error': 'error',
  // The host has refused tests that use an unknown name.
  'no-undef': 'off',
};

/** The first suggestion of these keeps the meaning. */
const SAFE = ['no-empty', 'no-prototype-builtins', 'no-useless-escape'];

/** @param {{source: string, esm: boolean}} request */
function findings({ source, esm }) {
  /** @type {import('eslint').Linter.Config} */
  const config = { rules: RULES, languageOptions: { sourceType: esm ? 'module' : 'commonjs' } };
  return new Linter()
    .verify(source, config)
    .filter(({ severity, ruleId }) => ruleId && severity === 2);
}

/**
 * Makes the safe changes.
 * @param {{source: string, esm: boolean}} request
 */
function tidy(request) {
  let { source } = request;
  let untouched = source.length;
  for (const { ruleId, fix, suggestions } of findings(request).reverse()) {
    const change = fix ?? (SAFE.includes(ruleId ?? '') ? suggestions?.[0].fix : undefined);
    if (!change || change.range[1] > untouched) continue;
    untouched = change.range[0];
    source = source.slice(0, untouched) + change.text + source.slice(change.range[1]);
  }
  return source;
}

/**
 * What is left, such as a sparse array, is usually the point of its test.
 * @param {{source: string, esm: boolean}} request
 * @returns {[number, string][]} Each line, with a rule that it breaks.
 */
function offences(request) {
  return findings(request).map(({ line, ruleId }) => [line, ruleId ?? '']);
}

module.exports = { tidy, offences };
