// Generates a suite for the release that fixed each bug in bugs.json, and runs it on the one before.
// Arguments: the flags of `generate`.
'use strict';

const fs = require('node:fs');
const BUGS = require('./bugs.json');
const { published } = require('./packages.js');
const { confined, failures } = require('./score.js');
const { testwright } = require('./timing.js');

/** Whether a release behaves as the fix wants. */
async function isFixed(root, check) {
  const script = `const lib = require('./'); try { console.log(${check}) } catch {}`;
  return (await confined(root, ['node', '-e', script])).stdout.trim() === 'true';
}

async function main() {
  const table = {};
  for (const { package: name, bug, check, ...versions } of BUGS) {
    const fixed = await published(name, 'bugs/fixed', versions.fixed);
    const before = await published(name, 'bugs/before', versions.before);
    if (!(await isFixed(fixed, check)) || (await isFixed(before, check)))
      throw new Error(`${name} ${versions.fixed} is not the release that fixed: ${bug}`);
    const { tests } = (await testwright(['generate', fixed, ...process.argv.slice(2)])).json;
    fs.cpSync(`${fixed}/test/generated`, `${before}/test/generated`, { recursive: true });
    const [red, failed] = [await failures(fixed), await failures(before)];
    table[`${name} ${versions.fixed}`] = {
      tests: tests.kept,
      'fail on it': red.length,
      'fail before': failed.length,
    };
    // A release changes more than its bug, so these need reading.
    console.log(`${name} ${versions.fixed}: ${bug}`);
    for (const text of failed.slice(0, 6)) console.log(`  ${JSON.stringify(text.slice(0, 240))}`);
  }
  console.table(table);
}

main();
