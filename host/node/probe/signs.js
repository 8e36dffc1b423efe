// What watched code tells us as it runs: signs of nonsense input, and hints at better input.
'use strict';

const { isDate, isRegExp } = require('node:util').types;
const { tick } = require('../fuel.js');
const { originals } = require('./callbacks.js');
const { isEngineError } = require('./errors.js');

const MOST_HINTS = 60;

/** A long loop offers the same few again and again. */
const MOST_OFFERED = 1500;

/** So many reads of a member that is there take as long as one hint. */
const READS_PER_HINT = 8;

/** Taken before they are watched, so that our own use of them gives no hint. */
const [{ includes }, { has }] = [String.prototype, Map.prototype];

const state = {
  /** It computed with what is not there, such as `undefined`. Sound input can do that too. */
  doubtful: false,
  /** It computed with what makes no sense, such as an object. */
  absurd: false,
  /** @type {string[]} How it took a value for what it is not, such as a number for a text. */
  miscasts: [],
  /** @type {Map<string, unknown[]> | null} Null unless the host has asked for them. */
  hints: null,
  offered: 0,
  /** @type {string | null} The last field that was read in vain, and so the likely `undefined`. */
  missing: null,
  /** Whether the last `test` or `exec` that was looked up is a pattern's. */
  isMatching: false,
  /** Whether the run has read the real clock. */
  isTimed: false,
  /** @type {string | null} The method that watched code has last looked up in order to call it. */
  called: null,
};

/** @type {unknown[]} The left operands whose right ones are being worked out. */
const lefts = [];

/** What only a path of this machine holds. The package's folder joins these. */
const localPaths = ['testwright-', __dirname, process.cwd(), process.execPath];

/** @param {string} text */
const isOfMachine = (text) => localPaths.some((path) => includes.call(text, path));

/** @param {string} how The same for the same mistake, since a package may make one on purpose. */
function miscast(how) {
  const { miscasts } = state;
  if (miscasts.length < 6 && !miscasts.some((one) => one === how))
    state.miscasts = [...miscasts, how.toWellFormed()];
}

/** @param {unknown} value */
function kindOf(value) {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}

/** @param {unknown} value */
function isWritable(value) {
  if (typeof value === 'string') return value.length < 80 && value.isWellFormed();
  return typeof value === 'boolean' || Number.isFinite(value) || value === null;
}

/** @param {number} cost Of looking for a hint. Once too much has gone on that, the run goes on without. */
function isStillHeard(cost) {
  if ((state.offered += cost) > MOST_OFFERED * READS_PER_HINT) state.hints = null;
  return state.hints !== null;
}

/** @param {unknown[]} parts */
function hint(...parts) {
  const { hints } = state;
  if (!hints || hints.size >= 4 * MOST_HINTS || !isStillHeard(READS_PER_HINT)) return;
  const text = JSON.stringify(parts);
  if (!isOfMachine(text)) hints.set(text, parts);
}

/** @type {(seen: unknown, wanted: unknown) => void} */
function compared(seen, wanted) {
  if (seen !== wanted && typeof wanted === 'function' && wanted.name in globalThis)
    hint('class', 'object', wanted.name);
  if (seen === wanted || !isWritable(wanted)) return;
  if (seen === undefined && state.missing) hint('field', state.missing, wanted);
  hint('equal', isWritable(seen) ? seen : null, wanted);
}

/** @type {(a: number, b: number) => void} What is months from the time of day, or from a limit on it, was
 *   meant to be near it. */
function ordered(a, b) {
  const [low, high] = [Math.abs(a), Math.abs(b)].sort((one, other) => one - other);
  const unit = [1, 1000].find((size) => high > 1.4e9 * size && high < 2.1e9 * size);
  if (high - low < 1e10 && (!unit || low > high / 20)) return;
  state.doubtful = true;
  hint('moment', null, unit === 1);
}

/** @param {unknown} value */
function number(value) {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  if (value === undefined || value === null || typeof value === 'boolean') state.doubtful = true;
  else if (typeof value === 'string' && value.trim() && Number.isFinite(Number(value)))
    state.doubtful = true;
  else if (!isCoercible(value)) state.absurd = true;
  return value;
}

/** @param {any} value An instance may say for itself what number or text it is. */
function isCoercible(value) {
  if (typeof value !== 'object' || Array.isArray(value)) return false;
  return Object.getPrototypeOf(value) !== Object.prototype;
}

/** @param {unknown} value */
function term(value) {
  if (value === undefined || value === null) state.doubtful = true;
  else if (Object(value) === value && !isCoercible(value)) state.absurd = true;
  return value;
}

