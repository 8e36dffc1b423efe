// The page's sections, and the steps at its top that point to them. One with nothing to say is false.
import { link, make, paged } from './elements.js';

/** @typedef {import('./elements.js').Child} Child */
/** @typedef {{ id: string, title: string, content: (Child | Child[])[] }} Section */

/**
 * @typedef {object} Page
 * @property {string} heading
 * @property {Child | Child[]} outcome What came of the run, in a sentence or two.
 * @property {Child[]} steps The most urgent first.
 * @property {Child[]} figures
 * @property {(Section | false)[]} sections
 */

/** So many of a list show at first, so that no section hides those after it. */
export const FIRST_SHOWN = 10;

/** So many functions or files are named in a sentence. */
export const FEW_NAMES = 3;

/** @type {(id: string, title: string, ...content: Section['content']) => Section} */
export const section = (id, title, ...content) => ({ id, title, content });

/**
 * @template T
 * @param {string} id
 * @param {string} title
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} draw
 * @param {Child[]} explanation
 */
export const listSection = (id, title, items, draw, ...explanation) =>
  items.length > 0 &&
  section(
    id,
    title,
    explanation.length > 0 && make('p.soft', explanation),
    paged(items, draw, FIRST_SHOWN),
  );

/**
 * @param {string} action
 * @param {{ to?: string, isUrgent?: boolean }} options `to` is the id of the section that tells more.
 * @param {(Child | Child[])[]} advice
 */
export const step = (action, { to, isUrgent }, ...advice) =>
  make(
    isUrgent ? 'li.urgent' : 'li',
    make('strong', to ? link(to, action) : action, '.'),
    ' ',
    ...advice,
  );

/** @param {string} text */
export const command = (text) => make('pre.command', text);

/**
 * The first few, each once.
 * @param {string[]} names
 * @returns {Child[]}
 */
export function firstNames(names) {
  const all = [...new Set(names)];
  const shown = all
    .slice(0, FEW_NAMES)
    .flatMap((name, place) => [place > 0 && ', ', make('code', name)]);
  return [...shown, all.length > FEW_NAMES && ` and ${all.length - FEW_NAMES} more`];
}
