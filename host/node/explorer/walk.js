// Walks from a module's exports to every function, the shortest paths first.
'use strict';

const { types } = require('node:util');
const { clip } = require('../channel.js');
const { serverKind } = require('../servers.js');

const MOST_DEPTH = 8;
const MOST_OBJECTS = 200_000;

/** Of a module's exports, so many have their values told, if each has no more parts than this. */
const MOST_VALUES = 200;

/** What every function has, or what leads back to where the walk came from. */
const OF_FUNCTIONS = new Set(['arguments', 'caller', 'length', 'name', 'prototype', 'super_']);

/**
 * @typedef {object} Route
 * @property {number} module
 * @property {boolean} viaDefault Whether it starts at the module's default export.
 * @property {(string | {symbol: string})[]} keys
 */

/** @param {unknown} value */
const isObject = (value) => Object(value) === value;

/** @param {Function} value */
const textOf = (value) => Function.prototype.toString.call(value);

/** @type {(one: Function, other: Function) => boolean} */
const isCopy = (one, other) => one !== other && textOf(one) === textOf(other);

/**
 * @param {string | symbol} key
 * @returns {Route['keys'][number] | null} Null for one that a test cannot write down.
 */
function nameOf(key) {
  if (typeof key === 'string') return key.isWellFormed() && key.length < 200 ? key : null;
  const symbol = key.description?.replace('Symbol.', '') ?? '';
  return Reflect.get(Symbol, symbol) === key ? { symbol } : null;
}

/** @param {unknown} value Gives its JSON, and throws unless that is short and says all. */
function dataOf(value) {
  let left = MOST_VALUES;
  return JSON.stringify(value, function (key, one) {
    const own = this[key];
    const isText = (/** @type {unknown} */ text) =>
      typeof text === 'string' && text.length < 500 && text.isWellFormed();
    const isPlain = isObject(own)
      ? Array.isArray(own) || Object.getPrototypeOf(own) === Object.prototype
      : isText(own) || Number.isFinite(own) || own === null || typeof own === 'boolean';
    if (!isPlain || !isText(key) || one !== own || left-- === 0) throw new Error('it is no data');
    return one;
  });
}

/**
 * @param {any[]} modules
 * @param {ReturnType<typeof import('./locate.js').createLocator>} locator
 */
