// Formats a test file with Prettier, under the package's own settings or else like its own tests.
'use strict';

const prettier = require('prettier');

/** @typedef {{file: string, source: string}} File */

/** @type {prettier.Options} */
const USUAL = { singleQuote: true, printWidth: 100 };

/** @type {prettier.Options[]} Each is taken if it brings the output closer to the package's. */
const CHOICES = [
  { useTabs: true },
  { tabWidth: 4 },
  { semi: false },
  { singleQuote: false },
  { bracketSpacing: false },
  { printWidth: 80 },
  { printWidth: 120 },
  { trailingComma: 'es5' },
  { trailingComma: 'none' },
  { arrowParens: 'avoid' },
];

/** @type {Promise<prettier.Options> | undefined} */
let inferred;

/** @param {File} sample */
async function infer({ file, source }) {
  const lines = new Set(source.split(/\r?\n/));
  /** @param {prettier.Options} options */
  async function changes(options) {
    const formatted = await prettier.format(source, { ...options, filepath: file });
    return formatted.split('\n').filter((line) => !lines.has(line)).length;
  }
  let [best, fewest] = [USUAL, await changes(USUAL)];
  for (const choice of CHOICES) {
    const count = fewest > 0 ? await changes({ ...best, ...choice }) : 0;
    if (count < fewest) [best, fewest] = [{ ...best, ...choice }, count];
  }
  // A short file may not show that it keeps to Prettier's own width.
  const isStock = fewest === 0 && !best.singleQuote && (await changes({})) === 0;
  return isStock ? {} : best;
}

/**
 * @param {File & {sample: File | null}} request
 * @returns {Promise<string>}
 */
async function format({ file, source, sample }) {
  const theirs = await prettier.resolveConfig(file, { editorconfig: true });
  const isSet = (await prettier.resolveConfigFile(file)) !== null;
  const ours = isSet ? {} : sample ? await (inferred ??= infer(sample).catch(() => USUAL)) : USUAL;
  // Their plugins are for their version of Prettier, and none is needed for a test file.
  return prettier.format(source, { ...ours, ...theirs, plugins: [], filepath: file });
}

module.exports = { format };
