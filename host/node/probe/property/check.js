// Runs one program, and says for each of some laws whether it keeps to that.
'use strict';

const { types } = require('node:util');
const { fuel, refill, isSpent } = require('../../fuel.js');
const { Builder } = require('../build.js');
const { attempt } = require('../describe.js');
const { isDeliberate, isEngineError } = require('../errors.js');
const goals = require('../goals.js');
const signs = require('../signs.js');
const { world, begin, pass, isPolluted } = require('../world.js');
const { difference, isOpaque, sharedPart, show } = require('./difference.js');
const { undoPollution } = require('./pollution.js');
const { senseOf } = require('./sense.js');

const { uptime, cpuUsage } = process;

/**
 * A name, or a claim. The function for each side of that gets the result, a function that makes
 * the inputs anew, and the inputs that were used. Null is one that does not apply.
 * @typedef {'ends' | 'answers' | 'sense' | 'prototypes' | null | [relation: string, left: string, right: string, needsResult: boolean, given: string | null]} Law
 */

/** @typedef {import('../build.js').Step} Step */

/**
 * @typedef {object} Manner
 * @property {boolean} isTree Whether the earlier steps can run again to make the inputs anew.
 * @property {boolean} isPatient
 * @property {boolean} isHostile Whether it has a key that leads to a prototype.
 * @property {number} first 0 if the last call has a receiver, and else 1.
 * @property {[key: string, target: number] | null} method
 */

/** @typedef {[look: 'check', program: import('../build.js').Program, how: Manner, laws: Law[]]} Request */

/** @typedef {{threw: boolean, value: any}} Ending */

/** @typedef {boolean | {loss: string, got: string, wanted?: string, path?: string, goal?: number, waits?: boolean}} Verdict */

/** @type {(work: () => unknown) => Ending} */
function ending(work) {
  try {
    return { threw: false, value: work() };
  } catch (value) {
    return { threw: true, value };
  }
}

/** @type {(ended: Ending) => Promise<Ending | null>} Null for a promise that never settles. */
async function settled({ value: promise }) {
  /** @type {Ending | null} */
  let ended = null;
  const settle = (/** @type {boolean} */ threw) => (/** @type {unknown} */ value) =>
    void (ended = { threw, value });
  promise.then(settle(false), settle(true));
  await pass(() => ended !== null, true);
  return ended;
}

/**
 * Gives a function that tells the microseconds since.
 * @param {boolean} isOwn Whether to leave out the time that other processes had the core.
 */
function stopwatch(isOwn) {
  const [began, used] = [uptime(), isOwn && cpuUsage()];
  return () => {
    const { user, system } = used ? cpuUsage(used) : { user: Infinity, system: 0 };
    return Math.min(Math.round(1e6 * (uptime() - began)), user + system);
  };
}

/** @param {Ending} ended */
const isPending = ({ threw, value }) => !threw && types.isPromise(value);

/** @type {(error: any, goal: number) => Exclude<Verdict, boolean>} */
function failure(error, goal) {
  const text = attempt(() => String(error)) ?? 'an error';
  const got = `throws ${text
    .replace(/__probe\.\w+\(\.\.\.\)/g, '(…)')
    .slice(0, 200)
    .toWellFormed()}`;
  if (!types.isNativeError(error) || isDeliberate(error)) return { loss: 'refusal', got };
  // A built-in function that refuses a locale or a count of digits does its job.
  const isCrash =
    isEngineError(error) &&
    !('code' in error) &&
    (error.name !== 'RangeError' || /call stack/.test(text));
  return { loss: isCrash ? 'crash' : 'leak', got, goal: goal < 0 ? undefined : goal };
}

/** @param {unknown} value Whether it is how a function says that it has no answer. */
const isBlank = (value) =>
  value === undefined ||
  value === null ||
  Number.isNaN(value) ||
  (types.isDate(value) && Number.isNaN(value.getTime()));

/** @type {(relation: string, result: any, left: Ending, right: Ending) => Verdict} */
function relate(relation, result, left, right) {
  const [ours, theirs] = [left.value, right.value];
  if (right.threw || (relation === 'follows' && !theirs)) return false;
  if (left.threw) {
    const found = failure(ours, goals.last());
    return found.loss === 'leak' ? { loss: 'refusal', got: found.got } : found;
  }
  const unless = (/** @type {boolean} */ holds) =>
    holds || { loss: 'value', got: show(ours), wanted: show(theirs) };
  if (relation === 'follows') return unless(!isBlank(ours));
  if (relation === 'apart') return sharedPart(ours, theirs);
  if (relation === 'atmost' && Number.isNaN(theirs)) return unless(false);
  if (relation === 'atmost')
    return [ours, theirs].every(Number.isFinite) && unless(ours <= theirs + 1e-9);
  if (relation === 'opposes' || relation === 'chains') {
    if (![result, ours, theirs].every(Number.isFinite)) return false;
    if (relation === 'opposes') return unless(Math.sign(ours) + Math.sign(theirs) === 0);
    return result <= 0 && ours <= 0 && unless(theirs <= 0);
  }
  if (relation === 'stays' && Object(ours) !== ours) return true;
  if (relation === 'stays' && result === ours) return false;
  // An object may keep in its fields what it has worked out, and still be the same.
  const depth = relation === 'stays' ? 1 : 0;
  if (isOpaque(theirs, depth)) return false;
  const found = difference(ours, theirs, '', depth);
  return !found || { ...found, got: show(found.got), wanted: show(found.wanted) };
}

