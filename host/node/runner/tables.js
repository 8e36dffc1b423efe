// The tables and conditions that Jest and Vitest let a test be defined with.
'use strict';

const { inspect } = require('node:util');

/** @type {(table: any, cells: unknown[]) => unknown[]} From an array, or from a tagged template. */
function rowsOf(table, cells) {
  if (!table.raw) return [...table];
  /** @type {string[]} */
  const keys = table[0].split('|').map((/** @type {string} */ key) => key.trim());
  return Array.from({ length: cells.length / keys.length }, (_, row) =>
    Object.fromEntries(keys.map((key, at) => [key, cells[row * keys.length + at]])),
  );
}

/** @type {(title: unknown, values: any[]) => string} With a row's values in it. */
function filledIn(title, values) {
  let next = 0;
  return String(title).replace(/%[sdifjop]|\$(\w+)/g, (mark, key) => {
    const value = key ? values[0]?.[key] : values[next++];
    return typeof value === 'string' ? value : value === undefined ? mark : inspect(value);
  });
}

/**
 * What `.each`, `.for`, `.skipIf` and `.runIf` are on an `it` or a `describe`.
 * @param {any} define
 */
function tablesOf(define) {
  /** @param {boolean} spreads */
  const tabled =
    (spreads) =>
    (/** @type {any} */ table, /** @type {unknown[]} */ ...cells) =>
    (/** @type {any[]} */ ...given) => {
      const body = given.findLast((one) => typeof one === 'function');
      for (const row of rowsOf(table, cells)) {
        const values = Array.isArray(row) ? row : [row];
        define(filledIn(given[0], values), () => body(...(spreads ? values : [row])));
      }
    };
  return {
    each: tabled(true),
    for: tabled(false),
    skipIf: (/** @type {unknown} */ holds) => (holds ? define.skip : define),
    runIf: (/** @type {unknown} */ holds) => (holds ? define : define.skip),
  };
}

module.exports = { tablesOf };
