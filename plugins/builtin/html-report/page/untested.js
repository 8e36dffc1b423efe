// The functions that got no test, grouped by the reason.
import { grouped, make, paged, placeOf } from './elements.js';
import { FIRST_SHOWN, listSection } from './sections.js';

/** @param {import('./results.js').Target} target */
const drawUntested = ({ path, location }) =>
  make('div', make('code', path), ' ', location && placeOf(location.path, location.firstLine));

/** @param {import('./results.js').Results} results */
export function untestedSection({ functions }) {
  const groups = grouped(
    functions.filter(({ untested }) => untested),
    ({ untested }) => untested,
  ).sort((one, other) => other.length - one.length);
  return listSection('untested', 'Functions with no test', groups, (group) =>
    make(
      'div.finding',
      paged(group, drawUntested, FIRST_SHOWN),
      make('p', `Why: ${group[0].untested}`),
    ),
  );
}
