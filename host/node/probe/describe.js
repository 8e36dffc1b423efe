// Describes a value by what a caller can see of it, and only by what a test may pin.
'use strict';

const { EventEmitter } = require('node:events');
const { Stream } = require('node:stream');
const { types } = require('node:util');
const { serverKind } = require('../servers.js');
const { originals } = require('./callbacks.js');
const { isDeliberate, isEngineError } = require('./errors.js');
const { folder } = require('./folder.js');
const { isPublic, isPublicIn, isDocumented } = require('./privacy.js');
const { isOfMachine } = require('./signs.js');

const MOST_PARTS = 150;
const MOST_ITEMS = 24;
const MOST_DEPTH = 5;

/** Taken before the clock is watched, so that our look at a date is no use of the zone. */
const { getFullYear, getMonth, getDate, getHours, getMinutes, getSeconds } = Date.prototype;

/** @param {Date} date As `toJSON` has it, but in local time and with no zone. */
function localText(date) {
  const local = new Date(date);
  local.setUTCFullYear(getFullYear.call(date), getMonth.call(date), getDate.call(date));
  local.setUTCHours(getHours.call(date), getMinutes.call(date), getSeconds.call(date));
  return local.toJSON()?.replace(/(\.000)?Z$/, '') ?? null;
}

/** What an input turns into when it is taken for something that it is not. */
const JUNK =
  /\[object \w+\]|.undefined|undefined.|=>|function[ *]*\w*\(|\WNaN\b|\bNaN\W|Invalid Date/;

/** In the JSON of a description, what no literal can say. */
const INEXACT = /"(near|type|instance|error)":|"unknown"|,false\]\}/;

/**
 * A tag, then its parts. The host's `Seen` has the same ones.
 * @typedef {Record<string, unknown> | string} Seen
 */

/**
 * The members that a value has from the package, and not from the language. Of an emitter's, one is enough.
 * @param {object} value
 * @returns {Map<string, PropertyDescriptor>}
 */
function membersOf(value) {
  const members = new Map();
  for (let holder = value; holder; holder = Object.getPrototypeOf(holder)) {
    const maker = Object.hasOwn(holder, 'constructor') ? holder.constructor : null;
    if (maker && Reflect.get(globalThis, maker.name) === maker) break;
    if (Array.isArray(holder) || ArrayBuffer.isView(holder)) continue;
    for (const [key, property] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
      if (holder === EventEmitter.prototype && key !== 'on') continue;
      const ofFunctions = typeof holder === 'function' && !property.enumerable && !property.get;
      if (isPublicIn(value, key) && key !== 'constructor' && !ofFunctions && !members.has(key))
        members.set(key, property);
    }
  }
  return members;
}

/** @type {WeakMap<object, {getters: string[], acts: boolean}>} By prototype. */
const kinds = new WeakMap();

/** @param {object} prototype Its getters, and whether it has methods that do more than to print it. */
function kindOf(prototype) {
  let kind = kinds.get(prototype);
  if (!kind) {
    const members = [...membersOf(prototype)];
    kind = {
      getters: members.filter(([, { get }]) => get).map(([key]) => key),
      acts: members.some(([key, one]) => one.value && !/^(to[A-Z]|valueOf|inspect)/.test(key)),
    };
    kinds.set(prototype, kind);
  }
  return kind;
}

/** @type {(value: any, depth: number) => boolean} Whether JSON holds all of it. */
function isJson(value, depth) {
  if (typeof value !== 'object' || value === null)
    return typeof value === 'number'
      ? Number.isFinite(value)
      : /^(str|bool|obj)/.test(typeof value);
  const isPlain = [null, Object.prototype, Array.prototype].includes(Object.getPrototypeOf(value));
  return isPlain && depth > 0 && Object.values(value).every((one) => isJson(one, depth - 1));
}

/** @param {any} value Whether it is a server, or belongs to a page, so that its fields are no result. */
const isMachinery = (value) =>
  '$$typeof' in value ||
  ('nodeType' in value && 'ownerDocument' in value) ||
  ('bubbles' in value && 'preventDefault' in value) ||
  serverKind(value) !== null;

class Describer {
  left = MOST_PARTS;
  junk = false;
  hasNaN = false;
  /** How many objects with methods are around the value in hand. */
  holders = 0;
  /** How many objects with no prototype it has met. */
  bare = 0;
  /** @type {Set<unknown>} */
  around = new Set();

  /** @param {Map<unknown, string>} classes By prototype, the code that names each of the package's classes. */
  constructor(classes) {
    this.classes = classes;
  }

