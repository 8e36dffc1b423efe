// The thin tier: runs a program that ends at once, and says little more than what it reached.
'use strict';

const { fuel, refill, isSpent } = require('../fuel.js');
const { Builder } = require('./build.js');
const { Describer, JUNK } = require('./describe.js');
const { isEngineError } = require('./errors.js');
const goals = require('./goals.js');
const { sortOf } = require('./shapes.js');
const signs = require('./signs.js');
const { world, begin, isPolluted } = require('./world.js');

/** Taken before it is watched. */
const { Error: NativeError } = globalThis;

/** To take a long one is most of the time of code that tells classes apart by what throws. */
const SHORT_STACK = 2;

/** @param {any} value Whether a test would wait for it, or go through it. */
const isLazy = (value) =>
  typeof value === 'object' &&
  value !== null &&
  (typeof value.then === 'function' ||
    typeof value.next === 'function' ||
    Symbol.asyncIterator in value);

/**
 * @param {import('./build.js').Program} program
 * @param {import('./build.js').Known} known
 * @param {boolean} isCompared Whether a `print` is wanted, which differs if what a test sees does.
 * @returns Null if it has left work, or a result that takes more to see. It must then run again.
 */
function glance(program, known, isCompared) {
  const steps = /** @type {import('./build.js').Step[]} */ (program.slice(3));
  if (program[1] || program[2] || steps.some((step) => step[1])) return null;
  const builder = new Builder(known);
  let given, value;
  let threw = false;
  goals.drop();
  begin();
  signs.listen(false);
  const { stackTraceLimit } = NativeError;
  NativeError.stackTraceLimit = SHORT_STACK;
  try {
    given = builder.prepare(steps);
    if (!builder.ends) value = builder.call(steps[steps.length - 1], given);
    world.defers ||= builder.ends || isLazy(value);
  } catch (error) {
    value = error;
    threw = true;
  }
  NativeError.stackTraceLimit = stackTraceLimit;
  world.isBehind = true;
  if (world.defers || isPolluted() || (isCompared && world.printed)) return null;

  const { doubtful, absurd, miscasts } = signs.state;
  const isNaN = Number.isNaN(value);
  const found = [];
  if (threw) found.push('threw');
  else if (value === undefined || value === given?.[0]) found.push('quiet');
  if (absurd || (doubtful && isNaN) || (typeof value === 'string' && JUNK.test(value)))
    found.push('garbage');
  if (doubtful) found.push('doubtful');
  if (builder.callbacks.miscast()) found.push('miscast');
  if (builder.callbacks.idle()) found.push('uncalled');
  if (world.printed) found.push('printed');
  if (isNaN) found.push('nan');
  let fault;
  if (isSpent()) fault = 'endless';
  else if (world.barred) fault = world.barred === 'it calls exit()' ? 'exit' : 'outside';
  else if (!given) fault = 'loose';
  else if (threw && isEngineError(value)) fault = 'engine';
  const [hits, ticks] = [goals.take(), fuel.used];
  let print = '';
  if (isCompared) {
    refill();
    const parts = [value, builder.calls, ...(given ?? []).filter((one) => Object(one) === one)];
    print = JSON.stringify([
      threw,
      fault,
      parts.map((one) => new Describer(known.classes).describe(one)),
    ]);
  }
  return { hits, fault, signs: found, miscasts, kinds: builder.results.map(sortOf), ticks, print };
}

module.exports = { glance };
