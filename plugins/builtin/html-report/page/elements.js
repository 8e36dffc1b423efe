// Makes elements. Text only ever goes into text nodes, so none of it can become markup.

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * Spells out control characters, and those that reorder text.
 * @param {string} text
 */
function visible(text) {
  const spell = (/** @type {string} */ c) => `\\u{${c.charCodeAt(0).toString(16)}}`;
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, spell);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  for (const child of children.flat()) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(visible(String(child)));
  }
  return element;
}

/**
 * @param {string} name A tag, then any classes, as in `span.tag.good`.
 * @param {(Child | Child[])[]} children
 */
export function make(name, ...children) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  return fill(element, ...children);
}

/** @type {(text: string, tone?: string) => HTMLElement} */
export const tag = (text, tone = '') => make(`span.tag.${tone}`, text);

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) =>
  `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

/**
 * Its content is made when it is first opened, so that a large run stays quick.
 * @param {Child[]} heading
 * @param {() => (Child | Child[])[]} content
 */
export function fold(heading, content) {
  const details = make('details', make('summary', heading));
  details.addEventListener('toggle', () => details.append(make('div', ...content())), {
    once: true,
  });
  return details;
}

/**
 * Shows some items, and a button for as many more.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} draw
 */
export function paged(items, draw, size = 100) {
  const [list, button] = [make('div.list'), make('button')];
  function showMore() {
    const more = items.slice(list.children.length, list.children.length + size).map(draw);
    list.append(...more);
    button.textContent = `Show more (${items.length - list.children.length} left)`;
    button.hidden = list.children.length === items.length;
    return more[0];
  }
  button.addEventListener('click', () => showMore().querySelector('summary')?.focus());
  showMore();
  return make('div', list, make('p', button));
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => unknown[]} keysOf
 * @returns {(key: unknown) => T[]}
 */
export function index(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(item);
    }
  }
  return (key) => groups.get(key) ?? [];
}
