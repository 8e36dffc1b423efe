// Runs one program as its test would, and says what happened.
'use strict';

const { fuel, refill, isSpent } = require('../fuel.js');
const { Builder } = require('./build.js');
const { Describer, attempt } = require('./describe.js');
const { isEngineError, isOfReact, isOfRights } = require('./errors.js');
const { folder, furnish, contents, changesSince } = require('./folder.js');
const goals = require('./goals.js');
const { Rendered } = require('./outside/react.js');
const { Report, sceneHints } = require('./outside/report.js');
const { shapeOfServer } = require('./outside/requests.js');
const { forgetCalls } = require('./outside/seams.js');
const { overhear, MOST_LINES } = require('./output.js');
const { shapeOf, sortOf } = require('./shapes.js');
const signs = require('./signs.js');
const { world, pass, catchUp, nextTimer, begin, end } = require('./world.js');

const MOST_ITEMS = 20;

/** @typedef {import('./build.js').Known} Known */
/** @typedef {import('./build.js').Program} Program */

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

/** @param {any} value */
const isBarePromise = (value) =>
  Object.getPrototypeOf(value) === Promise.prototype && Object.keys(value).length === 0;

/** @type {(program: Program, known: Known) => Promise<number>} How often our callbacks are called without the last call. */
async function callsWithoutLast([, files, , ...steps], known) {
  const [{ spoiled }, builder] = [world, new Builder(known)];
  begin();
  refill();
  if (files) furnish(files);
  const prepare = () => attempt(() => builder.prepare(steps));
  await builder.wait(steps).then(prepare, () => {});
  await pass(() => false);
  builder.stage.strike();
  end();
  world.spoiled ||= spoiled;
  return builder.calls.length + builder.dones.length;
}

/** @type {(value: unknown, known: Known) => object | null} */
const shapeOfAny = (value, { targets, classes }) =>
  value instanceof Rendered
    ? value.shape()
    : (shapeOfServer(value) ?? shapeOf(value, targets, classes));

/**
 * @param {Program} program
 * @param {Known} known
 * @param {boolean} closely Whether hints and the shapes of results are wanted. If not, the event
 *   loop turns only for work that is seen to be left.
 */