/** @type {(holder: unknown, key: string) => boolean} Defaults may list an option with no value. */
function isUnset(holder, key) {
  const own = Object.getOwnPropertyDescriptor(Object(holder), key);
  return own ? 'value' in own && own.value === undefined : !(key in Object(holder));
}

/**
 * @param {any} holder
 * @param {string} key
 * @param {string} use The member is `called`, only `tested`, `changed` as by `+=`, or else `used`.
 */
function read(holder, key, use = 'tested') {
  const type = typeof holder;
  const called = use === 'called';
  if (use === 'changed') {
    const { value = 0 } = Object.getOwnPropertyDescriptor(Object(holder), key) ?? {};
    state.absurd ||= isUnset(holder, key) || value === null || typeof value === 'boolean';
  }
  if (called) {
    state.isMatching = type === 'object' && (key === 'test' || key === 'exec') && isRegExp(holder);
    state.called = key;
  } else if (type === 'string' || type === 'number' || type === 'boolean') {
    if (use === 'used' && holder[key] === undefined) miscast(`${key} of ${type}`);
    state.doubtful ||= type !== 'string' && holder[key] === undefined;
  } else if (use === 'used' && (Array.isArray(holder) || originals.has(holder)) && !(key in holder))
    miscast(`${key} of ${kindOf(holder)}`);
  if (called && state.hints && type === 'string' && !(key in Array.prototype) && isWritable(holder))
    hint('format', holder, '');
  if (called && state.hints && type === 'string' && key === 'toLowerCase' && isWritable(holder))
    if (holder === holder.toLowerCase()) hint('case', holder, '');
  if (state.hints && isStillHeard(1) && isUnset(holder, key)) {
    hint('key', kindOf(holder), key, called);
    state.missing = key.toWellFormed();
  }
  return holder;
}

/** @type {(right: any, operator: string) => unknown} */
function right(right, operator) {
  const left = lefts.pop();
  if (operator === '+') {
    term(left);
    term(right);
  } else if (operator === 'instanceof') {
    if (state.hints && typeof right?.name === 'string') hint('class', kindOf(left), right.name);
  } else if (operator === 'in') {
    if (typeof left === 'string') read(right, left);
  } else {
    const orders = operator[0] === '<' || operator[0] === '>';
    if (orders && (typeof left !== 'string' || typeof right !== 'string'))
      [left, right].forEach(number);
    if (orders && state.isTimed && typeof left === 'number') ordered(left, Number(right));
    if (state.hints) [compared(left, right), compared(right, left)];
  }
  return right;
}

/**
 * @param {unknown} value One that a built-in function is about to read as a text.
 * @param {string} format What the text is to hold, if that is known.
 */
function text(value, format) {
  if (format === 'match' && !state.isMatching) return value;
  const isKnown = format !== 'number';
  if (value === undefined || value === null) state.doubtful = true;
  else if (typeof value !== 'string' && !isCoercible(value)) {
    if (format !== 'number') miscast(`${kindOf(value)} as ${format}`);
    hint('class', kindOf(value), 'String');
  } else if (format === 'number')
    state.doubtful ||=
      Number.isNaN(parseFloat(String(value))) && Number.isNaN(Number(`0x${value}`));
  if (isKnown && state.hints)
    hint('format', isWritable(value) ? value : null, format === 'match' ? '' : format);
  return value;
}

const probe = {
  text,
  number,
  term,
  read,
  right,
  /** @param {unknown} value */
  left: (value) => (lefts.push(value), value),
  /** @param {unknown} value */
  shown: (value) => ((state.doubtful ||= value === undefined), value),
  /** @type {(value: unknown, isBare: boolean) => void} */
  flag(value, isBare) {
    if (typeof value === 'number' || (isBare && typeof value === 'string'))
      miscast(`${typeof value} as flag`);
  },
  tick,
  /** @type {(table: any, key: unknown) => unknown} */
  index(table, key) {
    state.absurd ||= typeof key === 'function';
    const isFlag = typeof key === 'boolean' && !(String(key) in Object(table));
    if (isFlag || (typeof key === 'object' && key !== null)) miscast(`${typeof key} as key`);
    const isLookUp = table != null && typeof key === 'string' && Number.isNaN(Number(key));
    state.absurd ||= isLookUp && Object(table) !== table && !(key in Object(table));
    const isNoRecord = isLookUp && (Array.isArray(table) || isDate(table) || isRegExp(table));
    const isScalar = typeof table === 'number' || typeof table === 'boolean';
    if (
      isScalar ||
      (isNoRecord && !(key in table)) ||
      (typeof table === 'function' && originals.has(table))
    )
      miscast(`${kindOf(table)} as table`);
    if (!state.hints || typeof key !== 'string' || key in Object(table)) return table;
    if (isLookUp && isWritable(key)) hint('absent', null, key);
    for (const known of Object.keys(table ?? {}).slice(0, 12)) compared(key, known);
    return read(table, key);
  },
  /** @param {unknown} value One whose keys are about to be listed. */
  listed(value) {
    if (typeof value !== 'string' && typeof value !== 'number') return value;
    miscast(`${typeof value} as record`);
    hint('class', typeof value, 'Object');
    return value;
  },
  /** @param {string[]} keys */
  keys(...keys) {
    if (state.hints) for (const key of keys) hint('key', 'object', key, false);
  },
  /** @type {(value: unknown, ...cases: unknown[]) => unknown} */
  choose(value, ...cases) {
    if (state.hints) for (const one of cases) compared(value, one);
    return value;
  },
  /** @param {unknown} error */
  caught(error) {
    state.absurd ||= isEngineError(error);
  },
};

