// Puts numbers, code and commands into the page's sentences.

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) =>
  `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : noun.endsWith('ch') ? 'es' : 's'}`;

/** In characters, of a piece of code and of what is kept before the place where two differ. */
const [LONGEST_CODE, CONTEXT] = [90, 30];

/**
 * A mutant's old and new code, each on one line. Long ones are cut around their first difference.
 * @param {import('./results.js').Mutant} mutant
 */
export function excerpts({ original, replacement }) {
  const sides = [original, replacement].map((code) => [...code.replace(/\s+/g, ' ')]);
  const differs = sides[0].findIndex((character, place) => character !== sides[1][place]);
  const shared = differs < 0 ? sides[0].length : differs;
  const isLong = sides.some((side) => side.length > LONGEST_CODE);
  const start = isLong ? Math.max(shared - CONTEXT, 0) : 0;
  const end = start + LONGEST_CODE;
  return sides.map(
    (side) =>
      `${start > 0 ? '…' : ''}${side.slice(start, end).join('')}${side.length > end ? '…' : ''}`,
  );
}

/**
 * One word of a command that the reader will paste into a shell.
 * @param {string} word
 */
export const shellWord = (word) =>
  /^[\w./:=@+,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
