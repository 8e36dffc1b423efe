// Turns the functions of a plugin into the exports of its component.
import './plugin.js';
import { shapes } from './shapes.js';

/**
 * @typedef {object} Plugin
 * @property {(turn: import('./api.js').Turn) => void} [refine]
 * @property {(prompt: import('./api.js').Prompt) => import('./api.js').Message[]} [render]
 * @property {(prompt: import('./api.js').Prompt, answer: string) => string[]} [extract]
 * @property {(run: import('./api.js').Run) => void} [collect]
 * @property {(step: import('./api.js').Step) => number} [evaluate]
 */

/** @param {Plugin} plugin */
export function exportsOf(plugin) {
  /** @type {Plugin} */
  const whole = { extract: (prompt, answer) => prompt.target().findCode(answer), ...plugin };

  /** @type {(name: keyof Plugin, shape?: import('./shapes.js').Shape) => (...given: unknown[]) => unknown} */
  const guarded =
    (name, shape) =>
    (...given) => {
      try {
        if (!whole[name]) throw new Error(`plugin.js does not export \`${name}\``);
        const result = Reflect.apply(whole[name], undefined, given);
        if (result instanceof Promise) throw new Error(`\`${name}\` cannot be async`);
        if (!shape) return undefined;
        if (!shape[1](result)) throw new TypeError(`\`${name}\` must return ${shape[0]}`);
        return result;
      } catch (error) {
        const frames = error instanceof Error ? (error.stack ?? '').split('\n') : [];
        const own = frames.find((frame) => frame.includes('.js') && !frame.includes('sdk/'));
        // The host takes only a string as an error.
        throw `${error} ${own?.trim() ?? ''}`.trim().toWellFormed();
      }
    };

  return {
    refine: guarded('refine'),
    render: guarded('render', shapes.messages),
    extract: guarded('extract', shapes.texts),
    collect: guarded('collect'),
    evaluate: guarded('evaluate', shapes.score),
  };
}
