// Each source file, with its coverage and the mutants that survive.
import { count, fold, index, make, paged, tag } from './elements.js';

/** @type {(noun: string, share: import('./results.js').Share) => HTMLElement} */
const shareTag = (noun, { covered, total }) =>
  tag(`${covered}/${total} ${noun}`, covered === total ? 'good' : 'warn');

/** @param {string} code */
export const oneLine = (code) => code.replace(/\s+/g, ' ').replace(/^(.{90}).+/u, '$1…');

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
            ? ['warn', 'in part']
            : most > 0
              ? ['good', `${most}×`]
              : ['', ''];
      const mutants = mutantsOn(place + 1).map(({ original, replacement }) =>
        make(
          'tr.mutant',
          make('td'),
          make('td', 'survives'),
          make('td', `${oneLine(original)}  →  ${oneLine(replacement)}`),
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
export function drawFiles(results, sources) {
  const survivorsIn = index(results.mutants, ({ path, fate }) =>
    fate === 'survived' ? [path] : [],
  );
  return [
    paged(Object.entries(results.coverage), ([path, { statements, branches }]) => {
      const survivors = survivorsIn(path);
      const tags = [shareTag('statements', statements), shareTag('branches', branches)];
      if (survivors.length > 0) tags.push(tag(count(survivors.length, 'surviving mutant'), 'warn'));
      return fold([make('code', path), ...tags], () => [
        Object.hasOwn(sources, path)
          ? drawSource(results, path, sources[path], survivors)
          : make('p.soft', 'Its text is not in the package.'),
      ]);
    }),
  ];
}
