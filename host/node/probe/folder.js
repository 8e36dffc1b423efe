// The temporary folder of a program that is given paths, and what the program did to it.
'use strict';

const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { hint } = require('./signs.js');

// Taken before they are watched.
const { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } = fs;

const MOST_FOLDERS = 50;
const MOST_ENTRIES = 40;

const folder = {
  /** @type {string | null} */
  path: /** @type {string | null} */ (null),
  /** Whether the package may have changed it. */
  isChanged: false,
  /** Whether it is we who are at work in it. */
  isOurs: false,
  key: '',
};

/** @type {Map<string, string>} They are slow to make, so one is used until a run changes it. */
const ready = new Map();

/**
 * Node's own functions call the watched ones.
 * @template T
 * @param {() => T} work
 */
function unwatched(work) {
  folder.isOurs = true;
  try {
    return work();
  } finally {
    folder.isOurs = false;
  }
}

/** @param {string} name */
const inFolder = (name) => path.join(folder.path ?? '', name);

/** @param {[string, string | null][]} files A folder has no content. */
function furnish(files) {
  folder.key = JSON.stringify(files);
  folder.path = ready.get(folder.key) ?? null;
  if (folder.path) return;
  unwatched(() => {
    ready.set(folder.key, (folder.path = mkdtempSync(path.join(os.tmpdir(), 'test-'))));
    for (const [name, content] of files) {
      mkdirSync(inFolder(content === null ? name : path.dirname(name)), { recursive: true });
      if (content !== null) writeFileSync(inFolder(name), content);
    }
  });
}

/** @param {string} file One in the folder that the package reads. */
function noteSought(file) {
  const name = path.relative(inFolder(''), file).toWellFormed();
  if (name.includes('/') && !existsSync(file)) hint('need', 'file', name);
}

function leave() {
  if (folder.path && (folder.isChanged || ready.size > MOST_FOLDERS)) {
    ready.delete(folder.key);
    unwatched(() => rmSync(inFolder(''), { recursive: true, force: true }));
  }
  [folder.path, folder.isChanged] = [null, false];
}

/** @returns {Map<string, string | null>} Its files, and with no content its empty folders. */
function contents() {
  const all = new Map();
  /** @param {string} above */
  function visit(above) {
    const entries = readdirSync(inFolder(above), { withFileTypes: true });
    if (above && entries.length === 0) all.set(above, null);
    for (const entry of entries.slice(0, Math.max(0, MOST_ENTRIES - all.size))) {
      const name = path.join(above, entry.name);
      if (entry.isDirectory()) visit(name);
      else if (entry.isFile()) all.set(name, readFileSync(inFolder(name), 'utf8'));
    }
  }
  try {
    unwatched(() => visit(''));
  } catch {
    // The package has removed it.
  }
  return all;
}

/**
 * @param {Map<string, string | null>} before
 * @returns {[string, string | null | undefined][]} What is gone has `undefined`.
 */
function changesSince(before) {
  const now = contents();
  const isFilled = (/** @type {string} */ name) =>
    [...now.keys()].some((other) => other.startsWith(`${name}/`));
  const names = [...new Set([...before.keys(), ...now.keys()])].sort();
  return names
    .filter((name) => before.get(name) !== now.get(name) && !isFilled(name))
    .map((name) => [name.toWellFormed(), now.get(name)]);
}

module.exports = { folder, inFolder, furnish, noteSought, leave, contents, changesSince };
