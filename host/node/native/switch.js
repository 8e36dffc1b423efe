/* exported __testwrightMutants */

/**
 * Appended to each file with mutants in a copy of the package. A variable names the one that is on.
 * With none on, each that is reached goes to a log.
 * @param {string} log
 */
function __testwrightMutants(log) {
  const self = /** @type {any} */ (__testwrightMutants);
  if (self.made) return self.made;
  // Tests often replace the `fs` that `require` gives.
  const { appendFileSync } = (process.getBuiltinModule || require)('fs');
  const active = Number(process.env.TESTWRIGHT_MUTANT);
  /** @type {Record<string, any>} */
  const known = {};
  /** @param {number} mutant */
  const note = (mutant) => {
    if (active < 0 && !known[mutant]) appendFileSync(log, `${mutant}\n`);
    known[mutant] = true;
  };
  /** @type {(value: unknown, mutant: number) => unknown} */
  const value = (given, mutant) => (note(mutant), given);
  self.made = {
    active,
    tick() {},
    infect: (/** @type {number[]} */ ...all) => all.forEach(note),
    value,
    truth: value,
    /** @type {(left: unknown, operator: string, right: unknown, ...rivals: any[]) => unknown} */
    compute(left, operator, right, ...rivals) {
      for (let place = 0; place < rivals.length; place += 2) note(rivals[place]);
      if (!known[operator]) known[operator] = Function('a', 'b', `return a ${operator} b`);
      return known[operator](left, right);
    },
  };
  return self.made;
}
