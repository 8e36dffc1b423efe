// Finds the first place at which two values differ, as their user would see them.
'use strict';

const { inspect, types } = require('node:util');
const { attempt } = require('../describe.js');

const MOST_DEPTH = 8;
const MOST_ITEMS = 1000;

/** A parser may keep the text that it read, which says nothing of the value. */
const AS_READ = /^(raw|input|source|original)/;

/**
 * The host's `Loss` has the same names.
 * @typedef {{loss: string, path: string, got: unknown, wanted: unknown}} Difference
 */

/** @param {unknown} value On one line. */
function show(value) {
  const options = { depth: 3, breakLength: Infinity, compact: true, maxStringLength: 100 };
  const text = inspect(value, options).replace(/\[Object: null prototype\] |\w+ <\{\}> /g, '');
  return text.replace(/\n\s*/g, ' ').slice(0, 160).toWellFormed();
}

/** @param {any} value */
function kindOf(value) {
  if (value === null || value === undefined) return String(value);
  return typeof value === 'object' ? Object.prototype.toString.call(value) : typeof value;
}

/** @param {any} value Whether it is a record. Some code makes those from an empty prototype. */
function isPlain(value) {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** @param {any} value The keys that a user may read. */
function keysOf(value) {
  const isShown = (/** @type {string} */ key) =>
    (isPlain(value) || !/^[_$]/.test(key)) && typeof value[key] !== 'function';
  return Object.keys(value).filter((key) => isShown(key) && !AS_READ.test(key));
}

/** @type {(value: any, depth: number) => boolean} Whether only its own text is compared. */
const isPrinted = (value, depth) =>
  !isPlain(value) &&
  !Array.isArray(value) &&
  !ArrayBuffer.isView(value) &&
  value.toString !== Object.prototype.toString &&
  depth > 0;

/** @type {(value: any, depth: number) => boolean} Whether it shows nothing of itself. */
const isOpaque = (value, depth) =>
  typeof value === 'function' ||
  (kindOf(value) === '[object Object]' &&
    !isPlain(value) &&
    !isPrinted(value, depth) &&
    keysOf(value).length === 0);

/** @type {(value: any) => boolean} Whether it is nothing, or holds nothing else. */
const isHollow = (value) =>
  value === null ||
  value === undefined ||
  (typeof value === 'object' &&
    (Array.isArray(value) || isPlain(value)) &&
    Object.keys(value).length === 0);

/** @type {(one: any, other: any) => boolean} One value may be kept in several ways. */
function isEqualByItsOwnWord(one, other) {
  if (isPlain(one) || one.constructor !== other.constructor) return false;
  const says = (/** @type {string} */ method, /** @type {unknown} */ yes) =>
    typeof one[method] === 'function' && attempt(() => one[method](other)) === yes;
  return says('equals', true) || says('eq', true) || says('isEqual', true) || says('compare', 0);
}

/** @param {string} key */
const member = (key) => (/^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${show(key)}]`);

/** @type {(got: any, wanted: any) => string | null} Of two values that hold no others. */
function lossOf(got, wanted) {
  if (Object.is(got, wanted)) return null;
  if (typeof got === 'number') {
    if (got === wanted) return 'slight';
    return Math.abs(got - wanted) <= 1e-9 * Math.abs(wanted) ? null : 'value';
  }
  const loosely = (/** @type {string} */ text) => text.trim().toLowerCase();
  return typeof got === 'string' && loosely(got) === loosely(wanted) ? 'slight' : 'value';
}

/** @type {(got: any, wanted: any, path?: string, depth?: number) => Difference | null} */
function difference(got, wanted, path = '', depth = 0) {
  const as = (/** @type {string | null} */ loss) => (loss ? { loss, path, got, wanted } : null);
  if (kindOf(got) !== kindOf(wanted))
    return as(
      isHollow(got) && isHollow(wanted)
        ? 'slight'
        : typeof wanted === 'string'
          ? 'misread'
          : 'kind',
    );
  if (typeof got === 'function' || typeof got === 'symbol' || depth > MOST_DEPTH) return null;
  if (Object(got) !== got) return as(lossOf(got, wanted));
  if (types.isDate(got)) return as(lossOf(got.toJSON(), wanted.toJSON()));
  if (types.isRegExp(got)) return as(String(got) === String(wanted) ? null : 'value');
  if (types.isMap(got) || types.isSet(got))
    return as(difference([...got], [...wanted], path, depth + 1)?.loss ?? null);
  if (isEqualByItsOwnWord(got, wanted)) return null;
  if (isPrinted(wanted, depth)) {
    return difference(got.toString(), wanted.toString(), `${path}.toString()`, depth + 1);
  }
  const isList = Array.isArray(got) || types.isTypedArray(got);
  if (isList && Math.max(got.length, wanted.length) > MOST_ITEMS)
    return as(got.length === wanted.length ? null : 'part');
  const [ours, theirs] = [got, wanted].map((one) =>
    isList ? Array.from(one, (_, at) => String(at)) : keysOf(one),
  );
  if (ours.length !== theirs.length || !ours.every((key) => isList || theirs.includes(key))) {
    const isFull = (/** @type {any} */ of) => (/** @type {string} */ key) => !isHollow(of[key]);
    return as(
      ours.filter(isFull(got)).length === theirs.filter(isFull(wanted)).length &&
        ours.length !== theirs.length
        ? 'slight'
        : 'part',
    );
  }
  let slightest = null;
  for (const key of ours) {
    const inner = path + (isList ? `[${key}]` : member(key));
    const found = difference(got[key], wanted[key], inner, depth + 1);
    if (found && found.loss !== 'slight' && found.loss !== 'kind') return found;
    slightest ??= found;
  }
  return slightest;
}

/** @type {(value: any) => [step: string, part: (of: any) => unknown][]} */
function waysInto(value) {
  if (types.isSet(value)) return [['.values().next().value', (of) => of.values().next().value]];
  if (types.isMap(value)) {
    const keys = [...value.keys()].filter((key) => Object(key) !== key);
    return keys.map((key) => [`.get(${show(key)})`, (of) => of.get(key)]);
  }
  if (Array.isArray(value)) return value.slice(0, 20).map((_, at) => [`[${at}]`, (of) => of[at]]);
  return isPlain(value) ? Object.keys(value).map((key) => [member(key), (of) => of[key]]) : [];
}

/**
 * Finds a list or a record that a copy has in common with its original.
 * @type {(copy: any, original: any, path?: string) => boolean | {loss: string, path: string, got: string}}
 * True if it has copied some and shares none.
 */
function sharedPart(copy, original, path = '') {
  if (kindOf(copy) !== kindOf(original) || typeof original !== 'object' || !original) return false;
  const isData = path !== '' && (Array.isArray(original) || isPlain(original));
  if (copy === original) return isData && { loss: 'value', path, got: show(copy) };
  if (path.length > 10 * MOST_DEPTH) return false;
  const all = waysInto(original).map(([step, part]) =>
    sharedPart(part(copy), part(original), path + step),
  );
  return all.find((one) => typeof one === 'object') ?? (isData || all.includes(true));
}

module.exports = { difference, isOpaque, isPlain, sharedPart, show };
