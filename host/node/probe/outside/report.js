// Says what a run has asked of the outside, and what the outside then shows.
'use strict';

const { Describer } = require('../describe.js');
const { clockHints } = require('./clock.js');
const { seamHints } = require('./seams.js');
const { isQuery } = require('./stubs.js');

/** Of one stub. */
const MOST_CALLS = 6;

/** Tests that are about a page or a response assert no more than these. */
const MOST_FACTS = 60;

class Report {
  isJunk = false;

  /**
   * @param {import('./stage.js').Stage} stage
   * @param {Map<unknown, string>} classes
   */
  constructor(stage, classes) {
    this.stage = stage;
    this.classes = classes;
  }

  /** @param {unknown} value */
  describe(value) {
    const describer = new Describer(this.classes);
    const seen = describer.describe(value);
    this.isJunk ||= describer.junk;
    return seen;
  }

  shown() {
    const all = this.stage.shown().slice(0, MOST_FACTS);
    return all.map(([fact, value]) => [fact, this.describe(value)]);
  }

  /** For each stub, how often it was called, and with what if those calls are effects. */
  asked() {
    return Array.from(this.stage.asked, (one) => {
      const { calls = [], isEffect = false } = one ?? {};
      const isTold = isEffect && !(calls.length > 0 && calls.every(isQuery));
      const told = calls.slice(0, isTold ? MOST_CALLS : 0);
      const described = told.map((given) => given.slice(0, 8).map((one) => this.describe(one)));
      return [calls.length, isTold ? described : null];
    });
  }
}

/** @type {(hasEnded: boolean, error: unknown) => unknown[][]} Hints at the scenes that would take the run further. */
const sceneHints = (hasEnded, error) => [
  ...seamHints(hasEnded, error instanceof Error ? error.message : ''),
  ...clockHints(),
];

module.exports = { Report, sceneHints };
