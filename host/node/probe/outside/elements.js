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

const ATTRIBUTES =
  /^(aria-(?!label|describedby|controls|hidden|live)|data-state$|(href|src|class)$)/;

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

/** @type {(element: any) => string} */
function roleOf(element) {
  const tag = element.localName === 'input' ? element.type : element.localName;
  const implied = tag === 'a' && !element.hasAttribute('href') ? '' : ROLES[tag];
  return tidy(element.getAttribute('role')) || implied;
}

/** @type {(element: any, isHidden: boolean) => Query[]} All that find it, the best first. */
function queriesFor(element, isHidden) {
  const attribute = (/** @type {string} */ name) => tidy(element.getAttribute(name));
  const role = isHidden ? '' : roleOf(element);
  const label = attribute('aria-label') || tidy(element.labels?.[0]?.textContent);
  const [text, placeholder] = [ownText(element), attribute('placeholder')];
  const name = label || attribute('alt') || (NAMED_BY_TEXT.test(role) && tidy(element.textContent));
  return [
    role && name && { role: [role, name] },
    label && 'value' in element && { label },
    placeholder && { placeholder },
    /[^\p{Cf}\s]/u.test(text) && element.localName !== 'label' && { text },
    attribute('data-testid') && { testId: attribute('data-testid') },
    role && !/^(none|presentation)$/.test(role) && { role: [role, null] },
  ].flatMap((one) => one || []);
}

/** @type {(parent: any, isAway: boolean, all: [any, boolean][]) => [any, boolean][]} Each with whether it is hidden. */
function descendants(parent, isAway, all) {
  for (let one = parent.firstElementChild; one; one = one.nextElementSibling) {
    const isHidden = isAway || one.hidden || /(^|; ?)display: none/.test(one.getAttribute('style'));
    const isForEyes = one.getAttribute('aria-hidden') === 'true';
    if (all.length < MOST_ELEMENTS && !isForEyes && !/^(script|style)$/.test(one.localName))
      descendants(one, isHidden, (all.push([one, isHidden]), all));
  }
  return all;
}

/**
 * @param {any} body
 * @returns {{element: any, isHidden: boolean, query: Query | null, alike: any[]}[]} `alike` are all
 *   that the query finds.
 */
function survey(body) {
  /** @type {Map<string, any[]>} */
  const groups = new Map();
  return descendants(body, false, []).map(([element, isHidden]) => {
    const queries = queriesFor(element, isHidden);
    const keys = queries.map((one) => JSON.stringify(one));
    const [alike = []] = keys.map((key) => {
      const group = groups.get(key) ?? [];
      return (group.push(element), groups.set(key, group), group);
    });
    const isFit = keys[0]?.length < LONGEST_TEXT + 20;
    return { element, isHidden, query: isFit ? queries[0] : null, alike };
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
  const counted = new Set();
  const all = survey(body);
  for (const found of all.filter(({ query }) => query)) {
    const { element, isHidden, query, alike } = found;
    if (!counted.has(alike)) present.push([{ count: query }, alike.length]);
    counted.add(alike);
    if (Object(query).text) (isHidden ? states : looks).push([{ hidden: single(found) }, isHidden]);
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
  // A screen reader announces these, so their role matters beside their text.
  for (const role of ['alert', 'status']) {
    const own = all.filter((one) => !one.isHidden && roleOf(one.element) === role);
    if (own.some(({ query }) => Object(query).text))
      present.push([{ count: { role: [role, null] } }, own.length]);
  }
  return [...present, ...states, ...looks];
}

module.exports = { survey, single, factsOf };
