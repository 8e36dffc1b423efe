// Notes the use of random numbers, and draws them from a seed.
'use strict';

const { caller } = require('./caller.js');
const { wrap } = require('./wrap.js');

/** How many draws at the start of each case are held to the run's range. */
const STEERED = 3;

/**
 * @param {{seed: number, low: number, high: number}} plan
 * @param {(source: 'chance' | 'id') => void} touch
 */
function watchChance({ seed, low, high }, touch) {
  let state = seed;
  let [drawn, isLoading] = [0, true];

  function word() {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return (mixed ^ (mixed >>> 16)) >>> 0;
  }

  /** A dependency that draws as it loads makes a name or a key of that. */
  const isForDependency = () => isLoading && /\/node_modules\//.test(caller());

  function draw() {
    touch(isForDependency() ? 'id' : 'chance');
    const value = (word() * 2 ** 20 + (word() >>> 12)) / 2 ** 52;
    return drawn++ < STEERED ? low + value * (high - low) : value;
  }

  /** @param {ArrayBufferView} view */
  function fill(view) {
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    for (let i = 0; i < bytes.length; i++) bytes[i] = draw() * 256;
    return view;
  }

  wrap(Math, 'random', draw);

  let watchingCrypto = false;
  // Loading `node:crypto` is slow, so this waits until something asks for it.
  function watchCrypto() {
    if (watchingCrypto) return;
    watchingCrypto = true;
    const crypto = require('node:crypto');
    /** @type {Parameters<typeof wrap>[2]} */
    const note = (original, given) => (touch('id'), original(...given));
    /** @type {Parameters<typeof wrap>[2]} */
    const refill = (original, given) => {
      const result = note(original, given);
      return ArrayBuffer.isView(result) ? fill(result) : result;
    };
    for (const name of ['randomUUID', 'randomFill', 'randomFillSync']) wrap(crypto, name, note);
    wrap(crypto, 'randomBytes', refill);
    wrap(crypto, 'randomInt', (original, given) => {
      if (note(original, given) === undefined) return undefined;
      const [min, max] = given[1] === undefined ? [0, given[0]] : given;
      return min + Math.floor(draw() * (max - min));
    });
    const web = Object.getPrototypeOf(crypto.webcrypto);
    wrap(web, 'getRandomValues', refill);
    wrap(web, 'randomUUID', note);
  }

  const global = Object.getOwnPropertyDescriptor(globalThis, 'crypto');
  Object.defineProperty(globalThis, 'crypto', {
    ...global,
    get: () => (watchCrypto(), global?.get?.call(globalThis)),
  });

  return { watchCrypto, beginCase: () => void ([drawn, isLoading] = [0, false]) };
}

module.exports = { watchChance };
