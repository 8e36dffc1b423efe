// Joins the runner and the core of mocha into one script, and caches its compiled code.
// Finding, reading and compiling these files would otherwise be half the cost of a test.
'use strict';

const fs = require('node:fs');
const { createRequire, isBuiltin } = require('node:module');
const path = require('node:path');
const v8 = require('node:v8');
const { Script } = require('node:vm');
const { parseSync, traverse } = require('@babel/core');

/** Mocha uses these only for its HTML reporter and its own debugging. */
const LEFT_OUT = new Map([
  ['he', 'module.exports = {};'],
  ['debug', 'module.exports = () => () => {};'],
]);

/** @type {Map<string, string>} */
const modules = new Map();

/**
 * @param {string} file
 * @returns {number} Its place in the bundle.
 */
function add(file) {
  if (!modules.has(file)) {
    modules.set(file, '');
    const source = LEFT_OUT.get(file) ?? fs.readFileSync(file, 'utf8');
    /** @type {Record<string, number>} */
    const places = {};
    const tree = parseSync(source, { configFile: false, babelrc: false, sourceType: 'script' });
    traverse(/** @type {import('@babel/core').Node} */ (tree), {
      CallExpression({ node: { callee, arguments: given } }) {
        if (callee.type !== 'Identifier' || callee.name !== 'require') return;
        if (given[0].type !== 'StringLiteral' || isBuiltin(given[0].value)) return;
        const name = given[0].value;
        places[name] = add(LEFT_OUT.has(name) ? name : createRequire(file).resolve(name));
      },
    });
    // The brackets make V8 compile the function at once.
    const wrapped = `(function (module, exports, require) {${source}\n})`;
    modules.set(file, `[${JSON.stringify(places)}, ${wrapped}]`);
  }
  return [...modules.keys()].indexOf(file);
}

/**
 * The bundle's own `require`. Its text goes into the bundle, so it can use nothing around it.
 * @param {[Record<string, number>, Function][]} table
 * @param {(name: string) => unknown} outer
 */
function link(table, outer) {
  /** @type {{exports: unknown}[]} */
  const loaded = [];
  /** @param {number} place */
  function load(place) {
    if (!loaded[place]) {
      const [places, run] = table[place];
      const module = (loaded[place] = { exports: {} });
      run(module, module.exports, (/** @type {string} */ name) =>
        name in places ? load(places[name]) : outer(name),
      );
    }
    return loaded[place].exports;
  }
  return load(0);
}

add(path.join(__dirname, 'main.js'));
const text = `((outer) => (${link})([${[...modules.values()].join(',\n')}], outer))`.replace(
  /[^\0-\x7f]/g,
  (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
);

// V8 accepts a cache only under the flags that it was written with.
v8.setFlagsFromString('--no-lazy');
const script = new Script(text, { filename: 'testwright' });
v8.setFlagsFromString('--lazy');
fs.writeFileSync(path.join(__dirname, '../bundle.js'), text);
fs.writeFileSync(path.join(__dirname, '../bundle.cache'), script.createCachedData());
