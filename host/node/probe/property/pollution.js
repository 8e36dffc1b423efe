// Tells what a run has written to the language's own prototypes, and undoes that.
'use strict';

const { end } = require('../world.js');

const { defineProperty, getOwnPropertyDescriptor, prototype } = Object;

const METHODS = Object.entries(Object.getOwnPropertyDescriptors(prototype));

/** @returns {string | undefined} One member that it has added, such as `Object.prototype.a`. */
function undoPollution() {
  for (const [key, original] of METHODS)
    if (getOwnPropertyDescriptor(prototype, key)?.value !== original.value)
      defineProperty(prototype, key, original);
  for (const [, { value }] of METHODS)
    for (const key of Object.keys(value ?? {})) Reflect.deleteProperty(value, key);
  return end().find(([name]) => /^(Object|Function|Array)\./.test(name))?.[0];
}

module.exports = { undoPollution };
