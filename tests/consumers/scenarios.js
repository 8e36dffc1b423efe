// Holds each scenario and suite under the working folder against the published schema.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const Ajv = require('ajv');
const { parse } = require('smol-toml');

const fits = new Ajv().compile(require('../../docs/schemas/scenario.json'));
const files = fs
  .readdirSync('.', { recursive: true })
  .filter((name) => /(suite|\.scenario)\.toml$/.test(name));
assert.ok(files.length > 15);
for (const file of files) {
  assert.ok(fits(parse(fs.readFileSync(file, 'utf8'))), `${file}: ${JSON.stringify(fits.errors)}`);
}
assert.ok(!fits({ steps: [{ expect: { craeted: [] } }] }));
