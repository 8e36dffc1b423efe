// The page for a run of `generate` or `merge`.
import { drawCheck, drawFailure, uncheckedSection } from './checks.js';
import { make } from './elements.js';
import { generateFigures } from './figures.js';
import { sourceSection } from './files.js';
import { bugsSection, doubtSections } from './findings.js';
import { functionsSection } from './functions.js';
import { generateSteps } from './generate-steps.js';
import { MUTANTS_EXPLAINED, drawMutant } from './mutants.js';
import { pluginsSection } from './plugins.js';
import { FEW_NAMES, firstNames, listSection } from './sections.js';
import { timelineSection } from './timeline.js';
import { untestedSection } from './untested.js';
import { count } from './words.js';

/** @param {import('./results.js').Summary} summary */
function generateOutcome({ tests, files, functions, existingTests, untested }) {
  const where = files.length > 0 ? [', in ', ...firstNames(files), '.'] : ['.'];
  if (tests.kept > 0) {
    const added = tests.new > 0 ? count(tests.new, 'test') : 'no test';
    const suite = `The generated suite has ${count(tests.kept, 'passing test')}`;
    const isAllNew = tests.new === tests.kept;
    return [
      isAllNew ? `Testwright wrote ${added}` : `Testwright added ${added}. ${suite}`,
      ...where,
    ];
  }
  if (functions === 0) return 'Testwright found no function to test.';
  return existingTests && untested.length === 0
    ? "Testwright found nothing to add to the package's own tests."
    : 'Testwright could not keep any test.';
}

/**
 * @param {import('./results.js').Results} results
 * @param {Record<string, string>} sources
 * @returns {import('./sections.js').Page}
 */
export function generatePage(results, sources) {
  const { summary } = results;
  const { regressions, files, unchecked = [], failingBefore = [] } = summary;
  return {
    heading: `Generated tests for ${summary.package}`,
    outcome: generateOutcome(summary),
    steps: generateSteps(summary),
    figures: generateFigures(results),
    sections: [
      listSection(
        'failing',
        'Generated tests that no longer pass',
        regressions.filter(({ removed }) => !removed),
        drawFailure,
      ),
      bugsSection(summary),
      untestedSection(results),
      uncheckedSection(unchecked),
      listSection('before', 'Your commands that fail in the sandbox', failingBefore, drawCheck),
      listSection(
        'survivors',
        'Mutants that no test catches',
        summary.mutation?.survivors ?? [],
        drawMutant,
        MUTANTS_EXPLAINED,
        ' Some may make no difference to what the code does.',
      ),
      ...doubtSections(summary),
      listSection(
        'removed',
        'Tests that were removed because they no longer passed',
        regressions.filter(({ removed }) => removed),
        drawFailure,
      ),
      files.length > FEW_NAMES &&
        listSection('files', 'Test files', files, (file) => make('div', make('code', file))),
      sourceSection(results, sources),
      functionsSection(results),
      pluginsSection(summary),
      timelineSection(results),
    ],
  };
}
