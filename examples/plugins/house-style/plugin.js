// Asks for tests that follow a team's conventions.
import { setting } from './sdk/js/plugin.js';

/** @typedef {import('./sdk/js/plugin.js').Message} Message */

/**
 * The fence is longer than any inside the code, which therefore cannot close it.
 * @param {string} code
 */
function fenced(code) {
  const longest = Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${code}\n${fence}`;
}

/**
 * @param {import('./sdk/js/plugin.js').Prompt} prompt
 * @returns {Message[]}
 */
export function render(prompt) {
  const target = prompt.target();
  const rules = [...target.rules(), ...setting('conventions')].map((rule) => `- ${rule}`);
  const role = `You write ${target.framework()} tests in ${target.language()}, as one block of code.`;
  const request = [
    `From \`${target.module()}\`, test \`${target.signature()}\`.`,
    ...prompt
      .sections()
      .map(({ title, text, isCode }) => `${title}:\n${isCode ? fenced(text) : text}`),
  ];
  /** @type {Message[]} */
  const start = [{ role: 'assistant', text: `\`\`\`${target.language()}\n${target.opening()}` }];
  if (!prompt.modelContinues()) request.push(`Begin like this:\n${fenced(target.opening())}`);
  return [
    { role: 'system', text: [role, ...rules].join('\n') },
    { role: 'user', text: request.join('\n\n') },
    ...(prompt.modelContinues() ? start : []),
  ];
}
