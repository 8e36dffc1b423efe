// Gives a file nyc's counters, and turns TypeScript into JavaScript.
'use strict';

const babel = require('@babel/core');
/** @type {any} Its published types are for Babel 6. */
const istanbul = require('istanbul-lib-instrument');
const { readSourceMap } = require('../source-map.js');
const { describeCounters } = require('./shapes.js');

/**
 * @typedef {object} Request
 * @property {string} file
 * @property {string} source
 * @property {boolean} typescript
 * @property {boolean | null} esm Null where neither its name nor its package says.
 * @property {boolean} cover
 * @property {boolean} [keepTypes]
 */

/**
 * @param {Pick<Request, 'file' | 'typescript' | 'esm'>} request
 * @returns {babel.TransformOptions}
 */
function optionsFor({ file, typescript, esm }) {
  /** @type {babel.ParserOptions['plugins']} */
  const syntax = typescript ? ['typescript', 'decorators-legacy'] : [];
  if (file.endsWith('x')) syntax.push('jsx');
  return {
    configFile: false,
    babelrc: false,
    browserslistConfigFile: false,
    highlightCode: false,
    filename: file,
    sourceType: esm ? 'module' : 'unambiguous',
    parserOpts: { allowReturnOutsideFunction: true, plugins: syntax },
    retainLines: true,
    inputSourceMap: /** @type {any} */ (false),
  };
}

/** @param {Request} request */
async function compile({ file, source, typescript, esm, cover, keepTypes }) {
  /** @type {any} */
  let counters = null;
  /** @type {babel.PluginItem} */
  const instrument = () => {
    const visitor = istanbul.programVisitor(babel.types, file, {
      coverageVariable: '__coverage__',
    });
    return {
      visitor: {
        /** @param {babel.NodePath<babel.types.Program>} program */
        Program(program) {
          const before = program.node.body[0];
          visitor.enter(program);
          counters = visitor.exit(program)?.fileCoverage;
          if (program.node.body[0] === before) counters = null;
          else shortenPreamble(program.node, file, counters);
        },
      },
    };
  };

  const options = optionsFor({ file, typescript, esm });
  let code = source;
  if (cover) {
    const result = babel.transformSync(code, {
      ...options,
      plugins: [instrument],
      ast: true,
      compact: true,
      comments: false,
    });
    code = result?.code ?? code;
    if (!typescript) esm ??= result?.ast?.program.sourceType === 'module';
  }
  if (typescript && !keepTypes) {
    const presets = [[require('@babel/preset-typescript'), { allowDeclareFields: true }]];
    const plugins = esm ? [] : [require('@babel/plugin-transform-modules-commonjs')];
    const sourceMaps = cover ? false : 'inline';
    code =
      babel.transformSync(code, { ...options, sourceType: 'module', presets, plugins, sourceMaps })
        ?.code ?? code;
  }
  const sources = counters ? await describeCounters(counters, readSourceMap(file, source)) : [];
  return { code, esm: esm ?? false, sources };
}

/**
 * Istanbul's preamble holds the place of every counter, and is most of what a test would parse.
 * The host has those, so the file needs only the counters.
 * @param {babel.types.Program} program
 * @param {string} file
 * @param {{s: object, f: object, b: Record<string, number[]>}} counters
 */
function shortenPreamble(program, file, { s, f, b }) {
  const { name } = /** @type {any} */ (program.body[0]).id;
  const sizes = [
    Object.keys(s).length,
    Object.keys(f).length,
    Object.values(b).map((arms) => arms.length),
  ];
  program.body[0] = babel.template.statement.ast(`function ${name}() {
    const counters = __testwright.counters(...${JSON.stringify([file, ...sizes])});
    ${name} = () => counters;
    return counters;
  }`);
}

module.exports = { compile, optionsFor };
