// Asks for tests in one message.
import { setting } from './sdk/js/plugin.js';

/**
 * @param {import('./sdk/js/plugin.js').Prompt} prompt
 * @returns {import('./sdk/js/plugin.js').Message[]}
 */
export function render(prompt) {
  const target = prompt.target();
  const parts = [
    `In one block of code, test \`${target.signature()}\`. ${setting('advice')}`,
    ...prompt.sections().map(({ title, text }) => `${title}:\n${text}`),
    `The file begins like this:\n${target.opening()}`,
  ];
  return [{ role: 'user', text: parts.join('\n\n') }];
}
