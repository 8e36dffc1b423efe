// Functions that record their calls and give set answers, as the runners' mock functions do.
'use strict';

const { originals } = require('../callbacks.js');
const { replyWith } = require('./reply.js');

const MOST_CALLS = 30;

/** @param {unknown} answer */
function given(answer) {
  if (answer instanceof Error) throw answer;
  return answer;
}

/** @type {Record<string, (answer: any, args: any[]) => unknown>} By the host's `Manner`. */
const MANNERS = {
  returns: given,
  constructs: given,
  resolves: async (answer) => given(answer),
  callsBack: (answer, args) =>
    args.at(-1)(...(answer instanceof Error ? [answer] : [null, answer])),
  responds: replyWith,
};

/**
 * @param {string} manner
 * @param {(() => unknown)[]} answers For one call after another. The last is for all the rest.
 * @param {unknown[][]} calls
 */
function createStub(manner, answers, calls) {
  function stub(/** @type {unknown[]} */ ...args) {
    if (calls.push(args) > MOST_CALLS) throw new RangeError('it is called without end');
    const answer = answers[Math.min(calls.length, answers.length) - 1];
    return answer && MANNERS[manner](answer(), args);
  }
  originals.set(stub, stub);
  return stub;
}

/** @param {unknown[]} args Whether they are those of a statement that only reads. */
const isQuery = ([first]) =>
  /^\s*select\b/i.test(typeof first === 'string' ? first : Object(first).text);

module.exports = { createStub, isQuery };
