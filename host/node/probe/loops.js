// Gives up early on a run that is caught in a loop which seldom ends.
'use strict';

const { fuel, refill } = require('../fuel.js');
const goals = require('./goals.js');

/** After this much fuel, the goals that have run so often say which loop a run is in. */
const [FIRST_FUEL, OFTEN] = [3000, 60];

/** A loop in debt still gets all the fuel once in so many runs. */
const SELDOM = 16;

/** @type {Map<string, number>} By loop: runs that never ended, less those that did. */
const debts = new Map();

/**
 * Fills the fuel for one run.
 * @param {number} limit
 * @returns {(ended: boolean) => void} To be told how the run went.
 */
function ration(limit) {
  /** @type {string | undefined} */
  let loop;
  let debt = 0;
  refill(FIRST_FUEL);
  fuel.extend = () => {
    loop = goals.busy(OFTEN).join();
    debt = debts.get(loop) ?? 0;
    return debt <= 0 || debt % SELDOM === 1 ? limit : FIRST_FUEL;
  };
  return (ended) => {
    fuel.extend = null;
    if (loop !== undefined) debts.set(loop, ended ? Math.min(debt, 0) - 1 : debt + 1);
  };
}

module.exports = { ration };
