// Shows what a test would do to files that are on the user's machine, and not in the sandbox.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { wrap } = require('./wrap.js');

const { existsSync, unlinkSync } = fs;

/**
 * @param {{pretend: boolean, setup: {root: string}}} job With `pretend`, whatever the test looks
 *   for is said to be there.
 * @param {() => boolean} isLoading
 */
function watchFiles({ pretend, setup }, isLoading) {
  const [work, { HOME, TMPDIR = '' }] = [process.cwd(), process.env];
  const cwd = process.cwd.bind(process);
  const shared = new Map([
    [work, 'the working folder'],
    [setup.root, "the package's folder"],
    [HOME, 'the home folder'],
    [TMPDIR, "the system's temporary folder"],
  ]);
  /** @type {{missed: boolean, listed: string | null}} */
  const seen = { missed: false, listed: null };

  /** @param {unknown} given */
  function placeOf(given) {
    const name = given instanceof URL ? fileURLToPath(given) : given;
    const isPath = typeof name === 'string' || Buffer.isBuffer(name);
    return isPath && name.length > 0 && !isLoading() ? path.resolve(cwd(), String(name)) : null;
  }

  /** @param {unknown} given */
  function couldExistElsewhere(given) {
    const place = placeOf(given);
    if (!place || existsSync(place)) return false;
    const [first] = path.relative(TMPDIR, place).split('/');
    return first === '..' || !existsSync(path.join(TMPDIR, first));
  }

  /** @type {Parameters<typeof wrap>[2]} */
  function look(original, given) {
    if (!couldExistElsewhere(given[0])) return original(...given);
    seen.missed = true;
    return original(pretend ? process.execPath : given[0], ...given.slice(1));
  }

  /** @type {Parameters<typeof wrap>[2]} */
  function remove(original, given) {
    try {
      if (couldExistElsewhere(given[0])) unlinkSync(given[0]);
    } catch {
      // The sandbox has seen the attempt, which Node itself would not have made.
    }
    return original(...given);
  }

  /** @type {Parameters<typeof wrap>[2]} */
  function list(original, given) {
    seen.listed ??= shared.get(placeOf(given[0]) ?? '') ?? null;
    return original(...given);
  }

  const watchers = Object.entries({
    ...{ access: look, stat: look, lstat: look },
    ...{ rm: remove, readdir: list, opendir: list },
  });
  for (const [name, watcher] of watchers) {
    wrap(fs, name, watcher);
    wrap(fs, `${name}Sync`, watcher);
  }
  for (const name of ['exists', 'existsSync']) wrap(fs, name, look);

  // Loading `node:fs/promises` is slow, so this waits until something asks for it.
  const load = Object.getOwnPropertyDescriptor(fs, 'promises')?.get;
  function watchPromises() {
    const promises = load?.();
    for (const [name, watcher] of watchers.splice(0)) wrap(promises, name, watcher);
    return promises;
  }
  Object.defineProperty(fs, 'promises', { get: watchPromises });

  return { seen, watchPromises };
}

module.exports = { watchFiles };
