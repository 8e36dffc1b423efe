// Stands in for snapshot matchers. The runner has passed the test, so what it shows with no mutant
// is what its snapshots hold.
'use strict';

const { createHash } = require('node:crypto');
const { inspect } = require('node:util');

/** @type {Record<string, string>} By case, and by the place of the snapshot in it. */
const snapshots = {};

let [current, count] = [0, 0];

/** @param {number} number Of the case that is about to run. */
const beginCase = (number) => void ([current, count] = [number, 0]);

/** @param {any} value */
function matches(value) {
  const nodes = value?.nodeType === 11 ? [...value.childNodes] : value?.nodeType ? [value] : null;
  const shown = nodes?.map((node) => node.outerHTML ?? node.textContent) ?? value;
  const whole = { depth: 40, maxArrayLength: null, maxStringLength: null, sorted: true };
  const text = inspect(shown instanceof Error ? shown.message : shown, whole);
  const seen = createHash('sha1').update(text).digest('base64');
  return {
    pass: (snapshots[`${current} ${count++}`] ??= seen) === seen,
    message: () => 'it differs',
  };
}

/** @param {any} work A function, or else the reason of a promise that was rejected. */
function throwsMatching(work) {
  if (typeof work !== 'function') return matches(work);
  try {
    work();
  } catch (error) {
    return matches(error);
  }
  return { pass: false, message: () => 'it did not throw' };
}

const MATCHERS = {
  toMatchSnapshot: matches,
  toMatchInlineSnapshot: matches,
  toMatchFileSnapshot: matches,
  toThrowErrorMatchingSnapshot: throwsMatching,
  toThrowErrorMatchingInlineSnapshot: throwsMatching,
};

module.exports = { snapshots, beginCase, MATCHERS };
