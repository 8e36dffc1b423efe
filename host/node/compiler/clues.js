// Finds the constants in and beside a mutant. One of them is often the input that shows it.
'use strict';

const { types: t } = require('@babel/core');

/** In characters. */
const NEAR = 60;

/** @typedef {{text: string} | {pattern: string} | {number: number}} Clue */

/**
 * @param {import('@babel/core').types.Node} node
 * @returns {Clue | null}
 */
function clueOf(node) {
  const key = t.isObjectProperty(node) && t.isIdentifier(node.key) ? node.key.name : null;
  const text = t.isStringLiteral(node) ? node.value : key;
  if (text !== null) return text.length < 80 && text.isWellFormed() ? { text } : null;
  if (t.isRegExpLiteral(node)) return { pattern: node.pattern.toWellFormed() };
  return t.isNumericLiteral(node) && Number.isFinite(node.value) ? { number: node.value } : null;
}

/**
 * @param {import('@babel/core').types.File} root
 * @returns {(start: number, end: number) => Clue[]} Those inside come first.
 */
function cluesIn(root) {
  /** @type {[number, Clue][]} */
  const all = [];
  t.traverseFast(root, (node) => {
    const clue = clueOf(node);
    if (clue) all.push([node.start ?? 0, clue]);
  });
  all.sort(([a], [b]) => a - b);
  /** @param {number} offset */
  function firstFrom(offset) {
    let [low, high] = [0, all.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = all[middle][0] < offset ? [middle + 1, high] : [low, middle];
    }
    return low;
  }
  return (start, end) => {
    const [first, last] = [firstFrom(start), firstFrom(end)];
    const inside = all.slice(first, Math.min(last, first + 4));
    const beside = [...all.slice(Math.max(0, first - 2), first), ...all.slice(last, last + 1)];
    const near = beside.filter(([at]) => at > start - NEAR && at < end + NEAR);
    return [...inside, ...near].map(([, clue]) => clue);
  };
}

module.exports = { cluesIn };
