// Puts the page together.
import { make } from './elements.js';
import { drawFiles } from './files.js';
import { drawFunctions } from './functions.js';
import { drawFindings, drawPlugins, drawSummary } from './overview.js';
import { drawReviewSummary, reviewSections } from './review.js';
import { drawTimeline } from './timeline.js';

/** @type {[import('./results.js').Results, Record<string, string>]} */
const [results, sources] = JSON.parse(document.getElementById('data')?.textContent ?? '');
const { summary, review } = results;

/** @type {[string, string, import('./elements.js').Child[]]} */
const source = ['source', 'Source', drawFiles(results, sources)];

/** @type {(typeof source)[]} */
const sections = review
  ? [...reviewSections(review), ...(Object.keys(results.coverage).length > 0 ? [source] : [])]
  : [
      ['findings', 'Findings', drawFindings(summary)],
      source,
      ['functions', 'Functions', drawFunctions(results)],
      ['plugins', 'Plugins', drawPlugins(summary)],
      ['time', 'Coverage against time', drawTimeline(results)],
    ];

const heading = review
  ? `Review of ${summary.package} since ${review.since}`
  : `Generated tests for ${summary.package}`;
document.title = heading;
const links = sections.map(([id, title]) => Object.assign(make('a', title), { href: `#${id}` }));
document.body.append(
  make('header', make('h1', heading), make('nav', links)),
  make(
    'main',
    review ? drawReviewSummary(review) : drawSummary(summary),
    sections.map(([id, title, content]) =>
      Object.assign(make('section', make('h2', title), content), { id }),
    ),
  ),
);
