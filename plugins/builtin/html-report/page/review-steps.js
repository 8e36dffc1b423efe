// What to do after `review`, the most urgent first.
import { gateStep, uncheckedStep } from './checks.js';
import { make } from './elements.js';
import { command, firstNames, step } from './sections.js';
import { count, shellWord } from './words.js';

/** @param {import('./results.js').Review} review */
export function reviewSteps(review) {
  const { since, failing, differences, newlyPassing, weakened, lines, failedOn } = review;
  const { minorDifferences: minor, dependencies } = review;
  const catchable = review.survivors.filter(({ call }) => call);
  const missed = lines ? lines.total - lines.covered : 0;

  /**
   * A step that is urgent if `--fail-on` names its kind of finding.
   * @type {(kind: string, action: string, to: string, ...advice: import('./sections.js').Section['content']) => HTMLElement}
   */
  const gated = (kind, action, to, ...advice) =>
    step(
      action,
      { to, isUrgent: failedOn.includes(kind) },
      failedOn.includes(kind) && [make('code', `--fail-on ${kind}`), ' fails the review. '],
      ...advice,
    );
  return [
    failing.length > 0 &&
      step(
        `Fix ${count(failing.length, 'failing test')}`,
        { to: 'failing', isUrgent: true },
        'Change the code, or the test if the new behaviour is right.',
      ),
    ...review.unmetGates.map(gateStep),
    differences.length > 0 &&
      gated(
        'differences',
        `Check that you meant ${count(differences.length, 'difference')} in behaviour`,
        'differences',
        'In ',
        firstNames(differences.map((one) => one.function)),
        '.',
      ),
    newlyPassing.length > 0 &&
      gated(
        'differences',
        `Check the new behaviour in ${count(newlyPassing.length, 'changed test')}`,
        'newly',
        `Each passes now, and fails with the code of ${since}.`,
      ),
    weakened.length > 0 &&
      gated(
        'weakened',
        `Look at ${count(weakened.length, 'weakened test')}`,
        'weakened',
        'A weakened test catches less than it did, or cannot fail.',
      ),
    review.uncovered.length > 0 &&
      step(
        missed > 0
          ? `Test ${count(missed, 'changed line')} that no test runs`
          : 'Test the changed lines that no test runs',
        { to: 'uncovered' },
        'At ',
        firstNames(review.uncovered.map(({ path, firstLine }) => `${path}:${firstLine}`)),
        '.',
      ),
    catchable.length > 0 &&
      gated(
        'survivors',
        `Add tests that catch ${count(catchable.length, 'mutant')}`,
        'survivors',
        "Each is a small bug on a changed line that your tests would miss. To have the tests written, run this in the package's folder:",
        command(`testwright generate --since ${shellWord(since)} --model none`),
      ),
    uncheckedStep(review.unchecked),
    minor.length > 0 &&
      step(`Skim ${count(minor.length, 'difference')} that may not matter`, { to: 'minor' }),
    dependencies.length > 0 &&
      step(
        'Check the changed dependencies yourself',
        { to: 'dependencies' },
        'The old and the new code both ran with those that are installed now.',
      ),
  ];
}
