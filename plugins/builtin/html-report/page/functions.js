// Each function's tree of prompts, answers, tests and verdicts.
import { fold, index, make, paged, tag } from './elements.js';
import { section } from './sections.js';
import { count } from './words.js';

/** @typedef {import('./results.js').Prompt} Prompt */
/** @typedef {import('./results.js').Test} Test */

/** @type {Record<string, string>} */
const BASES = {
  pinned: 'expects what the code gave',
  probed: 'found by the search',
  hunted: 'written to catch a mutant',
  property: 'checks a property',
};

/** @param {string} code Without what a formatter may change. */
const bare = (code) => code.replace(/[\s;'"`]/g, '');

/** @param {Test} test */
const passes = (test) => test.verdict === 'passed' && !test.failure;

/**
 * Marks the lines that the model did not write.
 * @param {string} source
 * @param {Prompt} prompt
 */
function drawRepaired(source, { completions }) {
  const written = bare(completions.map(({ text }) => text).join(''));
  const lines = source
    .split(/(?<=\n)/)
    .map((line) => (written.includes(bare(line)) ? line : make('mark', line)));
  const isRepaired = lines.some((line) => typeof line !== 'string');
  return [
    isRepaired && make('p.soft', 'Testwright added or changed the marked lines.'),
    make('pre', lines),
  ];
}

/** @param {import('./results.js').Results} results */
function treeOf({ prompts, tests }) {
  const testsOf = index(tests, (test) =>
    test.prompts.length > 0 ? test.prompts : [test.function],
  );
  const promptsAfter = index(prompts, ({ provenance: [first], function: path }) => [
    first && first.prompt !== null ? `${first.prompt} ${first.test}` : path,
  ]);

  /** @type {(test: Test, prompt?: Prompt) => HTMLElement} */
  function drawTest(test, prompt) {
    const title =
      /\b(?:it|test)\(\s*(['"`])(.*?)\1\s*,/.exec(test.source)?.[2] ?? `Test ${test.id}`;
    const next = prompt ? promptsAfter(`${prompt.id} ${test.id}`) : [];
    const tags = [
      test.verdict === 'passed' && test.failure
        ? tag('passed, but cannot be kept', 'bad')
        : tag(test.verdict, passes(test) ? 'good' : 'bad'),
      test.added && tag('kept', 'good'),
      Object.hasOwn(BASES, test.basis) && tag(BASES[test.basis]),
      next.length > 0 && tag(`led to ${count(next.length, 'prompt')}`),
    ];
    return fold([title, ...tags], () => [
      test.failure && make('pre.bad', test.failure.message),
      test.source && (prompt ? drawRepaired(test.source, prompt) : make('pre', test.source)),
      next.map(drawPrompt),
    ]);
  }

  /** @type {(prompt: Prompt) => HTMLElement} */
  function drawPrompt(prompt) {
    const [own, lineage] = [testsOf(prompt.id), prompt.provenance[0]?.lineage ?? []];
    const tags = [
      own.length > 0
        ? tag(
            `${own.filter(passes).length} of ${own.length} passed`,
            own.some(passes) ? 'good' : 'bad',
          )
        : tag('gave no test', 'bad'),
      tag(`temperature ${prompt.temperature}`),
      tag([prompt.template, ...lineage].join(' + ')),
    ];
    return fold([`Prompt ${prompt.id}`, ...tags], () => [
      fold(['What was sent'], () =>
        prompt.messages.flatMap(({ role, text }) => [make('p.soft', role), make('pre', text)]),
      ),
      prompt.completions.map(({ text, outputTokens, cutOff, tooLong }) =>
        fold(
          [
            'Answer',
            outputTokens > 0 && tag(count(outputTokens, 'token')),
            cutOff && tag('cut off', 'warn'),
            tooLong && tag('the prompt was too long', 'warn'),
          ],
          () => [text ? make('pre', text) : make('p.soft', 'It is empty.')],
        ),
      ),
      paged(own, (test) => drawTest(test, prompt)),
    ]);
  }

  /** @param {import('./results.js').Target} target */
  return ({ path, kept, untested, location }) =>
    fold(
      [
        make('code', path),
        untested ? tag('untested', 'bad') : kept > 0 && tag(`${count(kept, 'test')} kept`, 'good'),
      ],
      () => [
        location && make('p.soft', `${location.path}:${location.firstLine}`),
        untested && make('p', `Untested: ${untested}`),
        paged(promptsAfter(path), drawPrompt),
        paged(testsOf(path), (test) => drawTest(test)),
      ],
    );
}

/** @param {import('./results.js').Results} results */
export function functionsSection(results) {
  if (results.tests.length + results.prompts.length === 0) return false;
  const [search, onlyUntested] = ['search', 'checkbox'].map((type) =>
    Object.assign(document.createElement('input'), { type }),
  );
  const [list, status, draw] = [make('div'), make('span.soft'), treeOf(results)];
  function show() {
    const word = search.value.trim().toLowerCase();
    const shown = results.functions.filter(
      ({ path, untested }) =>
        path.toLowerCase().includes(word) && (untested || !onlyUntested.checked),
    );
    status.textContent = count(shown.length, 'function');
    list.replaceChildren(paged(shown, draw));
  }
  const controls = make(
    'div.controls',
    make('label', 'Filter ', search),
    results.summary.untested.length > 0 && make('label', onlyUntested, ' Only untested'),
    status,
  );
  status.role = 'status';
  controls.addEventListener('input', show);
  show();
  return section('functions', 'What was tried for each function', controls, list);
}
