// Makes a program's values and calls from the data that the host sends. No program is compiled:
// each piece of code in one is, once.
'use strict';

const { Callbacks } = require('./callbacks.js');
const { inFolder } = require('./folder.js');
const { ACTS } = require('./outside/acts.js');
const { createElement } = require('./outside/page.js');
const { Broken, elementOf } = require('./outside/react.js');
const { Stage } = require('./outside/stage.js');
const { createStub } = require('./outside/stubs.js');
const { world, pass } = require('./world.js');

/** @typedef {any} Data A JSON primitive, or a tag and its parts. The host's `encode.rs` has them. */

/** @typedef {[code: string | [act: string, key: string], isAwaited: boolean, receiver: Data, ...given: Data[]]} Step */

/** @typedef {[look: string, files: [string, string][] | null, isStaged: boolean, ...steps: Step[]]} Program */

/**
 * @typedef {object} Known One load of the package.
 * @property {(text: string) => any} compile
 * @property {Record<string, Function>} pieces By their code. A `Map` would be watched for hints.
 * @property {Map<unknown, number>} targets
 * @property {Map<number, unknown>} values The same the other way, with each name of a function.
 * @property {Map<unknown, string>} classes
 * @property {boolean} [isThorough] Whether every change to an argument is told.
 * @property {Record<string, any>} tools Those of the package's dependencies that acts need.
 */

class Builder {
  /** @type {unknown[]} What the recording callbacks have got. */
  calls = [];
  /** @type {unknown[][]} The same for the one that the test waits for. */
  dones = [];
  /** @type {unknown[]} */
  results = [];
  /** Whether the test waits for a callback, and whether a call before the last has one of ours. */
  ends = false;
  listens = false;
  callbacks = new Callbacks();
  /** @type {Function | undefined} */
  shared;
  stage = new Stage(this);
  /** @type {Data[]} The arguments of the step in hand. */
  given = [];
  /** @type {unknown} The one element that a program may pass. */
  element;

  /** @param {Known} known */
  constructor(known) {
    this.known = known;
  }

  /** @param {string} code An expression, in which `$r` is a receiver and `$` a list of arguments. */
  piece(code) {
    const { pieces, compile } = this.known;
    return (pieces[code] ??= compile(`($r, $, calls) => (${code})`));
  }

  /** @type {(data: Data) => any} */
  value(data) {
    if (!Array.isArray(data)) return data;
    const first = data[1];
    switch (data[0]) {
      case 'list':
        return this.values(first);
      case 'record':
        return Object.fromEntries(
          first.map((/** @type {Data} */ one) => [one[0], this.value(one[1])]),
        );
      case 'result':
        return this.results[first];
      case 'code':
        return this.piece(first)(null, this.values(data.slice(2)));
      case 'function': {
        const make = () => this.callbacks.watch(data[2], this.piece(first)(null, [], this.calls));
        return data[3] ? (this.shared ??= make()) : make();
      }
      case 'path':
        return inFolder(first);
      case 'element':
        return (this.element ??= createElement());
      case 'markup':
        return elementOf(this.stage, this.piece(first)(), this.value(data[2]));
      case 'broken':
        return elementOf(this.stage, Broken, {});
      case 'wrapped':
        return this.stage.wrapped;
      case 'stub':
        return (this.stage.stubs[first] ??= this.stub(data));
      case 'done':
        this.ends = true;
        return (/** @type {unknown[]} */ ...given) => void this.dones.push(given);
    }
    return undefined;
  }

  /** @param {Data} data */
  stub([, number, manner, isEffect, ...answers]) {
    const { calls } = (this.stage.asked[number] = { calls: [], isEffect });
    const makers = answers.map((/** @type {Data} */ one) => () => this.value(one));
    return createStub(manner, makers, calls);
  }

  /** Gives what makes the arguments of the step in hand anew, as each render does. */
  remaker() {
    const { given } = this;
    return () => this.values(given);
  }

  /** @param {Data[]} all */
  values(all) {
    return all.map((one) => this.value(one));
  }

  /** @type {(step: Step, given: unknown[]) => unknown} `given` starts with the receiver. */
  call(step, given) {
    const [code] = step;
    if (typeof code === 'string') return this.piece(code)(given[0], given.slice(1));
    this.given = step.slice(3);
    return ACTS[code[0]](this.stage, code[1], given);
  }

  /**
   * Runs the steps that are left, but for the last.
   * @param {Step[]} steps
   * @returns {unknown[]} That one's receiver and arguments.
   */
  prepare(steps) {
    for (const step of steps.slice(this.results.length, -1)) this.take(step);
    this.listens = this.ends || this.callbacks.records();
    return this.values(steps[steps.length - 1].slice(2));
  }

  /** @param {Step} step */
  take(step) {
    this.results.push(this.call(step, this.values(step.slice(2))));
  }

  /**
   * Runs the steps as far as the last that is waited for.
   * @param {Step[]} steps
   */
  async wait(steps) {
    for (const step of steps.slice(0, steps.findLastIndex((one) => one[1]) + 1)) {
      this.take(step);
      if (!step[1]) continue;
      let isOver = false;
      const result = Promise.resolve(this.results.at(-1));
      const end = () => (isOver = true);
      result.then(end, end);
      await pass(() => isOver, true);
      if (!isOver) throw new Error('it never ends');
      this.results.splice(-1, 1, await result);
      world.drifts = false;
    }
  }
}

module.exports = { Builder };
