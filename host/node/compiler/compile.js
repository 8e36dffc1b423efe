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
  let renumber = (/** @type {string} */ code) => code;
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
          else renumber = shorten(program.node, file, counters);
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
    code = renumber(result?.code ?? code);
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
 * The host has those, so the file needs only a function that raises a counter by its number. That
 * also lets whoever holds the counters know which have risen, with no search through them all.
 * @param {babel.types.Program} program
 * @param {string} file
 * @param {{s: object, f: object, b: Record<string, number[]>}} counters
 * @returns {(code: string) => string} Turns each `cov().s[7]++` of the printed code into `cov(7)`.
 */
function shorten(program, file, { s, f, b }) {
  const { name } = /** @type {any} */ (program.body[0]).id;
  const [statements, functions] = [s, f].map((all) => Object.keys(all).length);
  const arms = Object.values(b).map((all) => all.length);
  let next = statements + functions;
  const firstArms = arms.map((count) => (next += count) - count);
  const sizes = JSON.stringify([file, statements + functions, arms]).slice(1, -1);
  // In a cycle of ES modules, a function may run before the first statement does.
  const preamble = babel.template.statements.ast(`
    function ${name}_start() { return ${name} = __testwright.counters(${sizes}); }
    function ${name}(place) { ${name}_start()(place); }
    ${name}_start();`);
  program.body.splice(0, 2, ...preamble);
  return (/** @type {string} */ code) =>
    code.replace(
      new RegExp(`${name}\\(\\)\\.([sfb])\\[(\\d+)\\](?:\\[(\\d+)\\])?\\+\\+`, 'g'),
      (_, kind, key, arm) => {
        const place = kind === 'b' ? firstArms[key] + +arm : +key + (kind === 'f' ? statements : 0);
        return `${name}(${place})`;
      },
    );
}

module.exports = { compile, optionsFor };
