// Records the calls that the package's functions get, so that the probe can start from real ones.
'use strict';

/**
 * @typedef {[file: string, counter: number, given: Argument[]]} Call
 * @typedef {string | Call | null} Argument A literal, the first call that an object got, or neither.
 */

/**
 * It is also appended to files that cannot import it, so it uses nothing around it. It runs none of
 * the package's code: no getter, and no trap of a proxy.
 * @param {typeof import('node:util').types} types
 * @param {(calls: Call[]) => void} emit Gets a call, after the earlier ones on the same object.
 */
function __testwrightRecorder(types, emit) {
  const [MOST_PARTS, LONGEST_TEXT, LONGEST_HISTORY, MOST_EMITTED] = [40, 300, 4, 24];
  const { stringify } = JSON;
  /** @type {WeakMap<object, Call[]>} */
  const histories = new WeakMap();
  /** @type {Map<string, Call[]>} By function, its newest call, until that is emitted. */
  const waiting = new Map();
  /** @type {Map<string, Set<string>>} */
  const emitted = new Map();
  let left = 0;

  /** @type {(value: any) => string} It throws for what no literal can say. */
  function write(value) {
    if (left-- < 0 || types.isProxy(value)) throw value;
    if (typeof value === 'string' && value.length <= LONGEST_TEXT) return stringify(value);
    if (typeof value === 'bigint') return `${value}n`;
    if (typeof value === 'number' || typeof value === 'boolean' || value == null) return `${value}`;
    if (typeof value !== 'object') throw value;
    if (types.isRegExp(value)) return `${value}`;
    if (types.isDate(value)) return `new Date(${stringify(value.toISOString())})`;
    const prototype = Object.getPrototypeOf(value);
    if (prototype === Map.prototype) return `new Map(${write([...value])})`;
    if (prototype === Set.prototype) return `new Set(${write([...value])})`;
    if (types.isUint8Array(value) && value.length <= left)
      return `${'toJSON' in value ? 'Buffer' : 'Uint8Array'}.from(${write([...value])})`;
    const isList = prototype === Array.prototype;
    if (isList ? value.length > left : prototype && Object.getPrototypeOf(prototype)) throw value;
    const parts = Object.keys(value).map((key) => {
      const field = Object.getOwnPropertyDescriptor(value, key) ?? {};
      if (!('value' in field)) throw value;
      return `${isList ? '' : `${stringify(key)}:`}${write(field.value)}`;
    });
    return isList ? `[${parts}]` : `{${parts}}`;
  }

  /** @param {unknown} value */
  function literal(value) {
    left = MOST_PARTS;
    try {
      return write(value);
    } catch {
      return null;
    }
  }

  return {
    literal,
    /** @type {(file: string, counter: number, receiver: any, given: ArrayLike<any>) => void} */
    record(file, counter, receiver, given) {
      const written = Array.from(given, (one) => literal(one) ?? histories.get(one)?.[0] ?? null);
      const [first, ...later] = histories.get(receiver) ?? [];
      /** @type {Call[]} */
      const calls = [first, ...later.slice(-LONGEST_HISTORY), [file, counter, written]];
      if (!first) calls.shift();
      if (Object(receiver) === receiver) histories.set(receiver, calls);
      waiting.set(`${counter} ${file}`, calls);
    },
    /** Says that code has run for the first time, which makes the newest calls worth keeping. */
    keep() {
      for (const [key, calls] of waiting) {
        const known = emitted.get(key) ?? new Set();
        emitted.set(key, known);
        if (known.size < MOST_EMITTED && known.size < known.add(stringify(calls)).size) emit(calls);
      }
      waiting.clear();
    },
  };
}

module.exports = { recorder: __testwrightRecorder };