/**
 * @param {Exclude<Law, string | null>} claim
 * @param {(code: string) => Ending} side Works out one of its expressions.
 * @param {unknown} result
 * @returns {Promise<Verdict>}
 */
async function weigh([relation, ours, theirs, needsResult, given], side, result) {
  if (needsResult && isBlank(result)) return false;
  const all = [];
  let waits = false;
  for (const code of [...(given ? [given] : []), theirs, ours]) {
    const ended = side(code);
    waits ||= isPending(ended) && !code.startsWith('async');
    const done = isPending(ended) ? await settled(ended) : ended;
    if (!done || isSpent() || (code === given && (done.threw || isBlank(done.value)))) return false;
    all.unshift(done);
  }
  const [left, right] = all;
  const verdict = attempt(() => relate(relation, result, left, right)) ?? false;
  return typeof verdict === 'object'
    ? { ...verdict, waits: waits || /^async/.test(ours) }
    : verdict;
}

/** @type {(builder: Builder, steps: Step[]) => Promise<unknown[] | undefined>} */
async function prepared(builder, steps) {
  try {
    if (steps.some((step) => step[1])) await builder.wait(steps);
    return builder.prepare(steps);
  } catch {
    return undefined;
  }
}

/**
 * @param {Request} request
 * @param {import('../build.js').Known} known
 * @param {() => boolean} varies Whether the run has drawn on chance or the clock.
 */
async function check([, program, manner, laws], known, varies) {
  const { isTree, isPatient, isHostile, first, method } = manner;
  const steps = /** @type {Step[]} */ (program.slice(3));
  const [builder, last] = [new Builder(known), steps[steps.length - 1]];
  goals.drop();
  begin();
  signs.listen(false);
  let given = await prepared(builder, steps);
  const meant = method && known.values.get(method[1]);
  // The receiver may be of another class, which has a method of that name too.
  const isAstray =
    typeof meant === 'function' && attempt(() => Object(given?.[0])[method?.[0] ?? '']) !== meant;
  if (isAstray || isPolluted()) given = undefined;
  goals.last();
  const elapsed = stopwatch(isPatient);
  /** @type {Ending | null} */
  let ended = given ? ending(() => builder.call(last, given)) : null;
  const [micros, waits] = [elapsed(), ended !== null && isPending(ended)];
  if (ended && waits) ended = await settled(ended);
  const [goal, isEndless] = [goals.last(), isSpent()];
  const crash = ended?.threw ? failure(ended.value, goal) : null;
  const [result, used] = [ended?.value, given?.slice(first) ?? []];
  // Where none of the package's code has run, the program has only made a mistake of its own.
  const isSound = ended !== null && goal >= 0 && !world.barred && !isEndless;
  const hasResult = isSound && !crash;
  const anew = (/** @type {boolean} */ mustBeUnused) => {
    if (mustBeUnused && !isTree) throw new Error('the call has used the only one');
    return (isTree ? new Builder(known).prepare(steps) : builder.values(last.slice(2))).slice(
      first,
    );
  };
  const allowed = Math.max(fuel.limit, 4 * fuel.used);
  let work = 0;
  const side = (/** @type {string} */ code) => {
    work += fuel.used;
    refill(allowed);
    return ending(() => (known.pieces[code] ??= known.compile(code))(result, anew, used));
  };

  /** @type {Verdict[]} */
  const verdicts = [];
  for (const law of laws) {
    /** @type {Verdict} */
    let verdict = law === 'prototypes' && isSound;
    if (law === 'ends' && given && isEndless) verdict = { loss: 'endless', got: 'does not end' };
    else if (law === 'ends') verdict = isSound && (!crash || crash.loss === 'refusal' || crash);
    else if (law === 'answers')
      verdict = isSound && (crash?.loss === 'refusal' || crash?.loss === 'leak' ? crash : !crash);
    else if (law === 'sense')
      verdict = hasResult && (attempt(() => senseOf(result, used)) ?? false);
    else if (Array.isArray(law) && hasResult) {
      verdict = await weigh(law, side, result);
      if (verdict !== true && (varies() || world.barred)) verdict = false;
    }
    verdicts.push(typeof verdict === 'object' && waits ? { ...verdict, waits } : verdict);
  }
  const isEcho = hasResult && attempt(() => difference(result, used[0])) === null;
  const added = isHostile || isPolluted() ? undoPollution() : undefined;
  if (given && added && laws.includes('prototypes'))
    verdicts[laws.indexOf('prototypes')] = { loss: 'value', got: added, waits };
  world.isBehind = true;
  const gave = hasResult && !isBlank(result) && result !== false;
  const checked = {
    verdicts,
    worked: hasResult,
    gave,
    is_echo: isEcho,
    micros,
    steps: work + fuel.used,
  };
  return { hits: goals.take(), isEndless, checked };
}

module.exports = { check };
