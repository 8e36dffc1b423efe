// Lists how many tests each function got.
import { setting } from './sdk/js/plugin.js';

/** @param {import('./sdk/js/plugin.js').Run} run */
export function collect(run) {
  let lines = '';
  for (const { kept, path } of run.results().functions) {
    lines += `${kept} ${JSON.stringify(path)}\n`;
  }
  run.emitText(setting('file'), lines);
}
