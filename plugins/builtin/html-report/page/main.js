// Puts the page together: what came of the run, what to do next, the figures, then the details.
import { link, make } from './elements.js';
import { generatePage } from './generate.js';
import { reviewPage } from './review.js';

/** @param {import('./sections.js').Page} page */
function drawPage({ heading, outcome, steps, figures, sections }) {
  const shown = sections.filter((one) => one !== false);
  /** @param {import('./sections.js').Section} one */
  const drawSection = ({ id, title, content }) =>
    Object.assign(make('section', make('h2', title), ...content), { id });
  document.title = heading;
  document.body.append(
    make('header', make('h1', heading), make('p.lead', outcome)),
    make(
      'main',
      steps.some(Boolean) &&
        drawSection({ id: 'next', title: 'What to do next', content: [make('ol', steps)] }),
      figures,
      shown.length > 1 &&
        make(
          'nav',
          shown.map(({ id, title }) => link(id, title)),
        ),
      shown.map(drawSection),
    ),
  );
}

/** @type {[import('./results.js').Results, Record<string, string>]} */
const [results, sources] = JSON.parse(document.getElementById('data')?.textContent ?? '');
drawPage(
  results.review ? reviewPage(results, results.review, sources) : generatePage(results, sources),
);
