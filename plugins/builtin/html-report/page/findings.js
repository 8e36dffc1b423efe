// Suspected bugs, and weaker signs of one.
import { fold, make, placeOf } from './elements.js';
import { listSection } from './sections.js';

/** @param {import('./results.js').Finding} one */
const drawFinding = ({ function: name, location, id, property, evidence, doubt, ...one }) =>
  make(
    'div.finding',
    make('h3', name, ' ', location && placeOf(location.path, location.line)),
    make('pre', one.reproduction),
    make('p', `It ${one.message}.`),
    property && make('p', `Expected: ${property}`, evidence && ` (${evidence})`, '.'),
    doubt && make('p', `This may not be a bug: ${doubt}.`),
    id && make('p.soft', 'Id: ', make('code', id)),
    !doubt && one.test && fold(['The skipped test'], () => [make('pre', one.test)]),
  );

/** @param {import('./results.js').Summary['disagreements'][number]} one */
const drawDisagreement = ({ expression, observed, expected }) =>
  make(
    'p',
    make('code', expression),
    ' gives ',
    make('code', observed),
    ', and the model expected ',
    make('code', expected),
  );

/** @param {import('./results.js').Summary} summary */
export const likelyBugs = ({ findings }) => findings.filter(({ doubt }) => !doubt);

/** @param {import('./results.js').Summary} summary */
export const bugsSection = (summary) =>
  listSection(
    'findings',
    'Suspected bugs',
    likelyBugs(summary),
    drawFinding,
    'If one is real, fix the code and stop skipping its test. If it is not, add its id to ',
    make('code', 'dismissed'),
    ' in ',
    make('code', 'testwright.toml'),
    '.',
  );

/** @param {import('./results.js').Summary} summary */
export function doubtSections({ findings, disagreements }) {
  const calls = new Set(findings.map(({ reproduction }) => reproduction));
  return [
    listSection(
      'doubts',
      'Less likely bugs',
      findings.filter(({ doubt }) => doubt),
      drawFinding,
    ),
    listSection(
      'disagreements',
      'Results that the model did not expect',
      disagreements.filter(({ expression }) => !calls.has(expression)),
      drawDisagreement,
      'Either the code or the model is wrong about each of these.',
    ),
  ];
}
