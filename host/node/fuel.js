// Ends endless code by counting its calls and the turns of its loops.
'use strict';

const ENDLESS = Object.freeze({ endless: true });

const fuel = {
  used: 0,
  limit: Infinity,
  /** Asked once, at the limit, for a higher one. */
  extend: /** @type {(() => number) | null} */ (null),
};

/** It goes on throwing, so no `catch` can keep a loop alive. */
function tick() {
  if (++fuel.used <= fuel.limit) return;
  [fuel.limit, fuel.extend] = [fuel.extend?.() ?? fuel.limit, null];
  if (isSpent()) throw ENDLESS;
}

function refill(limit = fuel.limit) {
  fuel.used = 0;
  fuel.limit = limit;
}

const isSpent = () => fuel.used > fuel.limit;

/** @param {number} usual What the same work takes with no mutant. */
const allowance = (usual) => 60_000 + 100 * usual;

module.exports = { fuel, tick, refill, isSpent, allowance };
