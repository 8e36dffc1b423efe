// Write a Testwright plugin in JavaScript: export `refine`, `render`, `collect` or `evaluate`.
import host from 'testwright:plugin/host@0.1.1';

/** @typedef {import('./api.js').Attempt} Attempt */
/** @typedef {import('./api.js').Message} Message */
/** @typedef {import('./api.js').Prompt} Prompt */
/** @typedef {import('./api.js').Run} Run */
/** @typedef {import('./api.js').Section} Section */
/** @typedef {import('./api.js').Step} Step */
/** @typedef {import('./api.js').Target} Target */
/** @typedef {import('./api.js').Turn} Turn */

/**
 * The value of a setting that plugin.toml declares.
 * @param {string} name
 * @returns {any}
 */
export function setting(name) {
  const json = host.setting(name);
  if (json === null) throw new Error(`plugin.toml declares no setting \`${name}\``);
  return JSON.parse(json);
}

/**
 * Writes a line that `--verbose` shows. So does `console.log`.
 * @param {unknown[]} values
 */
export function log(...values) {
  const show = (/** @type {unknown} */ value) =>
    typeof value === 'object' && !(value instanceof Error) ? JSON.stringify(value) : String(value);
  host.log(values.map(show).join(' ').toWellFormed());
}

/** @type {(kind: string, title: string, text: string) => Section} A section of prose. */
export const text = (kind, title, text) => ({ kind, title, text, isCode: false });

/** @type {(kind: string, title: string, text: string) => Section} A section of source code. */
export const code = (kind, title, text) => ({ kind, title, text, isCode: true });

/** @type {(topic: string, text: string) => import('./api.js').Question} Of one message. */
export const question = (topic, text) => ({
  topic,
  messages: [{ role: 'user', text }],
  oneLine: false,
});

/** @param {string} kind */
host.Prompt.prototype.has = function (kind) {
  return this.sections().some((section) => section.kind === kind);
};

host.Prompt.prototype.withoutRetry = function () {
  return this.withoutKind('failed-test').withoutKind('failure');
};

host.Turn.prototype.target = function () {
  return this.prompt().target();
};

host.Step.prototype.document = function () {
  return JSON.parse(this.json());
};

host.Run.prototype.results = function () {
  return JSON.parse(this.json());
};

/**
 * @param {string} path
 * @param {string} text
 */
host.Run.prototype.emitText = function (path, text) {
  // QuickJS has no TextEncoder.
  const bytes = unescape(encodeURIComponent(text.toWellFormed()));
  this.emit(
    path,
    Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)),
  );
};

Object.assign(globalThis, { console: { log, debug: log, info: log, warn: log, error: log } });