function walk(modules, locator) {
  /** @type {object[]} */
  const functions = [];
  /** @type {Map<Function, number>} */
  const listed = new Map();
  /** @type {Set<unknown>} */
  const seen = new Set([globalThis, process]);
  /** @type {{value: any, route: Route, isPrototype: boolean}[]} */
  const queue = [];
  /** @type {Set<Function>} */
  const called = new Set();
  let truncated = false;

  /**
   * @param {any} value
   * @param {Route} route
   * @param {string} [kind]
   */
  function visit(value, route, kind) {
    const server = serverKind(value);
    // What `memo` and `forwardRef` make is called as the function inside would be.
    while (isObject(value) && Object.hasOwn(value, '$$typeof') && (value.render ?? value.type))
      value = value.render ?? value.type;
    if (server) {
      functions.push({ ...route, kind: 'server', name: server, aliasOf: listed.get(value) });
      return void (listed.has(value) || listed.set(value, functions.length - 1));
    } else if (typeof value === 'function') {
      const text = textOf(value);
      const members = isObject(value.prototype) ? Reflect.ownKeys(value.prototype).length : 0;
      const isClass = /^class\b/.test(text) || (members > 1 && !/^[a-z]/.test(String(value.name)));
      const location = locator.locate(value);
      functions.push({
        ...route,
        kind: kind ?? (isClass ? 'class' : 'function'),
        name: clip(typeof value.name === 'string' ? value.name : '', 200),
        location,
        text: location ? null : clip(text, 20_000),
        aliasOf: listed.get(value),
      });
      if (!listed.has(value)) listed.set(value, functions.length - 1);
      if (!location && route.keys.length > 0) return;
    }
    enqueue(value, route, false);
  }

  /**
   * @param {any} value
   * @param {Route} route
   * @param {boolean} isPrototype
   */
  function enqueue(value, route, isPrototype) {
    if (!isObject(value) || seen.has(value) || ArrayBuffer.isView(value)) return;
    if (route.keys.length >= MOST_DEPTH || seen.size >= MOST_OBJECTS) {
      truncated = true;
      return;
    }
    seen.add(value);
    queue.push({ value, route, isPrototype });
  }

  /** @param {(typeof queue)[number]} entry */
  function expand({ value, route, isPrototype }) {
    /** @param {Route['keys'][number]} key */
    const under = (key) => ({ ...route, keys: [...route.keys, key] });
    const callable = typeof value === 'function';
    if (callable) enqueue(value.prototype, under('prototype'), true);
    /** @type {Set<string | symbol>} */
    const met = new Set(callable ? OF_FUNCTIONS : []).add('constructor');
    if (route.keys.length === 0 && !route.viaDefault && hasDefault(value)) met.add('default');

    for (let holder = value; holder; holder = Object.getPrototypeOf(holder)) {
      const inherited = holder !== value;
      if (inherited && [Object, Function, Array].some((type) => holder === type.prototype)) break;
      // An instance's methods are listed once, under its class if that can be reached.
      if (inherited && !isPrototype && !callable) {
        if (seen.has(holder) && route.keys.length > 0) break;
        seen.add(holder);
      }
      for (const key of Reflect.ownKeys(holder)) {
        const name = nameOf(key);
        if (name === null || met.has(key)) continue;
        met.add(key);
        const property = attempt(() => Object.getOwnPropertyDescriptor(holder, key)) ?? {};
        // In a fluent API such as `style.bold.red`, one getter makes new objects without end.
        if (property.get && !isPrototype) {
          if (called.has(property.get)) continue;
          called.add(property.get);
        }
        const accessor = isPrototype && (property.get ?? property.set);
        const member = accessor || attempt(() => value[key]);
        if (inherited && !(typeof member === 'function' && locator.locate(member))) continue;
        // A bundle may run its factory twice, to serve as its own default export.
        if (key === 'default' && callable && attempt(() => isCopy(member, value))) continue;
        const kind = accessor ? 'accessor' : isPrototype ? 'method' : undefined;
        attempt(() => visit(member, under(name), kind));
      }
    }
  }

  const shapes = modules.map((loaded, module) => {
    const viaDefault = Boolean(attempt(() => hasDefault(loaded)));
    const main = viaDefault ? attempt(() => loaded.default) : loaded;
    attempt(() => visit(loaded, { module, viaDefault: false, keys: [] }));
    if (viaDefault && main !== loaded) attempt(() => visit(main, { module, viaDefault, keys: [] }));
    const keys = attempt(() => Object.getOwnPropertyNames(loaded)) ?? [];
    return {
      keys: keys.filter(
        (key) => nameOf(key) && !(typeof loaded === 'function' && OF_FUNCTIONS.has(key)),
      ),
      values: Object.fromEntries(
        keys.slice(0, MOST_VALUES).flatMap((key) => {
          const data = isObject(loaded) && nameOf(key) && attempt(() => dataOf(loaded[key]));
          return data ? [[key, JSON.parse(data)]] : [];
        }),
      ),
      callable: typeof main === 'function',
      hasDefault: viaDefault,
    };
  });
  for (const entry of queue) attempt(() => expand(entry));
  return { functions, shapes, truncated };
}

/** @param {any} loaded */
function hasDefault(loaded) {
  const esm = types.isModuleNamespaceObject(loaded) || loaded.__esModule === true;
  return esm && typeof loaded !== 'function' && 'default' in loaded;
}

/**
 * Getters and proxies may throw. What cannot be read is passed over.
 * @template T
 * @param {() => T} read
 */
function attempt(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

module.exports = { walk };
