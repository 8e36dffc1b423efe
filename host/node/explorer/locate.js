// Asks V8 where a function was written, and follows source maps from there.
'use strict';

const fs = require('node:fs');
const { Session } = require('node:inspector');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { compiled } = require('../hooks.js');
const { readSourceMap } = require('../source-map.js');

/** @typedef {{file: string, line: number, column: number}} Place Both numbers count from 0. */

/**
 * @param {import('../hooks.js').Setup} setup
 * @param {string} root
 */
function createLocator(setup, root) {
  const session = new Session();
  session.connect();
  /** @type {Map<string, string>} */
  const scripts = new Map();
  session.on('Debugger.scriptParsed', ({ params: { scriptId, url } }) => {
    const file = url.startsWith('file:') ? fileURLToPath(url) : url;
    const inside = file.startsWith(`${root}/`) && !file.includes('/node_modules/', root.length);
    if (inside) scripts.set(scriptId, file);
  });

  /** @type {(method: string, parameters?: object) => any} A session in this thread answers at once. */
  const post = (method, parameters) => {
    let answer;
    session.post(method, parameters, (_, result) => (answer = result));
    return answer;
  };
  post('Debugger.enable');
  post('Debugger.disable');

  const holder = { value: /** @type {unknown} */ (null) };
  Object.defineProperty(globalThis, '__testwright', { value: holder });
  const { objectId } = post('Runtime.evaluate', { expression: '__testwright' }).result;

  /** @param {{objectId: string}} object */
  const open = (object) =>
    post('Runtime.getProperties', { objectId: object.objectId, ownProperties: true });

  /**
   * @param {{objectId: string}} object A function.
   * @param {number} unwrappings How many more wrappers may be looked through.
   * @returns {Place | null}
   */
  function placeOf(object, unwrappings) {
    /** @type {{name: string, value: any}[]} */
    const internals = open(object).internalProperties ?? [];
    const internal = (/** @type {string} */ name) =>
      internals.find((p) => p.name === `[[${name}]]`)?.value;
    const target = internal('TargetFunction') ?? internal('Target');
    if (target) return placeOf(target, unwrappings);
    const at = internal('FunctionLocation')?.value;
    const file = scripts.get(at?.scriptId);
    if (file) return { file, line: at.lineNumber, column: at.columnNumber };
    // A dependency's wrapper, such as a promisified function, stands for the one that it holds.
    const scope =
      unwrappings > 0 && internal('Scopes') && open(internal('Scopes')).result[0]?.value;
    if (!scope?.description?.startsWith('Closure')) return null;
    /** @type {{value: any}[]} */
    const variables = open(scope).result;
    const held = variables.filter(({ value }) => value?.type === 'function').slice(0, 8);
    const places = held.flatMap(({ value }) => placeOf(value, unwrappings - 1) ?? []);
    return places.length === 1 ? places[0] : null;
  }

  /** @type {Record<string, string>} The text of sources that maps hold, by path. */
  const sources = {};
  /** @type {Map<string, import('@jridgewell/trace-mapping').TraceMap | null>} */
  const maps = new Map();

  /** @param {Place} place */
  function original({ file, line, column }) {
    if (!maps.has(file)) {
      const map = readSourceMap(file, compiled(setup, file)?.code ?? fs.readFileSync(file, 'utf8'));
      maps.set(file, map && new (require('@jridgewell/trace-mapping').AnyMap)(map));
    }
    const map = maps.get(file);
    if (!map) return null;
    const { originalPositionFor, sourceContentFor } = require('@jridgewell/trace-mapping');
    const found = originalPositionFor(map, { line: line + 1, column });
    if (found.source === null) return null;
    const source = path.resolve(path.dirname(file), found.source.replace(/^file:\/\//, ''));
    if (!(source in sources)) {
      const text = sourceContentFor(map, found.source);
      if (typeof text === 'string') sources[source] = text.toWellFormed();
    }
    return { file: source, line: found.line - 1, column: found.column };
  }

  /** @type {Map<Function, Place[] | null>} */
  const known = new Map();

  /**
   * @param {Function} value
   * @returns {Place[] | null} In its source if it has one, then as it runs. Null outside the package.
   */
  function locate(value) {
    if (!known.has(value)) {
      holder.value = value;
      const functionDeclaration = 'function () { return this.value; }';
      const place = placeOf(
        post('Runtime.callFunctionOn', { objectId, functionDeclaration }).result,
        2,
      );
      known.set(value, place && [original(place) ?? [], place].flat());
    }
    return known.get(value) ?? null;
  }

  return { locate, sources };
}

module.exports = { createLocator };
