// A review: what the change does otherwise, and what the tests make of it.
import { count, fold, make, paged } from './elements.js';
import { oneLine } from './files.js';
import { tile } from './overview.js';

/** @typedef {import('./results.js').Review} Review */
/** @typedef {import('./elements.js').Child} Child */

/** @type {(path: string | null, line: number | null) => HTMLElement} */
const placeOf = (path, line) => make('code.soft', line ? `${path}:${line}` : path);

/** @param {Review} review */
export function drawReviewSummary(review) {
  const { differences, failing, weakened, compared, lines, mutation, survivors } = review;
  if (review.changedFiles === 0) return [make('p', 'Nothing has changed.')];
  const killable = survivors.filter(({ call }) => call).length;
  return [
    make(
      'dl.tiles',
      compared && tile('Differences', differences.length, `in ${count(compared.calls, 'call')}`),
      tile('Failing tests', failing.length, `and ${weakened.length} weakened`),
      lines && tile('Changed lines', `${lines.covered}/${lines.total}`, 'are run by the tests'),
      mutation && tile('Surviving mutants', survivors.length, `${killable} with a call`),
      tile('Time', `${review.seconds} s`, `for ${count(review.changedFiles, 'changed file')}`),
    ),
    compared &&
      make(
        'p',
        differences.length + review.newlyPassing.length + review.minorDifferences.length === 0 &&
          'No difference was found. ',
        `${count(compared.reaching, 'call')} reached the change, and ran ${compared.lines.covered} of ${count(compared.lines.total, 'changed line')}.`,
      ),
    ...review.unmetGates.map(({ name, wanted }) => make('p.bad', `Not met: --${name} ${wanted}`)),
  ];
}

/** @type {(one: import('./results.js').Difference, since: string) => HTMLElement} */
const drawDifference = ({ call, before, after, path, line, caveat }, since) =>
  make(
    'div.finding',
    make('p', placeOf(path, line), caveat && `: ${caveat}`),
    make('pre', call),
    make(
      'table.sides',
      make('tr', make('th', since), make('td', make('code', before))),
      make('tr', make('th', 'yours'), make('td', make('code', after))),
    ),
  );

/** @param {import('./results.js').Survivor} one */
const drawSurvivor = ({ path, range, original, replacement, call, gives, test }) =>
  make(
    'div.finding',
    make(
      'p',
      placeOf(path, range[0]),
      ' ',
      make('code', `${oneLine(original)}  →  ${oneLine(replacement)}`),
    ),
    call && make('pre', call, gives && `  // ${gives}`),
    test && fold(['As a test'], () => [make('pre', test)]),
  );

/** @param {import('./results.js').Judged} one */
const drawTest = ({ file, line, title, message, mutants }) =>
  make(
    'div.finding',
    make('p', placeOf(file, line), ' ', make('strong', title), mutants && ` ${message}`),
    !mutants && make('pre', message),
    mutants?.length ? fold(['The mutants'], () => [paged(mutants, drawSurvivor)]) : null,
  );

/** @param {import('./results.js').Uncovered} one */
const drawUncovered = ({ path, firstLine, lastLine, call }) =>
  make(
    'div.finding',
    make(
      'p',
      placeOf(path, firstLine),
      lastLine > firstLine && ` to line ${lastLine}`,
      call && ', which this call reaches:',
    ),
    call && make('pre', call),
  );

/**
 * Those that have anything in them.
 * @param {Review} review
 * @returns {[string, string, Child[]][]}
 */
export function reviewSections(review) {
  /** @type {<T>(id: string, title: string, items: T[], draw: (item: T) => HTMLElement) => [string, string, Child[]][]} */
  const section = (id, title, items, draw) =>
    items.length > 0 ? [[id, title, [paged(items, draw)]]] : [];
  const { since, survivors } = review;
  return [
    section('failing', 'Failing tests', review.failing, drawTest),
    section('differences', 'Differences', review.differences, (one) => drawDifference(one, since)),
    section('newly', `Tests that fail with the code of ${since}`, review.newlyPassing, drawTest),
    section('weakened', 'Weakened tests', review.weakened, drawTest),
    section('uncovered', 'Lines that no test runs', review.uncovered, drawUncovered),
    section(
      'survivors',
      'Changes that no test notices',
      survivors.filter(({ call }) => call),
      drawSurvivor,
    ),
    section(
      'equivalent',
      'Mutants that may change nothing',
      survivors.filter(({ call }) => !call),
      drawSurvivor,
    ),
    section('minor', 'Differences that may not matter', review.minorDifferences, (one) =>
      drawDifference(one, since),
    ),
    section('before', `Failing on ${since} too`, review.failingBefore, drawTest),
    section('dependencies', 'Changed dependencies', review.dependencies, (one) => make('p', one)),
    section('unchecked', 'Not checked in full', review.unchecked, (one) =>
      make('p', `${one.check}: ${one.reason}`),
    ),
  ].flat();
}
