// Draws a coverage badge for a README.
import { setting } from './sdk/js/plugin.js';

/** @param {import('./sdk/js/plugin.js').Run} run */
export function collect(run) {
  const percent = Math.floor(run.results().summary.coverage.statements);
  const colour = percent >= setting('good') ? '#2e7d32' : '#b45309';
  run.emitText(
    'coverage.svg',
    `<svg xmlns="http://www.w3.org/2000/svg" width="112" height="20" role="img">
  <title>coverage: ${percent}%</title>
  <rect width="68" height="20" fill="#444"/>
  <rect x="68" width="44" height="20" fill="${colour}"/>
  <g fill="#fff" font-family="Verdana, sans-serif" font-size="11" text-anchor="middle">
    <text x="34" y="14">coverage</text>
    <text x="90" y="14">${percent}%</text>
  </g>
</svg>
`,
  );
}
