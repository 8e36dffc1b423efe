// Finds the source map of a built file.
'use strict';

const fs = require('node:fs');
const path = require('node:path');

/**
 * @param {string} file
 * @param {string} source
 * @returns {any} Null if it has none, or names one that was not published.
 */
function readSourceMap(file, source) {
  if (!source.includes('sourceMappingURL')) return null;
  const convert = require('convert-source-map');
  /** @param {string} name */
  const read = (name) => fs.readFileSync(path.resolve(path.dirname(file), name), 'utf8');
  try {
    return (
      (convert.fromSource(source) ?? convert.fromMapFileSource(source, read))?.toObject() ?? null
    );
  } catch {
    return null;
  }
}

module.exports = { readSourceMap };
