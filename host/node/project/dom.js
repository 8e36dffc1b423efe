// Makes the globals of a page, from the package's own jsdom or happy-dom.
'use strict';

const { pathToFileURL } = require('node:url');

/** Node has these too, but a page's objects accept only the page's own. */
const OF_THE_PAGE =
  /^(\w*Event|EventTarget|Blob|File|FormData|DOMException|navigator|Navigator|\w*Storage)$/;

/**
 * @param {import('./manner.js').Manner} manner
 * @param {import('../loader.js').Surroundings['importModule']} importModule
 */
function createDom({ tools, url }, importModule) {
  /** @type {Map<string, any>} One of each, since a library keeps the first document that it sees. */
  const pages = new Map();
  /** @type {Map<string, PropertyDescriptor | undefined>} */
  const replaced = new Map();
  /** @type {any} */
  let shown = null;

  /** @param {string} name */
  async function open(name) {
    const file = tools[name];
    if (!file) throw new Error(`the test environment ${name} is not installed`);
    const { JSDOM, VirtualConsole, Window } = await importModule(pathToFileURL(file).href);
    if (!JSDOM) return new Window({ url });
    const options = { url, pretendToBeVisual: true, virtualConsole: new VirtualConsole() };
    return new JSDOM('<!DOCTYPE html>', options).window;
  }

  /** @type {(key: string, value: () => unknown) => void} */
  function define(key, value) {
    replaced.set(key, Object.getOwnPropertyDescriptor(globalThis, key));
    /** @param {unknown} given */
    const set = (given) => void (value = () => given);
    Object.defineProperty(globalThis, key, { get: () => value(), set, configurable: true });
  }

  /** @param {any} page */
  function spread(page) {
    const selves = ['window', 'self', 'top', 'parent'];
    const keys = new Set(Object.getOwnPropertyNames(page));
    for (const key in page) keys.add(key);
    for (const key of ['addEventListener', 'removeEventListener', 'dispatchEvent']) keys.add(key);
    for (const key of keys) {
      const isNodes = key in globalThis && !OF_THE_PAGE.test(key);
      if (isNodes || key.startsWith('_') || selves.includes(key)) continue;
      const isMethod = /^[a-z]/.test(key) && typeof page[key] === 'function';
      const method = isMethod ? page[key].bind(page) : null;
      define(key, () => method ?? page[key]);
    }
    for (const key of selves) define(key, () => globalThis);
    Object.defineProperty(page.document, 'defaultView', { value: globalThis, configurable: true });
  }

  return {
    /** @param {string | null} name With an empty page. Null is for Node alone. */
    async show(name) {
      for (const [key, was] of replaced) {
        if (was) Object.defineProperty(globalThis, key, was);
        else Reflect.deleteProperty(globalThis, key);
      }
      replaced.clear();
      if (shown) shown.document.body.innerHTML = '';
      for (const storage of shown ? [shown.localStorage, shown.sessionStorage] : [])
        storage.clear();
      if (name && !pages.has(name)) pages.set(name, await open(name));
      shown = name && pages.get(name);
      if (shown) spread(shown);
    },
  };
}

module.exports = { createDom };
