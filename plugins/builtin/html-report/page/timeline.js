// Coverage against time.
import { fill, make } from './elements.js';
import { section } from './sections.js';

const [WIDTH, HEIGHT, LEFT, TOP] = [640, 180, 44, 10];

/** @type {Record<string, string>} */
const SERIES = { probe: 'The search for inputs', model: "The model's passing tests" };

/** @type {(name: string, attributes: object, ...children: import('./elements.js').Child[]) => Element} */
function shape(name, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return fill(element, ...children);
}

/** @param {import('./results.js').Results} results */
export function timelineSection({ timeline, summary }) {
  const series = Object.entries(timeline).filter(([, points]) => points.length > 0);
  if (series.length === 0) return false;
  const end = Math.max(summary.seconds, 0.1);
  const x = (/** @type {number} */ seconds) => LEFT + (seconds / end) * WIDTH;
  const y = (/** @type {number} */ percent) => TOP + HEIGHT * (1 - percent / 100);
  const grid = [0, 25, 50, 75, 100].flatMap((percent) => [
    shape('line', { x1: x(0), x2: x(end), y1: y(percent), y2: y(percent) }),
    shape('text', { x: LEFT - 6, y: y(percent) + 4, 'text-anchor': 'end' }, `${percent}%`),
    shape(
      'text',
      { x: x((end * percent) / 100), y: y(0) + 18, 'text-anchor': 'middle' },
      `${Number(((end * percent) / 100).toPrecision(3))} s`,
    ),
  ]);
  const lines = series.flatMap(([name, points], place) => {
    const steps = points.map(({ seconds, statements }) => `H${x(seconds)}V${y(statements)}`);
    const [left, top] = [LEFT + place * 200, y(0) + 40];
    return [
      shape('path', { class: name, d: `M${x(0)} ${y(0)}${steps.join('')}H${x(end)}` }),
      shape('path', { class: name, d: `M${left} ${top}h28` }),
      shape('text', { x: left + 34, y: top + 4 }, SERIES[name]),
    ];
  });
  const words = series.map(([name, points]) => {
    const { statements, seconds } = points[points.length - 1];
    return `${SERIES[name]} reached ${statements}% of statements after ${seconds} s.`;
  });
  const frame = {
    viewBox: `0 0 ${WIDTH + 2 * LEFT} ${HEIGHT + 64}`,
    role: 'img',
    'aria-label': 'Statements covered, against time',
  };
  const chart = shape('svg', frame, ...grid, ...lines);
  return section('time', 'Coverage over time', make('p', words.join(' ')), chart);
}
