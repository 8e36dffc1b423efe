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

/** @type {(id: string, text: string) => HTMLElement} */
export const link = (id, text) => Object.assign(make('a', text), { href: `#${id}` });

/** @type {(path: string | null, line?: number | null) => HTMLElement | null} */
export const placeOf = (path, line) =>
  path ? make('code.soft', line ? `${path}:${line}` : path) : null;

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

const PAGE_SIZE = 100;

/**
 * Shows the first items, and a button for more if there are any.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} draw
 */
export function paged(items, draw, first = PAGE_SIZE) {
  const list = make('div.list', items.slice(0, first).map(draw));
  if (items.length <= first) return list;
  const label = () => `Show more (${items.length - list.children.length} left)`;
  const button = make('button', label());
  button.addEventListener('click', () => {
    const more = items.slice(list.children.length, list.children.length + PAGE_SIZE).map(draw);
    list.append(...more);
    button.textContent = label();
    button.hidden = list.children.length === items.length;
    // The keyboard goes on from the first new item.
    (more[0].querySelector('summary') ?? Object.assign(more[0], { tabIndex: -1 })).focus();
  });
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

/**
 * Those with the same key together, in the order in which the keys first come.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => unknown} keyOf
 */
export function grouped(items, keyOf) {
  const withKey = index(items, (item) => [keyOf(item)]);
  return [...new Set(items.map(keyOf))].map(withKey);
}
