'use strict';

/**
 * Limits a number to a range.
 * @param {number} value
 * @param {number} min
 * @param {number} max
 * @returns {number}
 */
function clamp(value, min, max) {
  if (min > max) throw new RangeError('min is above max');
  return Math.min(Math.max(value, min), max);
}

/**
 * Turns a title into lower-case words joined by hyphens.
 * @param {string} title
 * @returns {string}
 */
function slugify(title) {
  const words = title.toLowerCase().match(/[a-z0-9]+/g);
  return words ? words.join('-') : '';
}

/**
 * Splits an array into arrays of `size` items. The last one may be shorter.
 * @template T
 * @param {T[]} items
 * @param {number} size
 * @returns {T[][]}
 */
function chunk(items, size) {
  if (size < 1) throw new RangeError('size must be at least 1');
  const chunks = [];
  for (let start = 0; start < items.length; start += size) {
    chunks.push(items.slice(start, start + size));
  }
  return chunks;
}

module.exports = { clamp, slugify, chunk };
