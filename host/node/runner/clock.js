// Notes the use of the clock, the time zone and the locale, and disturbs the clock on request.
'use strict';

const { wrap } = require('./wrap.js');

const UNITS = ['FullYear', 'Month', 'Date', 'Hours', 'Minutes'];
const IN_LOCALE = ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString'];
const IN_ZONE = [
  ...UNITS.flatMap((unit) => [`get${unit}`, `set${unit}`]),
  ...['getDay', 'getYear', 'getTimezoneOffset', 'toString', 'toDateString', 'toTimeString'],
];
const FORMATTERS = ['Collator', 'DateTimeFormat', 'ListFormat', 'NumberFormat', 'PluralRules'];

/** A date with no time, or a time with its zone, means the same everywhere. */
const ABSOLUTE = /^\d{4}-\d\d-\d\d$|(Z|GMT|UTC|:\d\d(\.\d+)? ?[+-]\d\d:?\d\d)$/;

/**
 * @typedef {object} Plan
 * @property {string | null} date When the run is taken to start.
 * @property {number} step Milliseconds that each reading takes.
 * @property {number} hold Milliseconds for which a reading stays the same.
 */

/**
 * @param {Plan} plan
 * @param {(source: string) => void} touch
 * @param {() => number | null} [fixed] Gives the time while that is the test's to say.
 * @returns {(milliseconds: number) => void} Moves the clock on.
 */
function watchClock({ date, step, hold }, touch, fixed) {
  const realNow = Date.now;
  const shift = date ? Date.parse(date) - realNow() : 0;
  let ahead = 0;
  let held = -Infinity;

  function lead() {
    touch('clock');
    return (ahead += step);
  }

  function read() {
    const real = realNow();
    if (real - held >= hold) held = real;
    return held + lead() + shift;
  }

  const now = () => fixed?.() || read();

  /** @param {unknown[]} given */
  function noteZone(given) {
    const local = given.length > 1 || (typeof given[0] === 'string' && !ABSOLUTE.test(given[0]));
    if (local) touch('zone');
  }

  wrap(Date, 'now', now);
  wrap(Date, 'parse', (original, given) => (noteZone(given), original(...given)));
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: (RealDate) => new RealDate(now()).toString(),
    construct(RealDate, given, target) {
      noteZone(given);
      return Reflect.construct(RealDate, given.length > 0 ? given : [now()], target);
    },
  });
  for (const name of [...IN_ZONE, ...IN_LOCALE]) {
    wrap(Date.prototype, name, (original, given) => (touch('zone'), original(...given)));
  }

  wrap(process.hrtime, 'bigint', (original) => original() + BigInt(Math.round(lead() * 1e6)));
  wrap(process, 'hrtime', (_, [since = [0, 0]]) => {
    const time = process.hrtime.bigint() - BigInt(since[0]) * 10n ** 9n - BigInt(since[1]);
    return [Number(time / 10n ** 9n), Number(time % 10n ** 9n)];
  });
  wrap(process, 'uptime', (original) => original() + lead() / 1000);
  watchPerformance(lead);
  // A test's fake `Date` does not reach these two.
  watchFormatting(read);
  watchTemporal(read, touch);
  watchLocale(touch);
  return (milliseconds) => void (ahead += milliseconds);
}

/**
 * The global loads on first use, which is slow, so it is left alone until then.
 * @param {() => number} lead
 */
function watchPerformance(lead) {
  const global = Object.getOwnPropertyDescriptor(globalThis, 'performance') ?? {};
  Object.defineProperty(globalThis, 'performance', {
    configurable: true,
    set: global.set,
    get() {
      Object.defineProperty(globalThis, 'performance', global);
      wrap(Object.getPrototypeOf(performance), 'now', (original) => original() + lead());
      return performance;
    },
  });
}

/**
 * A formatter that is given no date formats the present.
 * @param {() => number} read
 */
function watchFormatting(read) {
  if (!globalThis.Intl) return;
  const { prototype } = Intl.DateTimeFormat;
  /** @param {unknown} date */
  const orNow = (date) => (date === undefined ? read() : date);
  const { get } = Object.getOwnPropertyDescriptor(prototype, 'format') ?? {};
  Object.defineProperty(prototype, 'format', {
    get() {
      const format = get?.call(this);
      return (/** @type {unknown} */ date) => format(orNow(date));
    },
  });
  wrap(prototype, 'formatToParts', (original, [date]) => original(orNow(date)));
}

/**
 * @param {() => number} read
 * @param {(source: string) => void} touch
 */
function watchTemporal(read, touch) {
  const Temporal = Reflect.get(globalThis, 'Temporal');
  if (!Temporal) return;
  const { Now } = Temporal;
  wrap(Now, 'timeZoneId', (original) => (touch('zone'), original()));
  wrap(Now, 'instant', () => Temporal.Instant.fromEpochMilliseconds(Math.floor(read())));
  const zoned = (zone = Now.timeZoneId()) => Now.instant().toZonedDateTimeISO(zone);
  wrap(Now, 'zonedDateTimeISO', (_, [zone]) => zoned(zone));
  for (const part of ['DateTime', 'Date', 'Time']) {
    wrap(Now, `plain${part}ISO`, (_, [zone]) => zoned(zone)[`toPlain${part}`]());
  }
  for (const name of Object.getOwnPropertyNames(Temporal).filter((one) => one !== 'Now')) {
    wrap(Temporal[name].prototype, 'toLocaleString', (original, given) => {
      if (given[0] === undefined) touch('locale');
      if (name === 'Instant') touch('zone');
      return original(...given);
    });
  }
}

/** @param {(source: string) => void} touch */
function watchLocale(touch) {
  /** @type {[object, string[], number][]} With the place of the argument that names a locale. */
  const methods = [
    [Date.prototype, IN_LOCALE, 0],
    [Number.prototype, ['toLocaleString'], 0],
    [String.prototype, ['toLocaleLowerCase', 'toLocaleUpperCase'], 0],
    [String.prototype, ['localeCompare'], 1],
  ];
  for (const [owner, names, place] of methods) {
    for (const name of names) {
      wrap(owner, name, (original, given) => {
        if (given[place] === undefined) touch('locale');
        return original(...given);
      });
    }
  }
  for (const name of globalThis.Intl ? FORMATTERS : []) {
    /** @param {unknown[]} given */
    const note = (given) => {
      if (given[0] === undefined) touch('locale');
      if (name === 'DateTimeFormat') touch('zone');
      return given;
    };
    const watched = new Proxy(Reflect.get(Intl, name), {
      apply: (target, self, given) => Reflect.apply(target, self, note(given)),
      construct: (target, given, derived) => Reflect.construct(target, note(given), derived),
    });
    Reflect.set(Intl, name, watched);
  }
}

module.exports = { watchClock };
