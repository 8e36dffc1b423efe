// Says what can be done with a value, so that the host can use it in later calls.
'use strict';

const { originals } = require('./callbacks.js');
const { attempt, membersOf } = require('./describe.js');
const { isDocumented } = require('./privacy.js');
const { kindOf } = require('./signs.js');

/**
 * The names of a function's parameters, in brackets.
 * @param {Function} value
 */
function signatureOf(value) {
  const start = Function.prototype.toString.call(value).slice(0, 200);
  const [, list, only] =
    /^(?:async\s*)?(?:[\w$\s*]*\(([\w$,.\s]*)\)|([\w$]+)\s*=>)/.exec(start) ?? [];
  return `(${list || only || Array(Math.min(8, Number(value.length) || 0)).fill('x')})`;
}

/**
 * @param {any} value
 * @param {Map<unknown, number>} targets
 * @param {Map<unknown, string>} classes
 * @param {boolean} isField Whether it is inside another, so that its own fields are left closed.
 * @returns {object | null}
 */
function shapeOf(value, targets, classes, isField = false) {
  if (Object(value) !== value || targets.has(value)) return null;
  const theirs = [...membersOf(value)].filter(([key, { value: one, get, set }]) =>
    typeof one === 'function' ? !originals.has(one) : get || set || isDocumented(key),
  );
  const members = theirs.slice(0, 200).map(([key, { value: member, get, set }]) => ({
    key,
    target: targets.get(member ?? get ?? set) ?? null,
    signature: typeof member === 'function' ? signatureOf(member) : null,
    settable: set !== undefined,
    inner: isField || typeof member !== 'object' ? null : shapeOf(member, targets, classes, true),
  }));
  if (isField && members.every(({ signature }) => signature === null)) return null;
  const name =
    typeof value === 'function'
      ? 'Function'
      : (classes.get(Object.getPrototypeOf(value))?.split('.').at(-1) ??
        value.constructor?.name ??
        'Object');
  return {
    name: String(name).toWellFormed(),
    signature: typeof value === 'function' ? signatureOf(value) : null,
    members,
  };
}

/** @param {unknown} value Enough of it to tell whether it suits a parameter. */
function sortOf(value) {
  if (typeof value === 'function') return signatureOf(value);
  if (Array.isArray(value)) return Array.isArray(value[0]) ? 'arrays' : 'array';
  const kind = kindOf(value);
  const parent = kind === 'object' && attempt(() => Object.getPrototypeOf(value));
  return parent && parent !== Object.prototype ? 'instance' : kind;
}

module.exports = { shapeOf, signatureOf, sortOf };
