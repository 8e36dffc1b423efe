// The page for a review: what the change does differently, and what the tests miss.
import { drawFailure, uncheckedSection } from './checks.js';
import { fold, grouped, make, paged, placeOf } from './elements.js';
import { reviewFigures } from './figures.js';
import { sourceSection } from './files.js';
import { MUTANTS_EXPLAINED, drawMutant, drawMutantsWithCall } from './mutants.js';
import { reviewSteps } from './review-steps.js';
import { listSection } from './sections.js';
import { count } from './words.js';

/** @typedef {import('./results.js').Review} Review */

/** Of one stretch that no test runs. The file's own view has them all. */
const MOST_LINES = 12;

/** @param {Review} review */
function reviewOutcome(review) {
  const { since, changedFiles, compared, differences, newlyPassing, minorDifferences } = review;
  const base = `${since} (${review.base.slice(0, 7)})`;
  if (changedFiles === 0) return `Nothing has changed since ${base}.`;
  const changed = `${count(changedFiles, 'file')} changed since ${base}.`;
  if (differences.length + newlyPassing.length > 0)
    return `${changed} The code behaves differently.`;
  if (!compared) return `${changed} No code was compared.`;
  if (minorDifferences.length > 0)
    return `${changed} The only differences that were found may not matter.`;
  return compared.reaching === 0
    ? `${changed} No call reached the change, so its behaviour was not compared.`
    : `${changed} No difference in behaviour was found, which does not prove that there is none.`;
}

/** @param {import('./results.js').Difference} one */
const drawDifference = ({ function: name, call, before, after, path, line, caveat }) =>
  make(
    'div.finding',
    make('h3', name, ' ', placeOf(path, line)),
    make('pre', call),
    make(
      'table.sides',
      make('tr', make('th', 'Before'), make('td', make('code', before))),
      make('tr', make('th', 'Now'), make('td', make('code', after))),
    ),
    caveat && make('p.soft', `Why it may not matter: ${caveat}.`),
  );

/** @param {import('./results.js').Judged} one */
const drawWeakened = ({ file, line, title, message, mutants = [] }) =>
  make(
    'div.finding',
    make('h3', title || 'A test', ' ', placeOf(file, line)),
    make('p', `It ${message}.`),
    mutants.length > 0 &&
      fold(['The mutants that it used to catch'], () => [
        paged(
          grouped(mutants, ({ call }) => call),
          drawMutantsWithCall,
        ),
      ]),
  );

/**
 * @param {import('./results.js').Uncovered} one
 * @param {Record<string, string>} sources
 */
function drawUncovered({ path, firstLine, lastLine, call }, sources) {
  const all = Object.hasOwn(sources, path) ? sources[path].split(/\r?\n/) : [];
  const rows = all
    .slice(firstLine - 1, Math.min(lastLine, firstLine - 1 + MOST_LINES))
    .map((text, place) => make('tr.bad', make('td', firstLine + place), make('td', text)));
  const span = lastLine > firstLine ? `${firstLine}-${lastLine}` : firstLine;
  const more = rows.length > 0 ? lastLine - firstLine + 1 - rows.length : 0;
  return make(
    'div.finding',
    make('p', placeOf(`${path}:${span}`)),
    rows.length > 0 && make('table.source', rows),
    more > 0 && make('p.soft', `And ${count(more, 'more line')}.`),
    call && [make('p.soft', 'This call gets there:'), make('pre', call)],
  );
}

/**
 * @param {import('./results.js').Results} results
 * @param {Review} review
 * @param {Record<string, string>} sources
 * @returns {import('./sections.js').Page}
 */
export function reviewPage(results, review, sources) {
  const { since, survivors } = review;
  const byCall = grouped(
    survivors.filter(({ call }) => call),
    ({ call }) => call,
  );
  return {
    heading: `Review of ${results.summary.package} since ${since}`,
    outcome: reviewOutcome(review),
    steps: reviewSteps(review),
    figures: reviewFigures(review),
    sections: [
      listSection('failing', 'Failing tests', review.failing, drawFailure),
      listSection('differences', 'Differences in behaviour', review.differences, drawDifference),
      listSection(
        'newly',
        `Tests that fail with the code of ${since}`,
        review.newlyPassing,
        drawFailure,
      ),
      listSection('weakened', 'Weakened tests', review.weakened, drawWeakened),
      listSection('uncovered', 'Changed lines that no test runs', review.uncovered, (one) =>
        drawUncovered(one, sources),
      ),
      listSection(
        'survivors',
        'Mutants that no test catches',
        byCall,
        drawMutantsWithCall,
        MUTANTS_EXPLAINED,
      ),
      uncheckedSection(review.unchecked),
      listSection(
        'minor',
        'Differences that may not matter',
        review.minorDifferences,
        drawDifference,
      ),
      listSection('dependencies', 'Changed dependencies', review.dependencies, (one) =>
        make('p', one),
      ),
      listSection(
        'equivalent',
        'Uncaught mutants that may not matter',
        survivors.filter(({ call }) => !call),
        drawMutant,
        MUTANTS_EXPLAINED,
        ' No call was found that would catch these, so they may make no difference to what the code does.',
      ),
      listSection('before', `Tests that fail on ${since} too`, review.failingBefore, drawFailure),
      sourceSection(results, sources),
    ],
  };
}
