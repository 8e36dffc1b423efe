// Holds reports against JSON schemas.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const Ajv = require('ajv');

function conforms(value, schema) {
  const ajv = new Ajv({
    strict: false,
    validateFormats: false,
    validateSchema: false,
    unicodeRegExp: false,
  });
  assert.ok(
    ajv.validate({ ...schema, $schema: undefined, id: undefined }, value),
    ajv.errorsText(),
  );
  return value;
}

/** The schema is closed for this, so that a field which it lacks is found too. */
function conformsToOurs(results) {
  const ours = fs.readFileSync(path.join(__dirname, '../../docs/schemas/results.json'), 'utf8');
  const close = (_, one) => (one?.required ? { ...one, additionalProperties: false } : one);
  return conforms(results, JSON.parse(ours, close));
}

module.exports = { conforms, conformsToOurs };