async function execute(program, known, closely) {
  const [[, files, isStaged, ...steps], { classes }] = [program, known];
  if (closely) await catchUp();
  const builder = new Builder(known);
  const { calls, dones, callbacks, stage } = builder;
  const report = new Report(stage, classes);
  const [isAct, isFramed] = [
    typeof steps.at(-1)?.[0] !== 'string',
    steps.some(([code]) => /^(hook|render|request)$/.test(code[0])),
  ];
  /** @type {{shown: unknown[], asked: unknown[]} | null} Before the last step. */
  let earlier = null;
  const view = (/** @type {unknown} */ value) => new Describer(classes).describe(value);
  /** @type {{how: string, threw: boolean, value: unknown, over: boolean}} */
  const got = { how: 'returned', threw: false, value: undefined, over: false };
  /** @type {(threw: boolean) => (value: unknown) => void} */
  const settle = (threw) => (value) => void Object.assign(got, { threw, value, over: true });
  /** @type {unknown[]} The last call's receiver, then its arguments. */
  let given = [];
  const snapshot = () =>
    given.map((one) => (Object(one) === one && !isAct ? JSON.stringify(view(one)) : ''));
  /** @type {[string[], Map<string, string | null>, unknown]} */
  let [before, stored, result] = [[], new Map(files), undefined];
  let [isReady, printedEarly] = [false, false];
  /** @type {(string | null)[]} Of the earlier steps' results. */
  let literals = [];

  goals.drop();
  begin();
  forgetCalls();
  if (files) furnish(files);
  const [stopListening, output] = [signs.listen(closely, isFramed), overhear()];
  try {
    if (steps.some((step) => step[1])) await builder.wait(steps);
    given = builder.prepare(steps);
    if (closely) literals = signs.aside(() => builder.results.map(goals.literal));
    [isReady, printedEarly] = [true, output.lines() !== null];
    before = goals.aside(() => signs.aside(snapshot));
    if (isAct || world.isFrozen)
      earlier = signs.aside(() => ({ shown: report.shown(), asked: report.asked() }));
    if (folder.isChanged) stored = contents();
    world.looked &&= steps.length > 1;
    result = builder.call(steps[steps.length - 1], given);
    const [how, open] = builder.ends ? ['called'] : (opening(result) ?? ['returned']);
    got.how = how;
    if (how === 'awaited' && !isAct) world.unwound = 0;
    if (how === 'awaited' || how === 'streamed')
      Promise.resolve(open?.()).then(settle(false), settle(true));
    else if (how !== 'called') settle(false)(open ? open() : result);
  } catch (error) {
    settle(true)(error);
  }
  const isOver = () => got.over || dones.length > 0;
  if (!isOver()) await pass(isOver, !closely);
  if (got.how === 'called') got.value = dones[0];
  if (isAct)
    [result, got.how, got.value] = [got.value, 'returned', got.threw ? got.value : undefined];
  const [hints, ticks, endless] = [stopListening(), fuel.used, isSpent()];
  if (closely) hints.unshift(...sceneHints(isOver(), got.threw && got.value));
  const { doubtful, absurd, miscasts } = signs.state;
  const hasIdleFiles = folder.path !== null && !world.looked && !got.threw;
  const hits = goals.take();

  // Our own look at a value may run the package's code too.
  refill();
  const describer = new Describer(classes);
  const describe = (/** @type {unknown} */ one) => describer.describe(one);
  const value = describe(got.value);
  let [seenCalls, afterwards] = [describe(calls), snapshot()];
  const complains = stage.rendered !== null && output.lines()?.[0] === 'error';
  const outside = isStaged
    ? { asked: report.asked(), shown: report.shown(), earlier, settling: stage.settling, complains }
    : undefined;
  const isWarned = complains && !stage.hasBoundary && !got.threw;
  // What React says of a mistake is no behaviour of the package's.
  stage.isAbsurd ||= stage.rendered !== null && got.threw && isOfReact(got.value);
  const hasIdleScene = stage.hasIdleScene();
  const lines = printedEarly || isFramed ? null : output.lines();
  const printed = lines && lines[1].length <= MOST_LINES ? [lines[0], view(lines[1])] : null;
  const written = (folder.isChanged ? changesSince(stored) : []).map(([name, now]) => [
    name,
    now === undefined ? null : now === null ? { type: 'folder' } : describe(now),
  ]);
  const promised = got.how === 'awaited' && isBarePromise(result);
  const made = [...builder.results, promised && !got.threw ? got.value : result];
  const shapes = closely ? made.map((one) => attempt(() => shapeOfAny(one, known))) : undefined;
  world.unwound = null;
  world.strayed ||= attempt(() => (stage.strike(), true)) === undefined;
  const [ended, heardAtOnce, usedAtOnce] = [isOver(), calls.length, fuel.used];
  signs.state.absurd = false;
  goals.drop();
  await null;
  const isDone = !closely && !isStaged && !world.defers && fuel.used === usedAtOnce;
  const quiet = isDone || (await pass(() => false));
  world.isBehind = isDone;
  const mayWait = got.how === 'returned' && !got.threw && !isAct && quiet && !world.drifts;
  const waits = mayWait && calls.length > heardAtOnce ? world.now : null;
  // What follows a call that shows nothing may be a step towards a callback.
  if (waits !== null || (mayWait && result === undefined)) hits.push(...goals.take());
  if (waits !== null) [seenCalls, afterwards] = [describe(calls), snapshot()];
  const same = Object(got.value) === got.value ? given.indexOf(got.value) : -1;
  const copy =
    same < 0 && given.length === 2 && steps.length === 1
      ? before.indexOf(JSON.stringify(value), 1)
      : -1;
  // Beside a result, what is done to a record is the package's own affair, unless the result only
  // says whether that was done to the first argument.
  const isIncidental = (/** @type {number} */ place) =>
    !known.isThorough &&
    place > Number(typeof got.value === 'boolean') &&
    same < 0 &&
    got.value !== undefined &&
    afterwards[place].startsWith('{"record');
  const changes = afterwards.flatMap((after, place) =>
    after === before[place] || isIncidental(place)
      ? []
      : [[place, JSON.parse(before[place] ?? '"unknown"'), JSON.parse(after)]],
  );
  // A queue of the package's may wait for ever for the timer or the task that was cut off.
  const isCutOff = !quiet || (world.isFrozen && Boolean(nextTimer()));
  world.spoiled ||= isCutOff || (endless && (world.strayed || world.rejected));
  const busy = got.how === 'returned' && folder.path !== null && world.drifts;
  output.stop();
  const patches = end().map(([name, value]) => [name, describer.describe(value)]);

  const isLoose = world.strayed || (closely && world.rejected) || !quiet || !ended;
  const faults = {
    endless,
    exit: world.barred === 'it calls exit()',
    outside: world.barred || isOfRights(got.how === 'called' ? dones[0]?.[0] : got.value),
    loose: isLoose || !isReady || dones.length > (got.threw ? 0 : 1),
    engine: got.threw && isEngineError(got.value),
  };
  const fault = namesIn(faults)[0];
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
  const hasNaN = describer.hasNaN;
  const isJunk =
    describer.junk ||
    report.isJunk ||
    stage.isAbsurd ||
    // A text may hold a function's source in any disguise.
    (callbacks.quotes() && JSON.stringify(value).includes('"text"')) ||
    (changes.length > 0 && /\[object Object|\["undefined",/.test(JSON.stringify(changes)));
  const garbage = absurd || signs.state.absurd || isMidway || isJunk || (doubtful && hasNaN);
  const asksAgain = closely && !fault && heard > 0 && builder.listens;
  return {
    hits,
    fault,
    signs: namesIn({
      threw: got.threw,
      garbage,
      doubtful,
      miscast: hasIdleFiles || isWarned || callbacks.miscast(),
      uncalled: callbacks.idle(),
      unheard: hasIdleScene || (asksAgain && (await callsWithoutLast(program, known)) === heard),
      promised,
      printed: isNoisy && !isFramed,
      busy,
      nan: hasNaN,
    }),
    miscasts,
    kinds: builder.results.map(sortOf),
    message: fault === 'engine' && closely ? String(got.value).slice(0, 200).toWellFormed() : null,
    seen: {
      how: got.how,
      threw: got.threw,
      value,
      same: same < 0 ? null : same,
      copy: copy < 0 ? null : copy,
      calls: seenCalls,
      changes,
      files: written,
      patches,
      waits,
      printed,
      foreign: got.how === 'awaited' && !(result instanceof Promise),
      outside,
    },
    hints,
    shapes,
    literals,
    ticks,
    /** Whether its test would fail, whatever it asserted. */
    fails: endless || faults.exit || world.strayed || !isReady || !ended,
    /** The last call's receiver and arguments as it left them, as JSON. */
    after: afterwards,
  };
}

/** @param {Record<string, unknown>} flags */
const namesIn = (flags) => Object.keys(flags).filter((name) => flags[name]);

module.exports = { execute };
