// Checks what a plugin gives the host. A value of the wrong shape would trap with no message.
import host from 'testwright:plugin/host@0.1.1';

/** @typedef {[string, (value: any) => boolean]} Shape Its description, and its test. */

/** @param {unknown} value */
const isText = (value) => typeof value === 'string';

/** @param {unknown} value */
const isCount = (value) => Number.isInteger(value) && Number(value) >= 0;

/** @type {(value: any, ...keys: string[]) => boolean} */
const hasTexts = (value, ...keys) => keys.every((key) => isText(value?.[key]));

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
  id: ['the `id` of a test', isCount],
  question: [
    'a question, as `question(topic, text)` makes',
    (value) => isText(value?.topic) && shapes.messages[1](value.messages) && 'oneLine' in value,
  ],
  mutant: [
    '`{ line, mutator, original, replacement }`',
    (value) => isCount(value?.line) && hasTexts(value, 'mutator', 'original', 'replacement'),
  ],
  finding: [
    '`{ kind, property, evidence, test }`',
    (value) => hasTexts(value, 'kind', 'property', 'evidence', 'test'),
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
guard(host.Prompt.prototype, 'withExchange', shapes.text, shapes.text);
guard(host.Turn.prototype, 'ask', shapes.question);
guard(host.Turn.prototype, 'offer', shapes.text);
guard(host.Turn.prototype, 'proposeMutant', shapes.mutant);
guard(host.Turn.prototype, 'submit', shapes.text);
guard(host.Turn.prototype, 'report', shapes.finding);
guard(host.Turn.prototype, 'reject', shapes.id, shapes.text);
guard(host.Turn.prototype, 'retitle', shapes.id, shapes.text);
guard(host.Run.prototype, 'emit', shapes.text, shapes.bytes);
guard(host.Step.prototype, 'annotate', shapes.text);
