// The figures of a run or a review. What was not measured is left out.
import { make } from './elements.js';
import { count } from './words.js';

/** @type {(name: string, value: string, note: string) => HTMLElement} */
const tile = (name, value, note) =>
  make('div', make('dt', name), make('dd', value, make('small', note)));

/** @param {import('./elements.js').Child[]} all */
const tiles = (...all) => all.some(Boolean) && make('dl.tiles', all);

/** @param {import('./results.js').Score | null} score */
function mutationTile(score) {
  if (!score) return false;
  const caught = score.killed + score.timeout;
  const all = caught + score.survived + score.noCoverage;
  const name = score.skipped > 0 ? 'Mutation score of a sample' : 'Mutation score';
  const note = `the tests catch ${caught} of ${count(all, 'mutant')}`;
  return all > 0 && tile(name, `${score.score}%`, note);
}

/** @param {import('./results.js').Summary['model']} model */
function modelUse({ name, requests, cached, inputTokens, outputTokens, cost }) {
  const uses = [
    requests > 0 && count(requests, 'request'),
    inputTokens + outputTokens > 0 && count(inputTokens + outputTokens, 'token'),
    cost && `$${cost.toFixed(cost < 1 ? 4 : 2)}`,
    cached > 0 && count(cached, 'stored answer'),
  ].filter(Boolean);
  return uses.length > 0 && ` Model ${name}: ${uses.join(', ')}.`;
}

/** @param {import('./results.js').Results} results */
export function generateFigures({ summary, coverage }) {
  const { tests, existingTests: own, probe } = summary;
  const runs = probe?.executions ?? 0;
  /** @type {(name: string, kind: 'statements' | 'branches') => HTMLElement | false} */
  function coverageTile(name, kind) {
    const shares = Object.values(coverage).map((file) => file[kind]);
    const covered = shares.reduce((sum, share) => sum + share.covered, 0);
    const total = shares.reduce((sum, share) => sum + share.total, 0);
    const before = own ? `; ${own.before[kind]}% with only your own tests` : '';
    const note = `${covered} of ${total}${before}`;
    return (
      (tests.kept > 0 || own !== null) &&
      total > 0 &&
      tile(name, `${summary.coverage[kind]}%`, note)
    );
  }
  return [
    tiles(
      coverageTile('Statements covered', 'statements'),
      coverageTile('Branches covered', 'branches'),
      mutationTile(summary.mutation),
    ),
    make(
      'p.soft',
      `The run took ${summary.seconds} s for ${count(summary.functions, 'function')}.`,
      runs > 0 && ` The search for inputs made ${count(runs, 'run')}.`,
      tests.tried > 0 && ` Of ${count(tests.tried, 'candidate test')}, ${tests.passed} passed.`,
      modelUse(summary.model),
    ),
  ];
}

/** @param {import('./results.js').Review} review */
export function reviewFigures({ lines, mutation, compared, seconds, changedFiles }) {
  if (changedFiles === 0) return [];
  /** @param {import('./results.js').Share} share */
  const part = ({ covered, total }) => `${covered} of ${total}`;
  return [
    tiles(
      lines && lines.total > 0 && tile('Changed lines tested', part(lines), 'run by your tests'),
      mutationTile(mutation),
      compared &&
        compared.lines.total > 0 &&
        tile('Changed lines compared', part(compared.lines), 'run in the search for differences'),
    ),
    make(
      'p.soft',
      `The review took ${seconds} s.`,
      compared &&
        compared.calls > 0 &&
        ` It made ${count(compared.calls, 'call')} to both the old and the new code, and ${compared.reaching.toLocaleString('en')} reached the change.`,
    ),
  ];
}
