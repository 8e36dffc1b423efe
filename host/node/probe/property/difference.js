// Finds the first place at which two values differ, as their user would see them.
'use strict';

const { inspect, types } = require('node:util');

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

/** @param {any} value Whether it is an object that shows nothing of itself. */
const isOpaque = (value) =>
  typeof value === 'function' ||
  (kindOf(value) === '[object Object]' && !isPlain(value) && keysOf(value).length === 0);

/** @type {(value: any) => boolean} Whether it is nothing, or holds nothing else. */
const isHollow = (value) =>
  value === null ||
  value === undefined ||
  (typeof value === 'object' &&
    (Array.isArray(value) || isPlain(value)) &&
    Object.keys(value).length === 0);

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
    return as(isHollow(got) && isHollow(wanted) ? 'slight' : 'kind');
  if (typeof got === 'function' || typeof got === 'symbol' || depth > MOST_DEPTH) return null;
  if (Object(got) !== got) return as(lossOf(got, wanted));
  if (types.isDate(got)) return as(lossOf(got.toJSON(), wanted.toJSON()));
  if (types.isRegExp(got)) return as(String(got) === String(wanted) ? null : 'value');
  if (types.isMap(got) || types.isSet(got))
    return as(difference([...got], [...wanted], path, depth + 1)?.loss ?? null);
  if (
    depth > 0 &&
    !isPlain(got) &&
    !Array.isArray(got) &&
    got.toString !== Object.prototype.toString
  )
    return as(lossOf(String(got), String(wanted)));
  if (got.length > MOST_ITEMS || wanted.length > MOST_ITEMS)
    return as(got.length === wanted.length ? null : 'part');
  const isList = Array.isArray(got) || types.isTypedArray(got);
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

module.exports = { difference, isOpaque, isPlain, show };
