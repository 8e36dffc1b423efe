// Gives the model a piece of advice after a test fails.
import { setting, text } from './sdk/js/plugin.js';

/** @param {import('./sdk/js/plugin.js').Turn} turn */
export function refine(turn) {
  const prompt = turn.prompt();
  // Without this check, it would propose the same thing after every failure.
  if (!prompt.has('{{name}}/advice')) {
    const section = text('{{name}}/advice', 'Advice', setting('advice'));
    turn.propose(prompt.withoutRetry().withSection(section));
  }
}
