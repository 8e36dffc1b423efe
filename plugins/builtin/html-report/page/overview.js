// The summary, the findings, and what each plugin contributed.
import { count, fold, make, paged } from './elements.js';

/** @typedef {import('./results.js').Summary} Summary */

/** @type {(name: string, value: string | number, note: string) => HTMLElement} */
export const tile = (name, value, note) =>
  make('div', make('dt', name), make('dd', value, make('small', note)));

/** @param {Summary} summary */
export function drawSummary(summary) {
  const { tests, coverage, existingTests: own, mutation, model, probe } = summary;
  const tokens = count(model.inputTokens + model.outputTokens, 'token');
  const cost = model.cost === null ? '' : `, $${model.cost.toFixed(model.cost < 1 ? 4 : 2)}`;
  /** @param {'statements' | 'branches'} kind */
  const withOwn = (kind) =>
    own ? `${own.before[kind]}% → ${own.after[kind]}% with your own tests` : 'covered';
  return [
    make(
      'dl.tiles',
      tile(
        'Tests kept',
        tests.kept,
        `${tests.new} new; ${tests.passed} of ${tests.tried} tried passed`,
      ),
      tile('Statements', `${coverage.statements}%`, withOwn('statements')),
      tile('Branches', `${coverage.branches}%`, withOwn('branches')),
      mutation &&
        tile(
          mutation.skipped > 0 ? 'Mutation score of a sample' : 'Mutation score',
          `${mutation.score}%`,
          `${count(mutation.survived + mutation.noCoverage, 'mutant')} alive`,
        ),
      tile('Time', `${summary.seconds} s`, `for ${count(summary.functions, 'function')}`),
    ),
    model.name !== 'none' &&
      make(
        'p',
        `Model ${model.name}: ${count(model.requests, 'request')} (${tokens}${cost}) and ${count(model.cached, 'stored answer')}.`,
      ),
    probe && make('p', `The probe ran ${count(probe.executions, 'program')}.`),
    summary.stopped && make('p', `The run stopped early (${summary.stopped}).`),
    ...summary.unmetGates.map(({ name, wanted }) => make('p.bad', `Not met: --${name} ${wanted}`)),
    make('p', 'Run the suite with ', make('code', summary.command)),
  ];
}

/** @param {Summary} summary */
export function drawFindings({ findings, disagreements, regressions }) {
  const failing = regressions.filter(({ removed }) => !removed);
  return [
    failing.length > 0 && make('h3', 'Generated tests that no longer pass'),
    paged(failing, ({ file, title, message }) =>
      make('div.finding', make('p', `${file}: ${title}`), make('pre', message)),
    ),
    findings.length === 0 && make('p.soft', 'No suspected bugs.'),
    ...findings.map((one) =>
      make(
        'div.finding',
        make('h3', one.function),
        make('pre', one.reproduction),
        make('p', `It ${one.message}.`),
        Boolean(one.property) && make('p', `Expected: ${one.property} (${one.evidence}).`),
        Boolean(one.doubt) && make('p', `This may be no bug: ${one.doubt}.`),
        Boolean(one.id) &&
          make(
            'p.soft',
            [one.location && `${one.location.path}:${one.location.line}`, `id: ${one.id}`]
              .filter(Boolean)
              .join(', '),
          ),
      ),
    ),
    disagreements.length > 0 &&
      fold(
        [
          `Weaker evidence: ${count(disagreements.length, 'place')} where the model expected otherwise`,
        ],
        () => [
          paged(disagreements, ({ expression, observed, expected }) =>
            make(
              'p',
              make('code', expression),
              ' gives ',
              make('code', observed),
              ', not ',
              make('code', expected),
            ),
          ),
        ],
      ),
  ];
}

/** @param {Summary} summary */
export function drawPlugins({ plugins }) {
  const headings = [
    'Plugin',
    'Proposed',
    'Sent',
    'Tokens',
    'Tests kept',
    'Statements only it led to',
    'Branches only it led to',
  ];
  const rows = plugins
    .filter(({ kind }) => kind !== 'collector')
    .map((one) => [
      `${one.name} (${one.kind})`,
      one.proposed,
      one.sent,
      one.inputTokens + one.outputTokens,
      one.kept,
      one.soleStatements,
      one.soleBranches,
    ]);
  const table = make(
    'table.figures',
    make(
      'thead',
      make(
        'tr',
        headings.map((heading) => make('th', heading)),
      ),
    ),
    make(
      'tbody',
      rows.map((row) =>
        make(
          'tr',
          row.map((cell) => make('td', cell)),
        ),
      ),
    ),
  );
  return [
    Object.assign(make('div.wide', table), { tabIndex: 0 }),
    ...plugins.map(
      ({ name, stopped }) => stopped && make('p.bad', `${name} was stopped: ${stopped}`),
    ),
  ];
}
