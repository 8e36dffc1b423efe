// Formats a test file with Prettier, under the package's own settings.
'use strict';

const prettier = require('prettier');

/**
 * @param {{file: string, source: string}} request
 * @returns {Promise<string>}
 */
async function format({ file, source }) {
  const theirs = await prettier.resolveConfig(file, { editorconfig: true });
  const configured = (await prettier.resolveConfigFile(file)) !== null;
  const ours = configured ? {} : { singleQuote: true, printWidth: 100 };
  // Their plugins are for their version of Prettier, and none is needed for a test file.
  return prettier.format(source, { ...ours, ...theirs, plugins: [], filepath: file });
}

module.exports = { format };
