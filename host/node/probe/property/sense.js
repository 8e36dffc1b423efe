// Finds in a result what only an accident puts there.
'use strict';

const { types } = require('node:util');
const { isPlain, show } = require('./difference.js');

const MOST_PARTS = 200;

/** What a value turns into when it is taken for a text. */
const GARBLED = /undefined|NaN|\[object Object\]|Invalid Date/;
const NATIVE = /\[native code\]/;

/** What a lookup in a plain object finds under a name that nobody has put there. */
const INHERITED = new Set([Object.prototype, Object, ...Object.values(inheritedMembers())]);

function inheritedMembers() {
  const all = Object.entries(Object.getOwnPropertyDescriptors(Object.prototype));
  return all.map(([, { value }]) => value).filter(Boolean);
}

/** @param {unknown} root It, and the values and keys inside it. No getter runs. */
function partsOf(root) {
  const all = [root];
  for (let next = 0; next < all.length && all.length < MOST_PARTS; next++) {
    const value = all[next];
    if (typeof value !== 'object' || value === null || INHERITED.has(value)) continue;
    if (ArrayBuffer.isView(value) || types.isNativeError(value)) continue;
    if (Array.isArray(value)) all.push(...value.slice(0, MOST_PARTS));
    else if (isPlain(value))
      for (const key of Object.keys(value).slice(0, MOST_PARTS))
        all.push(key, Object.getOwnPropertyDescriptor(value, key)?.value);
  }
  return all;
}

/** @param {unknown} part */
function lossOf(part) {
  if (typeof part === 'string')
    return NATIVE.test(part) ? 'inherited' : GARBLED.test(part) && 'garbled';
  if (Number.isNaN(part)) return 'nan';
  return typeof part !== 'number' && INHERITED.has(part) && 'inherited';
}

/**
 * @param {unknown} result
 * @param {unknown[]} inputs What they have themselves may come out again.
 */
function senseOf(result, inputs) {
  const loss = partsOf(result).map(lossOf).find(Boolean);
  if (!loss) return true;
  const isGiven = (/** @type {unknown} */ part) =>
    part === undefined || Math.abs(Number(typeof part === 'number' && part)) === Infinity;
  if (partsOf(inputs).some((part) => lossOf(part) || isGiven(part))) return false;
  return { loss, got: show(result) };
}

module.exports = { senseOf };
