// Tells the members that a caller may use from those that are private, by name or by declaration.
'use strict';

/** @type {Map<unknown, string[]>} By the name of the class. */
let hidden = new Map();

/** @param {Record<string, string[]>} members */
function hide(members) {
  hidden = new Map(Object.entries(members));
}

/** @param {string} key A bare `_` is a name, and no mark. */
const isPublic = (key) => !/^[_$].|._$/.test(key) && key.isWellFormed();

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

module.exports = { hide, isPublic, isPublicIn };
