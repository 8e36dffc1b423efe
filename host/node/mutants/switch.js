// Switches one mutant on. While none is, notes which are reached, and which would change a value.
'use strict';

const { tick } = require('../fuel.js');
const { OPERATORS } = require('./operators.js');

const NONE = -1;
const [REACHED, INFECTED] = [1, 2];

/** @type {number[]} */
const levels = [];
/** @type {number[]} Those whose level has been raised. */
let touched = [];

/** @type {(mutant: number, differs: boolean) => void} */
function note(mutant, differs) {
  if (levels[mutant] === INFECTED || mutants.active !== NONE) return;
  while (levels.length <= mutant) levels.push(0);
  if (levels[mutant] === 0) touched.push(mutant);
  levels[mutant] = differs ? INFECTED : REACHED;
}

/** @param {unknown} value Whether any operator takes it, and runs no code for it. */
const isPlain = (value) => value == null || ['number', 'string', 'boolean'].includes(typeof value);

const mutants = {
  active: NONE,
  tick,
  /** @param {number[]} all */
  infect(...all) {
    for (const mutant of all) note(mutant, true);
  },
  /** @type {(value: unknown, mutant: number, constant: boolean) => unknown} */
  value: (value, mutant, constant) => (note(mutant, value !== constant), value),
  /** @type {(value: unknown, mutant: number, constant: boolean) => unknown} */
  truth: (value, mutant, constant) => (note(mutant, Boolean(value) !== constant), value),
  /** @type {(left: unknown, operator: string, right: unknown, ...rivals: any[]) => unknown} */
  compute(left, operator, right, ...rivals) {
    const result = OPERATORS[operator](left, right);
    for (let place = 0; place < rivals.length && mutants.active === NONE; place += 2) {
      const rival = OPERATORS[rivals[place + 1]];
      const same = isPlain(left) && isPlain(right) && Object.is(rival(left, right), result);
      note(rivals[place], !same);
    }
    return result;
  },
};

/**
 * @typedef {object} Contact
 * @property {number[]} reached
 * @property {number[]} infected Those of them that may have changed a value.
 */

/** @returns {Contact} Since the last call. */
function take() {
  const reached = touched;
  const infected = reached.filter((mutant) => levels[mutant] === INFECTED);
  for (const mutant of reached) levels[mutant] = 0;
  touched = [];
  return { reached, infected };
}

Object.defineProperty(globalThis, '__mutants', { value: mutants });

module.exports = { NONE, mutants, take };