/** @type {(text: unknown, part: unknown) => void} */
function sought(text, part) {
  if (typeof part === 'string' && isWritable(part))
    hint('part', isWritable(text) ? text : '', part);
}

/** @type {(pattern: RegExp, text: unknown) => void} */
function matched(pattern, text) {
  const source = pattern.source.toWellFormed();
  if ((text ?? 'undefined') === 'undefined' && state.missing)
    hint('field-pattern', state.missing, source);
  else hint('pattern', isWritable(text) ? text : '', source);
}

/** @type {(known: Iterable<unknown>, item: unknown) => void} */
function lookedUp(known, item) {
  let count = 0;
  for (const one of known)
    if (count++ < 12) [compared(item, one), compared(one, item)];
    else break;
}

/** @type {(map: Map<unknown, unknown>, key: unknown) => void} */
function lookedUpIn(map, key) {
  if (typeof key === 'string' && isWritable(key) && !has.call(map, key)) hint('absent', null, key);
  lookedUp(map.keys(), key);
}

/** @type {[any, string[], (self: any, first: unknown) => void][]} The built-in functions that compare. */
const SEEKERS = [
  [
    String.prototype,
    ['startsWith', 'endsWith', 'includes', 'indexOf', 'lastIndexOf', 'split'],
    sought,
  ],
  [
    Array.prototype,
    ['includes', 'indexOf'],
    (list, item) => Array.isArray(list) && lookedUp(list, item),
  ],
  [Set.prototype, ['has'], lookedUp],
  [Map.prototype, ['has', 'get'], lookedUpIn],
  [RegExp.prototype, ['exec'], matched],
];

/** @type {Record<string, boolean>} The methods that call `exec`. */
const MATCHERS = { test: true, match: true };

/** @returns {unknown[][]} */
const noHints = () => [];

/**
 * Begins a run.
 * @param {boolean} withHints
 * @param {boolean} [isFramed] Whether a framework runs too, whose own searches are no hints.
 * @returns {() => unknown[][]} Ends it, and gives some of the hints.
 */
function listen(withHints, isFramed) {
  state.doubtful = state.absurd = state.isTimed = false;
  if (state.miscasts.length > 0) state.miscasts = [];
  lefts.length = 0;
  if (!withHints) return noHints;
  const hints = new Map();
  Object.assign(state, { missing: null, offered: 0, hints });
  const undo = SEEKERS.flatMap(([owner, names, note]) =>
    names.map((name) => {
      const original = owner[name];
      owner[name] = new Proxy(original, {
        apply(target, self, given) {
          const isOwn = state.called === name || (name === 'exec' && MATCHERS[state.called ?? '']);
          if (state.hints && (!isFramed || isOwn)) note(self, given[0]);
          return Reflect.apply(target, self, given);
        },
      });
      return () => (owner[name] = original);
    }),
  );
  return () => {
    undo.forEach((restore) => restore());
    const all = [...hints.values()];
    state.hints = null;
    // Counting loops make numbers by the hundred, so they come last.
    const isCount = (/** @type {unknown[]} */ one) => typeof one[2] === 'number';
    // Of too many others, some are taken from every part of the run.
    const needs = all.filter(([kind]) => /^(need|refused|moment)$/.test(String(kind)));
    const others = all.filter((one) => !isCount(one) && !needs.includes(one));
    const every = Math.ceil(others.length / MOST_HINTS);
    const spread = others.filter((_, place) => place % every === others.length % every);
    return [...needs, ...spread, ...all.filter(isCount)].slice(0, MOST_HINTS);
  };
}

/**
 * For work of our own, of which no sign counts.
 * @template T
 * @param {() => T} work
 */
function aside(work) {
  const before = { ...state };
  state.hints = null;
  const result = work();
  Object.assign(state, before);
  return result;
}

module.exports = { probe, state, localPaths, isOfMachine, kindOf, hint, listen, aside };
