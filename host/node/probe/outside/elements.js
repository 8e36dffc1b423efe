// What a user finds on the page, each thing with the query by which Testing Library finds it.
// To ask that library would take many times as long, and the validator has the last word.
'use strict';

const MOST_ELEMENTS = 120;
const LONGEST_TEXT = 80;

/** @type {Record<string, string>} By tag, or by the type of an input. */
const ROLES = {
  ...{ button: 'button', submit: 'button', a: 'link', img: 'img', nav: 'navigation' },
  ...{ text: 'textbox', email: 'textbox', tel: 'textbox', url: 'textbox', textarea: 'textbox' },
  ...{ search: 'searchbox', number: 'spinbutton', range: 'slider', select: 'combobox' },
  ...{ checkbox: 'checkbox', radio: 'radio', option: 'option', li: 'listitem', table: 'table' },
  ...{ dialog: 'dialog', progress: 'progressbar', output: 'status' },
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, 'heading'])),
};

/** Their text is their name. */
const NAMED_BY_TEXT = /^(button|link|heading|option|tab|menuitem|checkbox|radio|switch)$/;

const ATTRIBUTES = /^(aria-(?!label|describedby|controls|hidden|live)|href$|src$|class$)/;

/** The host's `Query` has the same tags. @typedef {Record<string, unknown> | string} Query */

/** @param {string | null | undefined} text */
const tidy = (text) => (text ?? '').replace(/\s+/g, ' ').trim();

/** @param {any} element */
function ownText(element) {
  let text = '';
  for (let node = element.firstChild; node; node = node.nextSibling)
    if (node.nodeType === node.TEXT_NODE) text += node.data;
  return tidy(text);
}

/** @type {(element: any) => Query | null} */
function queryFor(element) {
  const attribute = (/** @type {string} */ name) => tidy(element.getAttribute(name));
  const tag = element.localName === 'input' ? element.type : element.localName;
  const implied = tag === 'a' && !element.hasAttribute('href') ? '' : ROLES[tag];
  const role = attribute('role') || implied;
  const label = attribute('aria-label') || tidy(element.labels?.[0]?.textContent);
  const [text, placeholder] = [ownText(element), attribute('placeholder')];
  const name = label || attribute('alt') || (NAMED_BY_TEXT.test(role) && tidy(element.textContent));
  if (role && name) return { role: [role, name] };
  if (label && 'value' in element) return { label };
  if (placeholder) return { placeholder };
  if (text && element.localName !== 'label') return { text };
  if (attribute('data-testid')) return { testId: attribute('data-testid') };
  return role && !/^(none|presentation)$/.test(role) ? { role: [role, null] } : null;
}

/** @type {(parent: any, all: any[]) => any[]} */
function visible(parent, all) {
  for (let one = parent.firstElementChild; one; one = one.nextElementSibling) {
    const isHidden =
      one.hidden ||
      one.getAttribute('aria-hidden') === 'true' ||
      /display: none/.test(one.getAttribute('style'));
    if (all.length < MOST_ELEMENTS && !isHidden && !/^(script|style)$/.test(one.localName))
      visible(one, (all.push(one), all));
  }
  return all;
}

/**
 * @param {any} body
 * @returns {{element: any, query: Query | null, alike: any[]}[]} `alike` are all that the query finds.
 */
function survey(body) {
  /** @type {Map<string, any[]>} */
  const groups = new Map();
  return visible(body, []).map((element) => {
    const query = queryFor(element);
    const key = JSON.stringify(query);
    const isFit = query !== null && key.length < LONGEST_TEXT + 20;
    const alike = groups.get(key) ?? [];
    alike.push(element);
    groups.set(key, alike);
    return { element, query: isFit ? query : null, alike };
  });
}

/** @param {ReturnType<typeof survey>[number]} found The query for it alone. */
const single = ({ element, query, alike }) =>
  alike.length > 1 ? { nth: [query, alike.indexOf(element)] } : query;

/**
 * @param {any} body
 * @returns {import('./stage.js').Shown[]} What is there comes before its state, and its looks last.
 */
function factsOf(body) {
  /** @type {import('./stage.js').Shown[][]} */
  const [present, states, looks] = [[], [], []];
  for (const found of survey(body).filter(({ query }) => query)) {
    const { element, query, alike } = found;
    if (alike[0] === element) present.push([{ count: query }, alike.length]);
    const isBox = element.type === 'checkbox' || element.type === 'radio';
    const isField = /^(input|select|textarea)$/.test(element.localName);
    const names = [...(isField ? [isBox ? 'checked' : 'value'] : []), 'disabled'];
    for (const name of names.filter((one) => one in element))
      (element[name] ? states : looks).push([{ property: [single(found), name] }, element[name]]);
    for (const name of element
      .getAttributeNames()
      .filter((/** @type {string} */ one) => ATTRIBUTES.test(one)))
      (name === 'class' ? looks : states).push([
        { attribute: [single(found), name] },
        element.getAttribute(name),
      ]);
  }
  return [...present, ...states, ...looks];
}

module.exports = { survey, single, factsOf };
