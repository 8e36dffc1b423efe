// Scores the share of written files that are short.
import { setting } from './sdk/js/plugin.js';

/** @param {import('./sdk/js/plugin.js').Step} step */
export function evaluate(step) {
  const { files } = step.document();
  let long = 0;
  for (const { path, after } of files) {
    const lines = (after ?? '').split('\n').length - 1;
    if (lines <= setting('lines')) continue;
    step.annotate(`${path} has ${lines} lines`);
    long++;
  }
  return 1 - long / Math.max(files.length, 1);
}
