// Runs the import hooks in a thread of their own, for a Node that has no `registerHooks`.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** @type {ReturnType<typeof import('./hooks.js').importHooks>} */
let hooks;

/** @param {{setup: import('./hooks.js').Setup, session: object}} data */
export function initialize({ setup, session }) {
  Object.assign(require('./channel.js').session, session);
  hooks = require('./hooks.js').importHooks(setup);
}

/** @type {typeof hooks.resolve} */
export const resolve = (specifier, context, next) => hooks.resolve(specifier, context, next);

/** @type {typeof hooks.load} */
export const load = (url, context, next) => hooks.load(url, context, next);
