// Replaces a built-in function with one that looks the same from outside.
'use strict';

const { apply } = Reflect;

/**
 * @param {any} owner
 * @param {string} name
 * @param {(original: (...given: any[]) => any, given: any[]) => unknown} replacement
 */
function wrap(owner, name, replacement) {
  owner[name] = new Proxy(owner[name], {
    apply: (target, self, given) => replacement((...rest) => apply(target, self, rest), given),
  });
}

module.exports = { wrap };
