// Mutants that survive: small changes to the code after which every test still passes.
import { fold, make, paged, placeOf } from './elements.js';
import { FIRST_SHOWN } from './sections.js';
import { excerpts } from './words.js';

/** @typedef {import('./results.js').Survivor} Survivor */

export const MUTANTS_EXPLAINED =
  'A mutant is a small bug that Testwright puts into a copy of the code, to see if a test fails.';

/** @param {Survivor} mutant */
export function drawMutant(mutant) {
  const [original, replacement] = excerpts(mutant);
  return make(
    'p.mutation',
    placeOf(mutant.path, mutant.range[0]),
    ' ',
    make('code', make('del', original), ' → ', make('ins', replacement)),
  );
}

/** @param {Survivor[]} mutants They have the same call, or all have none. */
export function drawMutantsWithCall(mutants) {
  const [{ call, gives, test }] = mutants;
  return make(
    'div.finding',
    paged(mutants, drawMutant, FIRST_SHOWN),
    call &&
      make('p.soft', `A test of this call would catch ${mutants.length > 1 ? 'them' : 'it'}:`),
    call && make('pre', call, gives && `  // ${gives}`),
    test && fold(['As a test'], () => [make('pre', test)]),
  );
}
