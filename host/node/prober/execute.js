// Runs one program as its test would, and says what happened.
'use strict';

const fs = require('node:fs');
const { fuel, refill, isSpent } = require('../fuel.js');
const { originals, standIn, watchCallbacks } = require('./callbacks.js');
const { Describer, shapeOf, signatureOf, attempt } = require('./describe.js');
const { isEngineError } = require('./errors.js');
const goals = require('./goals.js');
const { overhear, MOST_LINES } = require('./output.js');
const signs = require('./signs.js');
const { world, makeFolder, pass, begin, end } = require('./world.js');

const MOST_ITEMS = 20;

/**
 * What a program's text gives once all but its last call has run.
 * @typedef {object} Ready
 * @property {unknown[]} steps The results so far.
 * @property {unknown[]} given The last call's receiver, then its arguments.
 * @property {(...given: any[]) => unknown} call
 * @property {boolean} listens Whether a call before the last was handed one of our callbacks.
 * @property {boolean} ends Whether the test waits for one of them.
 * @property {[number, string][]} files Which of `given` name files, and their paths.
 */

/**
 * @typedef {object} Known
 * @property {(text: string) => (tools: object) => Ready} compile
 * @property {Map<unknown, number>} targets
 * @property {Map<unknown, string>} classes
 */

/**
 * How a test gets at what a call gave, and the getting.
 * @param {any} value
 * @returns {[string, () => unknown] | null}
 */
function opening(value) {
  if (Object(value) !== value) return null;
  if (typeof value.then === 'function') return ['awaited', () => value];
  if (typeof value[Symbol.asyncIterator] === 'function') {
    const gather = async () => {
      const items = [];
      for await (const item of value)
        if (items.push(item) > MOST_ITEMS) throw new RangeError('endless');
      return items;
    };
    return ['streamed', gather];
  }
  if (typeof value.next !== 'function' || typeof value[Symbol.iterator] !== 'function') return null;
  const spread = () => {
    const items = [];
    for (const item of value) if (items.push(item) > MOST_ITEMS) world.barred ??= 'it is endless';
    return items;
  };
  return ['spread', spread];
}

/** @param {unknown} value Enough of it to tell whether it suits a parameter. */
function sortOf(value) {
  if (typeof value === 'function') return signatureOf(value);
  if (Array.isArray(value)) return Array.isArray(value[0]) ? 'arrays' : 'array';
  const kind = signs.kindOf(value);
  const parent = kind === 'object' && attempt(() => Object.getPrototypeOf(value));
  return parent && parent !== Object.prototype ? 'instance' : kind;
}

/**
 * How often our callbacks are called if the last call is left out.
 * @param {(tools: object) => Ready} program
 */
async function callsWithoutLast(program) {
  const [{ spoiled }, calls] = [world, /** @type {unknown[]} */ ([])];
  const made = (/** @type {unknown} */ value) => value;
  begin();
  refill();
  const done = () => void calls.push('done');
  attempt(() => program({ calls, done, makeFolder, made, ...watchCallbacks().tools }));
  await pass(() => false);
  end();
  world.spoiled ||= spoiled;
  return calls.length;
}

/**
 * @param {string} text
 * @param {Known} known
 * @param {boolean} closely Whether the host wants all that was seen, and not only a summary.
 */
