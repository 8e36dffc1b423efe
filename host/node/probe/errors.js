// Tells the errors that code makes on purpose from those that the engine makes.
'use strict';

const { isNativeError } = require('node:util').types;

const KINDS = ['Error', 'TypeError', 'RangeError', 'SyntaxError', 'ReferenceError', 'URIError'];

/** @type {WeakSet<object>} The engine does not go through the global constructors. */
const deliberate = new WeakSet();

function watchErrors() {
  /** @param {object} error */
  const note = (error) => (deliberate.add(error), error);
  for (const name of KINDS) {
    const watched = new Proxy(Reflect.get(globalThis, name), {
      apply: (target, _, given) => note(target(...given)),
      construct: (target, given, derived) => note(Reflect.construct(target, given, derived)),
    });
    watched.prototype.constructor = watched;
    Reflect.set(globalThis, name, watched);
  }
}

/**
 * Whether it shows only that the input made no sense. A file that is missing or does not parse
 * shows more than that, though its message is not the package's.
 * @param {any} error
 */
function isEngineError(error) {
  if (!isNativeError(error) || deliberate.has(error)) return false;
  return !('syscall' in error) && error.name !== 'SyntaxError' && error.name !== 'URIError';
}

/** @param {any} error Whether it says what the user who runs the test may do. */
const isOfRights = (error) => isNativeError(error) && /^E(PERM|ACCES)$/.test(Object(error).code);

/** @param {any} error Whether React has made it, or a component of ours that React has called. */
function isOfReact(error) {
  const frames = String(error?.stack).match(/^ +at .*\/.*/gm) ?? [];
  return frames.find((one) => !one.includes(__dirname))?.includes('/react-dom') ?? false;
}

module.exports = {
  watchErrors,
  isEngineError,
  isOfReact,
  isOfRights,
  isDeliberate: deliberate.has.bind(deliberate),
};
