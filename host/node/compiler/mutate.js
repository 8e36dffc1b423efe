// Has Stryker's instrumenter put every mutant into a file, and says what each of them is.
'use strict';

const path = require('node:path');
const babel = require('@babel/core');
const { AnyMap, originalPositionFor } = require('@jridgewell/trace-mapping');
const { clip } = require('../channel.js');
const { readSourceMap } = require('../source-map.js');
const { cluesIn } = require('./clues.js');
const { compile, optionsFor } = require('./compile.js');
const { rewire, isPattern } = require('./switches.js');

/** @type {any} Neither is among the packages that this repository installs for itself. */
const load = (/** @type {string} */ name) => import(name);

/** The time to mutate a pattern grows with the square of its length. A longer one is a table. */
const LONGEST_PATTERN = 4000;

const QUIET = { debug() {}, info() {}, warn() {}, isDebugEnabled: () => false };

/** @typedef {{line: number, column: number}} Position Its line counts from 0. */

/**
 * @param {string} file
 * @param {string} source
 * @returns {(start: Position, end: Position) => {path: string, range: number[]}}
 */
function locator(file, source) {
  const json = readSourceMap(file, source);
  const map = json && new AnyMap(json);
  return (start, end) => {
    const [first, last] = [start, end].map(
      ({ line, column }) => map && originalPositionFor(map, { line: line + 1, column }),
    );
    if (!first?.source) {
      return { path: file, range: [start.line + 1, start.column, end.line + 1, end.column] };
    }
    const isAfter =
      last.source === first.source && (last.line - first.line || last.column - first.column) > 0;
    return {
      path: path.resolve(path.dirname(file), first.source.replace(/^file:\/\//, '')),
      range: [first, isAfter ? last : first].flatMap(({ line, column }) => [line, column]),
    };
  };
}

/**
 * Puts a plain word, which has no mutants, in the place of each pattern that is too long.
 * @param {babel.types.File} root
 * @returns {() => babel.types.File} Puts them back, in the copies that mutants have made too.
 */
function hideLongPatterns(root) {
  /** @type {Map<string, string>} */
  const hidden = new Map();
  /** @param {(pattern: string) => string} change */
  function changeAll(change) {
    babel.types.traverseFast(root, (node) => {
      if (babel.types.isRegExpLiteral(node)) node.pattern = change(node.pattern);
    });
    return root;
  }
  changeAll((pattern) => {
    const word = `a_long_pattern_${hidden.size}`;
    return pattern.length > LONGEST_PATTERN ? (hidden.set(word, pattern), word) : pattern;
  });
  return () => changeAll((pattern) => hidden.get(pattern) ?? pattern);
}

/** @param {Omit<import('./compile.js').Request, 'cover'>} request */
async function mutate(request) {
  const { file, source, asWritten } = request;
  const { Instrumenter } = await load('@stryker-mutator/instrumenter');
  const { generate } = await load('@babel/generator');
  // Stryker's own parser would load the package's Babel settings, which are code.
  const root = /** @type {babel.types.File} */ (babel.parseSync(source, optionsFor(request)));
  const cluesAt = cluesIn(root);
  const restore = hideLongPatterns(root);
  const parser = () => () => ({ originFileName: file, rawContent: source, format: 'js', root });
  const print = () =>
    generate(rewire(restore()), { compact: !asWritten, comments: asWritten ?? false }).code;
  const { files, mutants } = await new Instrumenter(QUIET, parser, print).instrument(
    [{ name: file, content: source, mutate: true }],
    { plugins: null, excludedMutations: [], ignorers: [], noHeader: true },
  );

  const starts = [0, ...Array.from(source.matchAll(/\r\n|[\n\r\u2028\u2029]/g), endOf)];
  const offset = (/** @type {Position} */ { line, column }) => starts[line] + column;
  const locate = locator(file, source);
  /** @param {any} mutant */
  function describe({ status, location: { start, end }, mutatorName, replacement }) {
    if (status === 'Ignored' || (mutatorName === 'Regex' && !isPattern(replacement))) return null;
    const clues = cluesAt(offset(start), offset(end));
    if (mutatorName === 'Regex') clues.push({ pattern: replacement.replace(/^\/|\/\w*$/g, '') });
    return {
      ...locate(start, end),
      mutator: mutatorName,
      original: clip(source.slice(offset(start), offset(end)), 300),
      replacement: clip(replacement, 300),
      clues,
    };
  }
  const { code } = await compile({ ...request, source: files[0].content, cover: false });
  const esm = request.esm ?? (!request.typescript && root.program.sourceType === 'module');
  return { code, esm, mutants: mutants.map(describe) };
}

/** @param {RegExpExecArray} match */
const endOf = (match) => match.index + match[0].length;

module.exports = { mutate };
