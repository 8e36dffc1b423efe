// What one program has set up of the outside, what it does there, and what that then shows.
'use strict';

const { fuel } = require('../../fuel.js');
const { hint } = require('../signs.js');

/** @typedef {[fact: unknown, value: unknown]} Shown The host's `Fact` has the same tags. */

/**
 * @callback Act One step of a program. The host's `Act` has the same names.
 * @param {Stage} stage
 * @param {string} key
 * @param {any[]} given Its receiver, then its arguments.
 * @returns {unknown}
 */

class Stage {
  /** @type {{calls: unknown[][], isEffect: boolean}[]} By the host's number for each stub. */
  asked = [];
  /** @type {Function[]} By the same numbers. */
  stubs = [];
  /** @type {number[]} The steps whose work went on in promises, which a test must wait for. */
  settling = [];
  /** @type {(() => boolean)[]} For each scene, whether the package has had any use for it. */
  uses = [];
  /** @type {(() => Shown[])[]} */
  watchers = [];
  /** @type {(() => unknown)[]} */
  undoings = [];
  /** @type {import('./react.js').Rendered | null} */
  rendered = null;
  /** @type {unknown} The component that is put around what is rendered. */
  provider = undefined;
  /** @type {unknown} What that has been given to render. */
  wrapped = undefined;
  /** Whether a component catches errors, so that React's complaints of those are no fault. */
  hasBoundary = false;
  /** Whether a dependency has refused the program's values, or the package has tripped over them. */
  isAbsurd = false;

  /** @param {import('../build.js').Builder} builder */
  constructor(builder) {
    this.builder = builder;
  }

  /** @param {() => unknown} work What a test does at once. It is then given time for its promises. */
  async perform(work) {
    const step = this.builder.results.length;
    this.around(() => void work());
    await this.settle(step);
  }

  /** @param {() => unknown} work */
  around(work) {
    return this.rendered ? this.rendered.library.act(work) : work();
  }

  /** @param {number} step */
  async settle(step) {
    const used = fuel.used;
    await this.around(async () => {
      for (let turn = 0; turn < 20; turn++) await null;
    });
    if (fuel.used > used) this.settling.push(step);
  }

  /**
   * Tells the host of a scene that would give the package what it has looked for.
   * @type {(act: string, key?: unknown) => void}
   */
  static need = (act, key = '') => hint('need', act, key);

  shown() {
    return this.watchers.flatMap((watcher) => watcher());
  }

  hasIdleScene() {
    return this.uses.some((isUsed) => !isUsed());
  }

  strike() {
    for (const undo of this.undoings.splice(0).reverse()) undo();
  }
}

module.exports = { Stage };
