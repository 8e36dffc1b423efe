// Each source file, with its coverage and the mutants that survive.
import { fold, index, make, paged, tag } from './elements.js';
import { section } from './sections.js';
import { count, excerpts } from './words.js';

/** @type {(noun: string, share: import('./results.js').Share) => HTMLElement | false} */
const shareTag = (noun, { covered, total }) =>
  total > 0 && tag(`${covered} of ${count(total, noun)}`, covered === total ? 'good' : 'warn');

/**
 * @param {import('./results.js').Results} results
 * @param {string} path
 * @param {string} source
 * @param {import('./results.js').Mutant[]} survivors
 */
function drawSource({ coverage, places }, path, source, survivors) {
  const [{ s, b }, { statements, branches }] = [coverage[path], places[path]];
  const runsOn = index(
    statements.map(([line], number) => [line, s[number]]),
    ([line]) => [line],
  );
  const missed = branches.flatMap((arms, number) => arms.filter((_, arm) => b[number][arm] === 0));
  const [missedOn, mutantsOn] = [
    index(missed, ([line]) => [line]),
    index(survivors, ({ range }) => [range[0]]),
  ];
  const rows = source
    .replace(/\n$/, '')
    .split('\n')
    .flatMap((text, place) => {
      const runs = runsOn(place + 1).map(([, times]) => times);
      const most = runs.reduce((a, b) => Math.max(a, b), 0);
      const isPartial = runs.includes(0) || missedOn(place + 1).length > 0;
      const [tone, note] =
        runs.length > 0 && most === 0
          ? ['bad', 'not run']
          : isPartial
            ? ['warn', 'partly run']
            : most > 0
              ? ['good', `${most}×`]
              : ['', ''];
      const mutants = mutantsOn(place + 1).map((mutant) =>
        make(
          'tr.mutant',
          make('td'),
          make('td', 'not caught'),
          make('td', excerpts(mutant).join('  →  ')),
        ),
      );
      return [
        make(`tr.${tone}`, make('td', place + 1), make('td', note), make('td', text)),
        ...mutants,
      ];
    });
  return make('table.source', rows);
}

/**
 * @param {import('./results.js').Results} results
 * @param {Record<string, string>} sources
 */
export function sourceSection(results, sources) {
  const survivorsIn = index(results.mutants, ({ path, fate }) =>
    fate === 'survived' || fate === 'no-coverage' ? [path] : [],
  );
  const missed = (/** @type {string} */ path) =>
    results.coverage[path].statements.total - results.coverage[path].statements.covered;
  const paths = Object.keys(results.coverage)
    .filter((path) => results.coverage[path].statements.total > 0)
    .sort((one, other) => missed(other) - missed(one));

  /** @param {string} path */
  function drawFile(path) {
    const [{ statements, branches }, survivors] = [results.coverage[path], survivorsIn(path)];
    const tags = [
      shareTag('statement', statements),
      shareTag('branch', branches),
      survivors.length > 0 && tag(`${count(survivors.length, 'mutant')} not caught`, 'warn'),
      results.summary.unloaded?.includes(path) && tag('no test loads it', 'bad'),
    ];
    return fold([make('code', path), ...tags], () => [
      Object.hasOwn(sources, path)
        ? drawSource(results, path, sources[path], survivors)
        : make('p.soft', 'The text of this file is not in the package.'),
    ]);
  }
  return paths.length > 0 && section('source', 'Coverage by file', paged(paths, drawFile));
}
