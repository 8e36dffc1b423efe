// Puts the page together.
import { make } from './elements.js';
import { drawFiles } from './files.js';
import { drawFunctions } from './functions.js';
import { drawFindings, drawPlugins, drawSummary } from './overview.js';
import { drawTimeline } from './timeline.js';

/** @type {[import('./results.js').Results, Record<string, string>]} */
const [results, sources] = JSON.parse(document.getElementById('data')?.textContent ?? '');
const { summary } = results;

/** @type {[string, string, import('./elements.js').Child[]][]} */
const sections = [
  ['findings', 'Findings', drawFindings(summary)],
  ['source', 'Source', drawFiles(results, sources)],
  ['functions', 'Functions', drawFunctions(results)],
  ['plugins', 'Plugins', drawPlugins(summary)],
  ['time', 'Coverage against time', drawTimeline(results)],
];

document.title = `Generated tests for ${summary.package}`;
const links = sections.map(([id, title]) => Object.assign(make('a', title), { href: `#${id}` }));
document.body.append(
  make('header', make('h1', `Generated tests for ${summary.package}`), make('nav', links)),
  make(
    'main',
    drawSummary(summary),
    sections.map(([id, title, content]) =>
      Object.assign(make('section', make('h2', title), content), { id }),
    ),
  ),
);
