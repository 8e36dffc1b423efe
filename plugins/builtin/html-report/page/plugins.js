// What each plugin added to the run, and why any was stopped.
import { make } from './elements.js';
import { section } from './sections.js';

/** @type {[string, (plugin: import('./results.js').Credit) => number][]} */
const COLUMNS = [
  ['Prompts proposed', (one) => one.proposed],
  ['Prompts sent', (one) => one.sent],
  ['Tokens', (one) => one.inputTokens + one.outputTokens],
  ['Tests kept', (one) => one.kept],
  ['Statements missed without it', (one) => one.soleStatements],
  ['Branches missed without it', (one) => one.soleBranches],
];

/**
 * With no row or column of zeros, so in a run with no model there is no table.
 * @param {import('./results.js').Credit[]} plugins
 */
function drawCredits(plugins) {
  const active = plugins.filter((one) => COLUMNS.some(([, figure]) => figure(one) > 0));
  const columns = COLUMNS.filter(([, figure]) => active.some((one) => figure(one) > 0));
  if (active.length === 0) return false;
  const headings = ['Plugin', ...columns.map(([heading]) => heading)].map((one) => make('th', one));
  const rows = active.map((one) =>
    make(
      'tr',
      make('td', `${one.name} (${one.kind})`),
      columns.map(([, figure]) => make('td', figure(one).toLocaleString('en'))),
    ),
  );
  const table = make('table.figures', make('thead', make('tr', headings)), make('tbody', rows));
  return Object.assign(make('div.wide', table), { tabIndex: 0 });
}

/** @param {import('./results.js').Summary} summary */
export function pluginsSection({ plugins }) {
  const stops = plugins.map(
    ({ name, stopped }) => stopped && make('pre.bad', `${name} was stopped: ${stopped}`),
  );
  /** @type {import('./elements.js').Child[]} */
  const content = [...stops, drawCredits(plugins)];
  return content.some(Boolean) && section('plugins', 'Plugins', content);
}
