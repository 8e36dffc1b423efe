// Tells the members that a caller may use from those that are private, by name or by declaration.
'use strict';

/** @type {Map<unknown, string[]>} By the name of the class. */
let hidden = new Map();

/** @type {Set<string> | null} */
let documented = null;

/** @type {string[]} */
let called = [];

/**
 * @param {Record<string, string[]>} members
 * @param {string[] | null} names The fields that the docs or the types name, if there are any docs.
 * @param {string[]} marked The methods that the docs call, though their names look private.
 */
function hide(members, names, marked) {
  called = marked;
  hidden = new Map(Object.entries(members));
  documented = names && new Set(names);
}

/** @param {string} key */
const isDocumented = (key) => documented?.has(key) ?? true;

/** @param {string} key A bare `_` is a name, and no mark. So is one that the docs call. */
const isPublic = (key) => (!/^[_$].|._$/.test(key) || called.includes(key)) && key.isWellFormed();

/**
 * @param {object} value
 * @param {string} key
 */
function isPublicIn(value, key) {
  for (let holder = value; holder && hidden.size > 0; holder = Object.getPrototypeOf(holder)) {
    const owner = Object.getOwnPropertyDescriptor(holder, 'constructor')?.value ?? holder;
    if (typeof owner === 'function' && hidden.get(owner.name)?.includes(key)) return false;
  }
  return isPublic(key);
}

module.exports = { hide, isPublic, isPublicIn, isDocumented };
