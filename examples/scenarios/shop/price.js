'use strict';

/**
 * Takes a percentage off a price in cents, and rounds to whole cents.
 * @param {number} cents
 * @param {number} percent from 0 to 100
 * @returns {number}
 */
function discount(cents, percent) {
  if (percent < 0 || percent > 100) throw new RangeError('percent must be from 0 to 100');
  return Math.round((cents * (100 - percent)) / 100);
}

/**
 * The postage for an order, in cents. From 5000 cents on it is free.
 * @param {number} cents
 * @returns {number}
 */
function postage(cents) {
  return cents >= 5000 ? 0 : 495;
}

module.exports = { discount, postage };
