// Failing tests, gates that were not met, and checks that could not be made.
import { make, placeOf } from './elements.js';
import { listSection, step } from './sections.js';
import { count } from './words.js';

/** @typedef {import('./results.js').Unchecked} Unchecked */

/**
 * A runner may not say which test failed. Then the file and the title are empty.
 * @param {{ file: string, line?: number | null, title: string, message: string }} test
 */
export const drawFailure = ({ file, line, title, message }) =>
  make(
    'div.finding',
    make('h3', title || (!file && 'The test command'), ' ', placeOf(file, line)),
    message && make('pre', message),
  );

/** @param {import('./results.js').Gate} gate */
export const gateStep = ({ name, wanted, got }) =>
  step(
    `Raise the ${name === 'min-mutation' ? 'mutation score' : 'coverage'} to ${wanted}%`,
    { isUrgent: true },
    got === null ? 'It could not be measured, so ' : `It is ${got}%, so `,
    make('code', `--${name}`),
    ' is not met.',
  );

/** @param {Unchecked[]} unchecked */
export const uncheckedStep = (unchecked) =>
  unchecked.length > 0 &&
  step(
    `See why ${count(unchecked.length, 'check')} could not be completed`,
    { to: 'unchecked' },
    'The results may be incomplete.',
  );

/** @param {Unchecked} one */
export const drawCheck = ({ check, reason }) =>
  make('div.finding', make('h3', check), make('pre', reason));

/** @param {Unchecked[]} unchecked */
export const uncheckedSection = (unchecked) =>
  listSection('unchecked', 'Checks that were not completed', unchecked, drawCheck);