  /**
   * @param {any} value
   * @returns {Seen}
   */
  describe(value) {
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'number') return this.number(value);
    if (typeof value === 'bigint') return { code: `${value}n` };
    if (typeof value === 'function' || typeof value === 'symbol') return { type: typeof value };
    if (Object(value) !== value) return { code: String(value) };
    if (this.left-- <= 0 || this.around.has(value) || this.around.size >= MOST_DEPTH)
      return 'unknown';
    this.around.add(value);
    try {
      return this.object(value);
    } catch {
      return 'unknown';
    } finally {
      this.around.delete(value);
    }
  }

  /** @param {number} value */
  number(value) {
    this.hasNaN ||= Number.isNaN(value);
    if (!Number.isFinite(value)) return { code: String(value) };
    const isExact = Number.isSafeInteger(value) || Number(value.toPrecision(8)) === value;
    return isExact && !Object.is(value, -0) ? { code: String(value) } : { near: value };
  }

  /** @param {string} text */
  text(text) {
    if (folder.path && `${text}/`.startsWith(`${folder.path}/`) && !text.includes(':')) {
      return { path: text.slice(folder.path.length + 1).toWellFormed() };
    }
    this.junk ||= JUNK.test(text);
    const isLocal = isOfMachine(text) || /\n\s+at /.test(text);
    return isLocal || text.length > 2000 || !text.isWellFormed() ? { type: 'string' } : { text };
  }

  /** @type {(value: any, keys: string[]) => [string, Seen][]} */
  fields(value, keys) {
    this.junk ||= keys.some((key) => key === 'undefined' || JUNK.test(key));
    return keys.slice(0, MOST_ITEMS).map((key) => [key, this.describe(value[key])]);
  }

  /** @type {(maker: string, items: unknown[]) => Seen} */
  made(maker, items) {
    return { made: [maker, this.describe(items)] };
  }

  /**
   * @param {any} value
   * @returns {Seen}
   */
  object(value) {
    if (isMachinery(value)) return { type: 'object' };
    const prototype = Object.getPrototypeOf(value);
    const keys = ArrayBuffer.isView(value) || value.length > 1000 ? [] : Object.keys(value);
    if (prototype === Array.prototype) {
      const items = Array.from(value.slice(0, MOST_ITEMS), (item) => this.describe(item));
      return {
        list: [items, value.length, keys.length === value.length && items.length === value.length],
      };
    }
    if (prototype === Object.prototype || prototype === null) {
      const isMethod = (/** @type {string} */ key) =>
        typeof value[key] === 'function' && !originals.has(value[key]);
      const shown = keys.filter(isPublic);
      if (keys.some(isMethod) && !shown.every(isDocumented))
        return { record: [this.fields(value, shown.filter(isDocumented)), false] };
      const fields = this.fields(value, shown);
      const isWhole = shown.length === Reflect.ownKeys(value).length && shown.length <= MOST_ITEMS;
      // No literal equals an object with no prototype, but one equals its copy.
      if (this.bare > 0 && this.around.size === 1 && this.left > 0 && isJson(value, MOST_DEPTH)) {
        const copy = new Describer(this.classes).describe(JSON.parse(JSON.stringify(value)));
        return { instance: [null, [], ['JSON.parse(JSON.stringify($))', copy]] };
      }
      this.bare += Number(prototype === null);
      if (prototype === null && isWhole && !INEXACT.test(JSON.stringify(fields)))
        return { instance: [null, [], ['{ ...$ }', { record: [fields, true] }]] };
      return { record: [fields, isWhole && prototype !== null] };
    }
    if (value instanceof Error) return this.error(value);
    if (types.isDate(value) && !this.classes.has(prototype)) {
      this.junk ||= Number.isNaN(value.getTime());
      return { date: [value.toJSON(), localText(value)] };
    }
    if (types.isRegExp(value)) return { code: String(value).toWellFormed() };
    if (prototype === Map.prototype) return this.made('new Map', [...value]);
    if (prototype === Set.prototype) return this.made('new Set', [...value]);
    if (types.isTypedArray(value)) {
      const text = Buffer.isBuffer(value) ? value.toString('latin1', 0, 200) : '';
      if (/^[ -~\n]{1,199}$/.test(text)) return { made: ['Buffer.from', { text }] };
      return value.length > 1000
        ? 'unknown'
        : this.made(`${value.constructor.name}.from`, [...value]);
    }
    // Its fields tell how far it has got, which depends on timing.
    if (value instanceof Stream && !this.classes.has(prototype)) return { type: 'object' };
    // The fields of an object that has methods are mostly its workings, and more so inside another.
    const { getters, acts } = kindOf(prototype);
    const own = keys.filter((key) => isPublicIn(value, key) && (!acts || isDocumented(key)));
    const data = acts && this.holders > 0 ? [] : [...own, ...getters];
    this.holders += Number(acts);
    const fields = this.fields(
      value,
      data.filter((key) => attempt(() => typeof value[key] !== 'function')),
    );
    this.holders -= Number(acts);
    return { instance: [this.classes.get(prototype) ?? null, fields, this.view(value, fields)] };
  }

  /**
   * How to see into an instance that keeps its state private.
   * @param {any} value
   * @param {unknown[]} fields
   * @returns {[string, Seen] | null} With `$` for the instance.
   */
  view(value, fields) {
    if (fields.length > 3 || typeof value.then === 'function') return null;
    if (typeof value[Symbol.iterator] === 'function' && typeof value.next !== 'function') {
      const items = [];
      for (const item of value) if (items.push(item) > MOST_ITEMS) return null;
      return ['[...$]', this.describe(items)];
    }
    if (typeof value.toArray === 'function' && value.toArray.length === 0)
      return ['$.toArray()', this.describe(value.toArray())];
    if (this.holders > 0) return null;
    if ((fields.length === 0 || types.isDate(value)) && typeof value.toJSON === 'function')
      return ['$.toJSON()', this.describe(value.toJSON())];
    const text = value.toString === Object.prototype.toString ? '[object' : String(value);
    return text.startsWith('[object') ? null : ['String($)', this.text(text)];
  }

  /** @param {any} error */
  error(error) {
    this.junk ||= isEngineError(error);
    const isOwn = isDeliberate(error) || !types.isNativeError(error);
    const keys = [
      'name',
      ...(isOwn ? ['message'] : []),
      ...(error.code === undefined ? [] : ['code']),
    ];
    const { junk } = this;
    const fields = this.fields(error, keys);
    // A message may well say that something is undefined.
    this.junk = junk || /\[object \w+\]|=>/.test(error.message);
    return { error: fields };
  }
}

/**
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

module.exports = { Describer, JUNK, attempt, membersOf };
