// Describes whatever a test threw.
'use strict';

const { inspect, isDeepStrictEqual } = require('node:util');
const { clip } = require('../channel.js');

/**
 * @typedef {object} Failure
 * @property {'assertion' | 'timeout' | 'error'} kind
 * @property {string} message
 * @property {number} [line] In the test file.
 */

/**
 * @param {any} error
 * @param {string} file The test file.
 * @returns {Failure}
 */
function describeFailure(error, file) {
  if (typeof error?.message !== 'string') {
    return { kind: 'error', message: clip(`it threw ${inspect(error)}`, 600) };
  }
  if (error.code === 'ERR_MOCHA_TIMEOUT') {
    const message = `it did not end within ${error.timeout} ms: call done(), or settle the promise that it returns`;
    return { kind: 'timeout', message };
  }
  if (error.code === 'ERR_MOCHA_MULTIPLE_DONE') {
    return { kind: 'error', message: 'it called done() more than once' };
  }
  const assertion = error.name === 'AssertionError' || 'matcherResult' in Object(error);
  let message = `${error.name}: ${error.message.split('\nRequire stack:')[0].trim()}`;
  if (assertion && error.generatedMessage === false && /equal/i.test(error.operator)) {
    message += `\nactual: ${inspect(error.actual)}\nexpected: ${inspect(error.expected)}`;
  }
  const name = file.slice(file.lastIndexOf('/'));
  const frame = String(error.stack).split(`${name}:`)[1];
  const line = Number.parseInt(frame) || undefined;
  return { kind: assertion ? 'assertion' : 'error', message: clip(message, 600), line };
}

/**
 * The value that a comparison got, if JSON holds all of it. Otherwise null.
 * @param {unknown} value
 */
function asData(value) {
  try {
    const text = JSON.stringify(value);
    const isWhole = text.length < 2000 && isDeepStrictEqual(JSON.parse(text), value);
    return isWhole && !/\\ud[89a-f]/.test(text) ? JSON.parse(text) : null;
  } catch {
    return null;
  }
}

module.exports = { asData, describeFailure };
