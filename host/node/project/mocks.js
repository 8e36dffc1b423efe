// The modules that a test or a set-up file has replaced, as with `vi.mock` and `jest.mock`.
'use strict';

const { existsSync } = require('node:fs');
const path = require('node:path');

class Mocks {
  /** @type {Map<string, {make: Function | undefined, made?: unknown}>} By module. */
  all = new Map();
  /** The file that is loading or running, from which names are resolved. */
  from = '';
  /** The loader fills these in. */
  loader = {
    /** @type {(specifier: string, from: string) => string} */
    locate: (specifier) => specifier,
    /** @type {(id: string) => any} With no regard to mocks. A promise, under Vite. */
    load: () => {},
    forget: () => {},
  };
  /** @type {() => Function} Makes one of the runner's mock functions. */
  spy = () => () => {};

  /** @param {string} specifier */
  idOf = (specifier) => this.loader.locate(specifier, this.from);

  /** @type {(specifier: string, make?: unknown) => void} */
  mock = (specifier, make) =>
    void this.all.set(this.idOf(specifier), {
      make: typeof make === 'function' ? make : undefined,
    });

  /** @param {string} specifier */
  unmock = (specifier) => void this.all.delete(this.idOf(specifier));

  /** @param {string} specifier */
  actual = (specifier) => this.loader.load(this.idOf(specifier));

  forget = () => {
    for (const mock of this.all.values()) delete mock.made;
    this.loader.forget();
  };

  /** @param {string} id One that is mocked. */
  get(id) {
    const mock = this.all.get(id) ?? { make: undefined };
    if ('made' in mock) return mock.made;
    const written = path.join(path.dirname(id), '__mocks__', path.basename(id));
    if (mock.make) return (mock.made = mock.make(() => this.loader.load(id)));
    if (existsSync(written)) return (mock.made = this.loader.load(written));
    const real = this.loader.load(id);
    const blank = (/** @type {unknown} */ value) => this.blank(value, new Map());
    return (mock.made = real instanceof Promise ? real.then(blank) : blank(real));
  }

  /**
   * The same shape, with mock functions that do nothing.
   * @param {any} value
   * @param {Map<unknown, unknown>} seen
   * @returns {unknown}
   */
  blank(value, seen) {
    if (Array.isArray(value)) return [];
    if (Object(value) !== value) return value;
    if (seen.has(value)) return seen.get(value);
    /** @type {any} */
    const copy = typeof value === 'function' ? this.spy() : {};
    seen.set(value, copy);
    /** @type {(from: any, to: any) => void} */
    const fill = (from, to) => {
      const ends = [null, undefined, Object.prototype, Function.prototype];
      for (let holder = from; !ends.includes(holder); holder = Object.getPrototypeOf(holder)) {
        for (const [key, about] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
          if (key in to || /^(arguments|caller)$/.test(key)) continue;
          if (!about.get || holder === from)
            to[key] = this.blank(about.get?.call(from) ?? about.value, seen);
        }
      }
    };
    fill(value, copy);
    if (typeof value === 'function') fill(value.prototype, copy.prototype);
    return copy;
  }
}

module.exports = { Mocks };