async function execute(text, { compile, targets, classes }, closely) {
  /** @type {unknown[][]} */
  const calls = [];
  /** @type {unknown[][]} */
  const dones = [];
  const done = (/** @type {unknown[]} */ ...given) => void dones.push(given);
  const look = (/** @type {unknown} */ value) => new Describer(classes).describe(value);
  /** @type {{how: string, threw: boolean, value: unknown, over: boolean}} */
  const got = { how: 'returned', threw: false, value: undefined, over: false };
  /** @type {(threw: boolean) => (value: unknown) => void} */
  const settle = (threw) => (value) => void Object.assign(got, { threw, value, over: true });
  const program = compile(text);
  /** @type {Ready | undefined} */
  let ready;
  let [hits, before, result] = [
    /** @type {number[]} */ ([]),
    /** @type {string[]} */ ([]),
    /** @type {unknown} */ (undefined),
  ];
  const contents = () =>
    (ready?.files ?? []).map(([, file]) => attempt(() => fs.readFileSync(file, 'utf8')) ?? null);
  const snapshot = () =>
    (ready?.given ?? []).map((one) => (Object(one) === one ? JSON.stringify(look(one)) : ''));
  /**
   * An earlier call is not asserted, so it earns no goals, unless it makes a function that is
   * then called, or is there only for its effect on the last.
   * @param {unknown} value
   * @param {boolean} isSetUp
   */
  function made(value, isSetUp) {
    const reached = goals.take();
    if (isSetUp) hits.push(...reached);
    if (isSetUp || typeof value !== 'function' || targets.has(value)) return value;
    return standIn(value, () => hits.push(...reached.splice(0)));
  }
  const callbacks = watchCallbacks();
  /** @type {(string | null)[]} */
  let written = [];
  let printedEarly = false;

  goals.take();
  begin();
  const [stopListening, output] = [signs.listen(closely), overhear()];
  try {
    ready = program({ calls, done, makeFolder, made, ...callbacks.tools });
    [before, written, printedEarly] = [snapshot(), contents(), output.lines() !== null];
    goals.take();
    world.looked &&= ready.steps.length > 0;
    result = ready.call(...ready.given);
    const [how, open] = ready.ends ? ['called'] : (opening(result) ?? ['returned']);
    got.how = how;
    if (how === 'awaited' || how === 'streamed')
      Promise.resolve(open?.()).then(settle(false), settle(true));
    else if (how !== 'called') settle(false)(open ? open() : result);
  } catch (error) {
    settle(true)(error);
  }
  const isOver = () => got.over || dones.length > 0;
  if (!isOver()) await pass(isOver);
  if (got.how === 'called') got.value = dones[0];
  const [hints, quotes] = [stopListening(), callbacks.quotes()];
  const hasIdleFiles = world.folder !== null && !world.looked;
  const [endless, ticks, { doubtful, absurd, spelled, miscast }] = [
    isSpent(),
    fuel.used,
    signs.state,
  ];
  hits = [...new Set([...hits, ...goals.take()])];

  // Our own look at a value may run the package's code too.
  refill();
  const describer = new Describer(classes);
  const value = describer.describe(got.value);
  let [seenCalls, afterwards] = [describer.describe(calls), snapshot()];
  const lines = printedEarly ? null : output.lines();
  const printed = lines && lines[1].length <= MOST_LINES ? [lines[0], look(lines[1])] : null;
  const files = contents().flatMap((after, place) =>
    after === written[place]
      ? []
      : [[ready?.files[place][0], after === null ? null : describer.describe(after)]],
  );
  const same = Object(got.value) === got.value ? (ready?.given.indexOf(got.value) ?? -1) : -1;
  const results = [...(ready?.steps ?? []), result].map(
    (one) => originals.get(/** @type {Function} */ (one)) ?? one,
  );
  const shapes = closely
    ? results.map((one) => attempt(() => shapeOf(one, targets, classes)) ?? null)
    : [];
  const ended = isOver();
  signs.state.absurd = false;
  const heardAtOnce = calls.length;
  goals.take();
  const quiet = await pass(() => false);
  const mayWait = got.how === 'returned' && !got.threw && quiet && !world.drifts;
  const busy = got.how === 'returned' && world.folder !== null && world.drifts;
  const waits = mayWait && calls.length > heardAtOnce ? world.now : null;
  // What follows a call that shows nothing may be a step towards a callback.
  if (waits !== null || (mayWait && result === undefined))
    hits = [...new Set([...hits, ...goals.take()])];
  if (waits !== null) [seenCalls, afterwards] = [describer.describe(calls), snapshot()];
  const changes = afterwards.flatMap((after, place) =>
    after === before[place]
      ? []
      : [[place, JSON.parse(before[place] ?? '"unknown"'), JSON.parse(after)]],
  );
  // A queue of the package's may wait for ever for the timer or the task that was cut off.
  world.spoiled ||= !quiet || (endless && (world.strayed || world.rejected));
  output.stop();
  const patches = end().map(([name, value]) => [name, describer.describe(value)]);

  const fault = endless
    ? 'endless'
    : world.barred === 'it calls exit()'
      ? 'exit'
      : world.barred ||
          world.strayed ||
          world.rejected ||
          !quiet ||
          !ready ||
          !ended ||
          dones.length > (got.threw ? 0 : 1)
        ? 'unfit'
        : got.threw && isEngineError(got.value)
          ? 'engine'
          : null;
  // A callback that is handed a function, or whose caller has a result of its own, is not the end.
  const isMidway =
    got.how === 'called' &&
    (dones[0]?.some((one) => typeof one === 'function') ||
      (result !== undefined && Object(result) !== result) ||
      Array.isArray(result));
  // The surest way on from there is a callback that calls what it is handed.
  if (closely && typeof dones[0]?.at(-1) === 'function')
    hints.splice(0, Infinity, ['next', null, dones[0].length]);
  const [isNoisy, heard] = [world.printed || output.lines() !== null, calls.length + dones.length];
  const nonsense =
    absurd ||
    signs.state.absurd ||
    isMidway ||
    // A text may hold a function's source in any disguise.
    (quotes && JSON.stringify(value).includes('"text"')) ||
    describer.junk ||
    (doubtful && describer.hasNaN) ||
    /\[object Object|\["undefined",/.test(JSON.stringify(changes)) ||
    (!fault && heard > 0 && Boolean(ready?.listens) && (await callsWithoutLast(program)) === heard);
  const seen = {
    how: got.how,
    threw: got.threw,
    value,
    same: same < 0 ? null : same,
    calls: seenCalls,
    changes,
    files,
    patches,
    waits,
    printed,
    foreign: got.how === 'awaited' && !(result instanceof Promise),
  };
  const message = fault === 'engine' ? String(got.value).slice(0, 200).toWellFormed() : null;
  return {
    told: {
      hits,
      message,
      nonsense,
      doubtful,
      spelled,
      miscast: miscast || hasIdleFiles || callbacks.miscast(),
      curt: callbacks.curt(),
      idle: callbacks.idle(),
      printed: isNoisy,
      busy,
      copies: same < 0 && Object(got.value) === got.value && before.includes(JSON.stringify(value)),
      hasNaN: describer.hasNaN,
      hints,
      shapes,
      kinds: results.slice(0, -1).map(sortOf),
      twins: results.slice(0, -1).flatMap((one, step) => {
        const first = Object(one) === one ? results.slice(0, step).lastIndexOf(one) : -1;
        return first < 0 ? [] : [[first, step]];
      }),
    },
    fault,
    seen,
    ticks,
    /** Whether its test would fail, whatever it asserted. */
    fails: endless || fault === 'exit' || world.strayed || !ready || !ended,
    /** The last call's receiver and arguments as it left them, as JSON. */
    after: afterwards,
  };
}

module.exports = { execute };
