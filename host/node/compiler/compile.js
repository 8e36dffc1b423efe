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
 * @property {boolean} [asWritten] Whether types and comments stay, for the package's own tools.
 * @property {boolean} [commonjs] Whether it must come out as CommonJS, `import()` and all.
 */

/**
 * @param {Pick<Request, 'file' | 'typescript' | 'esm'>} request
 * @returns {babel.TransformOptions}
 */
function optionsFor({ file, typescript, esm }) {
  /** @type {babel.ParserOptions['plugins']} */
  const syntax = [
    typescript ? 'typescript' : 'flow',
    'decorators-legacy',
    'decoratorAutoAccessors',
  ];
  if (!typescript || file.endsWith('x')) syntax.push('jsx');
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

/** @type {babel.PluginObj} */
const REQUIRE_FOR_IMPORT = {
  visitor: {
    Import({ parentPath }) {
      const [name] = /** @type {babel.types.CallExpression} */ (parentPath.node).arguments;
      parentPath.replaceWith(babel.template.expression.ast`Promise.resolve(require(${name}))`);
    },
  },
};

/** @param {Request} request */
async function compile({ file, source, typescript, esm, cover, asWritten, commonjs }) {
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
          else renumber = shorten(program.node, file, counters, describeCalls(program));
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
      compact: !asWritten,
      comments: asWritten ?? false,
    });
    code = renumber(result?.code ?? code);
    if (!typescript) esm ??= result?.ast?.program.sourceType === 'module';
  }
  if ((typescript || commonjs) && !asWritten) {
    const types = [require('@babel/preset-typescript'), { allowDeclareFields: true }];
    const presets = typescript ? [types] : [];
    const toCommonJs = require('@babel/plugin-transform-modules-commonjs');
    const plugins = commonjs ? [REQUIRE_FOR_IMPORT, toCommonJs] : esm ? [] : [toCommonJs];
    const sourceMaps = cover ? false : 'inline';
    code =
      babel.transformSync(code, { ...options, sourceType: 'module', presets, plugins, sourceMaps })
        ?.code ?? code;
  }
  const sources = counters ? await describeCounters(counters, readSourceMap(file, source)) : [];
  return { code, esm: esm ?? false, sources };
}

/**
 * @param {babel.NodePath<babel.types.Program>} program One with Istanbul's counters.
 * @returns {Record<string, string>} By the key of its counter, the code for a function's receiver
 *   and its arguments.
 */
function describeCalls(program) {
  /** @type {Record<string, string>} */
  const all = {};
  babel.types.traverseFast(program.node, (node) => {
    if (!babel.types.isFunction(node)) return;
    const counter = /** @type {any} */ (node.body).body?.[0]?.expression?.argument;
    if (counter?.object?.property?.name !== 'f') return;
    let isDerived = false;
    if (babel.types.isClassMethod(node, { kind: 'constructor' }))
      babel.types.traverseFast(node, ({ type }) => void (isDerived ||= type === 'Super'));
    all[counter.property.value] = babel.types.isArrowFunctionExpression(node)
      ? `0, [${node.params.map(rebuilt)}]`
      : `${isDerived ? 0 : 'this'}, arguments`;
  });
  return all;
}

/** @type {(pattern: any) => string} The code for a value that binds the same, or for one that is unknown. */
function rebuilt(pattern) {
  if (pattern.type === 'Identifier') return pattern.name;
  if (pattern.type === 'AssignmentPattern') return rebuilt(pattern.left);
  if (pattern.type === 'RestElement' && pattern.argument.name) return `...${pattern.argument.name}`;
  /** @type {any[]} */
  const fields = pattern.properties ?? [];
  const isPlain = fields.length > 0 && fields.every((one) => one.shorthand);
  return isPlain ? `{${fields.map((one) => one.key.name)}}` : '() => {}';
}

/**
 * Istanbul's preamble holds the place of every counter, and is most of what a test would parse.
 * The host has those, so the file needs only a function that raises a counter by its number. That
 * also lets whoever holds the counters know which have risen, with no search through them all.
 * @param {babel.types.Program} program
 * @param {string} file
 * @param {{s: object, f: object, b: Record<string, number[]>}} counters
 * @param {Record<string, string>} calls
 * @returns {(code: string) => string} Turns each `cov().s[7]++` of the printed code into `cov(7)`.
 *   Where a function's counter gives true, it is then told of the call.
 */
function shorten(program, file, { s, f, b }, calls) {
  const { name } = /** @type {any} */ (program.body[0]).id;
  const [statements, functions] = [s, f].map((all) => Object.keys(all).length);
  const arms = Object.values(b).map((all) => all.length);
  let next = statements + functions;
  const firstArms = arms.map((count) => (next += count) - count);
  const sizes = JSON.stringify([file, statements + functions, arms]).slice(1, -1);
  // In a cycle of ES modules, a function may run before the first statement does.
  const preamble = babel.template.statements.ast(`
    function ${name}_start() { return ${name} = __testwright.counters(${sizes}); }
    function ${name}(place) { return ${name}_start()(place); }
    ${name}_start();`);
  program.body.splice(0, 2, ...preamble);
  return (/** @type {string} */ code) =>
    code.replace(
      new RegExp(`${name}\\(\\)\\.([sfb])\\[(\\d+)\\](?:\\[(\\d+)\\])?\\+\\+`, 'g'),
      (_, kind, key, arm) => {
        const place = kind === 'b' ? firstArms[key] + +arm : +key + (kind === 'f' ? statements : 0);
        const call = kind === 'f' && calls[key] ? `&&${name}(${place}, ${calls[key]})` : '';
        return `${name}(${place})${call}`;
      },
    );
}

module.exports = { compile, optionsFor };
