'use strict';

/**
 * Writes a price in cents as dollars.
 * @param {number} cents
 * @returns {string}
 */
function label(cents) {
  return cents === 0 ? 'free' : `$${(cents / 100).toFixed(2)}`;
}

module.exports = { label };
