// Checks what a plugin gives the host. A value of the wrong shape would trap with no message.
import host from 'testwright:plugin/host@0.1.0';

/** @typedef {[string, (value: any) => boolean]} Shape Its description, and its test. */

/** @param {unknown} value */
const isText = (value) => typeof value === 'string';

/** @type {Record<string, Shape>} */
export const shapes = {
  text: ['a string', isText],
  texts: ['an array of strings', (all) => Array.isArray(all) && all.every(isText)],
  score: ['a number', (value) => typeof value === 'number'],
  bytes: ['a Uint8Array', (value) => value instanceof Uint8Array],
  prompt: ['a prompt', (value) => typeof value?.withSection === 'function'],
  section: [
    'a section, as `text(kind, title, text)` makes from three strings',
    (value) => [value?.kind, value?.title, value?.text].every(isText) && 'isCode' in value,
  ],
  messages: [
    "an array of `{ role, text }`, each role being 'system', 'user' or 'assistant'",
    (all) =>
      Array.isArray(all) &&
      all.every((one) => ['system', 'user', 'assistant'].includes(one?.role) && isText(one.text)),
  ],
};

/**
 * @param {any} owner
 * @param {string} name
 * @param {Shape[]} wanted
 */
function guard(owner, name, ...wanted) {
  const original = owner[name];
  owner[name] = function (/** @type {unknown[]} */ ...given) {
    const wrong = wanted.find(([, fits], place) => !fits(given[place]));
    if (wrong) throw new TypeError(`\`${name}\` takes ${wrong[0]}`);
    return original.apply(this, given.slice(0, wanted.length));
  };
}

guard(host.Prompt.prototype, 'withSection', shapes.section);
guard(host.Prompt.prototype, 'withoutKind', shapes.text);
guard(host.Target.prototype, 'fact', shapes.text);
guard(host.Target.prototype, 'findCode', shapes.text);
guard(host.Turn.prototype, 'propose', shapes.prompt);
guard(host.Run.prototype, 'emit', shapes.text, shapes.bytes);
guard(host.Step.prototype, 'annotate', shapes.text);
