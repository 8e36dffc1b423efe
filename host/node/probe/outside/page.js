// The page around what is rendered: its storage, its title, and the events that a user causes.
'use strict';

const { wrap } = require('../../runner/wrap.js');
const { factsOf, single, survey } = require('./elements.js');
const { Stage } = require('./stage.js');

const AREAS = ['localStorage', 'sessionStorage'];

const MOST_TARGETS = 4;

/** React listens for the first two itself. The others say nothing without their fields. */
const UNFIRED = ['error', 'selectionchange', 'storage', 'message'];

const page = /** @type {any} */ (globalThis);

/** @type {Map<string, [event: string, query: string]>} What has been listened for in this run. */
const heard = new Map();

/** @type {Set<string>} The entries that have been looked up in this run. */
const sought = new Set();

/** @type {string[]} The names of the root's attributes. */
let atFirst = [];
let isWatched = false;

/** @type {(target: any, query: string) => any} */
function overhear(target, query) {
  wrap(target, 'addEventListener', (original, given) => {
    const [event] = given;
    if (typeof event === 'string' && !UNFIRED.includes(event))
      heard.set(event + query, [event, query]);
    return original(...given);
  });
  return target;
}

function watchPage() {
  [isWatched, atFirst] = [true, page.document.documentElement.getAttributeNames()];
  overhear(page, 'window');
  overhear(page.document, 'body');
  const { prototype } = page.Storage;
  prototype.getItem = new Proxy(prototype.getItem, {
    apply(target, self, [key]) {
      const entry = `${AREAS.find((area) => page[area] === self)} ${key}`;
      const value = Reflect.apply(target, self, [key]);
      if (value === null) Stage.need('stored', entry);
      return (sought.add(entry), value);
    },
  });
}

/** An element for a program to pass, as for a ref. */
const createElement = () => overhear(page.document.createElement('div'), 'element');

/** @returns {{name: string, value: string}[]} Those that the root has got since the page opened. */
const newAttributes = () =>
  Array.from(page.document.documentElement.attributes).filter((one) => !atFirst.includes(one.name));

/** @returns {import('./stage.js').Shown[]} */
function ofDocument() {
  const { title, body } = page.document;
  /** @type {import('./stage.js').Shown[]} */
  const shown = AREAS.flatMap((area) =>
    Object.entries(page[area]).map(
      /** @returns {import('./stage.js').Shown} */
      ([key, value]) => [{ stored: `${area} ${key}` }, value],
    ),
  );
  if (title) shown.push(['title', title]);
  for (const { name, value } of newAttributes())
    if (value) shown.push([{ attribute: ['root', name] }, value]);
  for (const name of Array.from(body.style))
    shown.push([{ style: name }, body.style.getPropertyValue(name)]);
  return [...shown, ...factsOf(body)];
}

/** @param {Stage} stage Has it watch the page, and leave it empty. */
function openPage(stage) {
  if (stage.watchers.includes(ofDocument)) return;
  if (!isWatched) watchPage();
  const trip = () => (stage.isAbsurd ||= !stage.hasBoundary);
  page.addEventListener('error', trip);
  stage.watchers.push(ofDocument);
  stage.undoings.push(() => {
    const { document } = page;
    page.removeEventListener('error', trip);
    for (const all of [heard, sought, ...AREAS.map((area) => page[area])]) all.clear();
    if (document.title) document.title = '';
    for (const { name } of newAttributes()) document.documentElement.removeAttribute(name);
    document.body.removeAttribute('style');
    if (document.body.firstChild) document.body.replaceChildren();
  });
}

/** @type {(element: any) => string[]} The events for which React has a handler on it. */
function eventsOf(element) {
  const props = element[Object.keys(element).find((key) => key.startsWith('__reactProps')) ?? ''];
  const names = Object.keys(props ?? {}).filter((key) => /^on[A-Z]/.test(key) && props[key]);
  const isBox = element.type === 'checkbox' || element.type === 'radio';
  return names.map((name) => (isBox && name === 'onChange' ? 'click' : name.slice(2)));
}

/**
 * @param {Stage} stage
 * @returns {string[]} The key of a `fire` step for each thing that a user could do now.
 */
function eventKeys({ rendered }) {
  const known = Object.keys(rendered?.library.fireEvent ?? {});
  /** @type {(event: string, query: unknown) => string} With whether `fireEvent` has it by name. */
  const keyOf = (event, query) => {
    const name = known.find((one) => one.toLowerCase() === event.toLowerCase());
    return JSON.stringify([name ?? event, Boolean(name), query]);
  };
  const all = survey(page.document.body);
  const found = all.filter(({ query, isHidden }) => query && !isHidden);
  const keys = all.flatMap(({ element }) => {
    // A user reaches a handler through anything inside its element, and a form through its button.
    const inside = found.filter((one) => element.contains(one.element));
    const button = inside.find((one) => one.element.type === 'submit');
    return eventsOf(element).flatMap((event) => {
      if (event === 'Submit' && button) return [keyOf('click', single(button))];
      // One that has no query of its own listens for its parts.
      const count = inside[0]?.element === element ? 1 : MOST_TARGETS;
      return inside.slice(0, count).map((one) => keyOf(event, single(one)));
    });
  });
  return [...new Set([...keys, ...[...heard.values()].map((pair) => keyOf(...pair))])];
}

/** @type {Record<string, import('./stage.js').Act>} */
const acts = {
  stored(stage, entry, [, value]) {
    const [area, ...key] = entry.split(' ');
    openPage(stage);
    page[area].setItem(key.join(' '), typeof value === 'string' ? value : JSON.stringify(value));
    stage.uses.push(() => sought.has(entry));
  },
  fire(stage, key, [{ library }, text]) {
    const [event, isKnown, query] = JSON.parse(key);
    const whole = { window: page, body: page.document.body, element: stage.builder.element };
    const isIt = (/** @type {any} */ one) => JSON.stringify(single(one)) === JSON.stringify(query);
    const target = Reflect.get(whole, query) ?? survey(page.document.body).find(isIt)?.element;
    const pressed = () => ({
      key: text,
      code: /^[a-z]$/.test(text) ? `Key${text.toUpperCase()}` : text,
    });
    const init =
      text === undefined ? {} : /^key/.test(event) ? pressed() : { target: { value: text } };
    stage.isAbsurd ||= !target;
    return stage.perform(() =>
      isKnown
        ? library.fireEvent[event](target, init)
        : library.fireEvent(target, new page.Event(event)),
    );
  },
};

module.exports = { acts, openPage, eventKeys, createElement };
