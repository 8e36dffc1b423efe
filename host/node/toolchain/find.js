// Finds the packages that the project and its tools have installed.
'use strict';

const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');

/**
 * The main file of the last of `names`. Each is looked for from the one before it, since a package
 * manager may show a package only to those that depend on it.
 * @param {string} folder
 * @param {string[]} names
 */
const through = (folder, ...names) =>
  names.reduce((from, name) => createRequire(from).resolve(name), path.join(folder, 'any.js'));

/**
 * @template T
 * @param {() => T} find
 */
function ifThere(find) {
  try {
    return find();
  } catch {
    return undefined;
  }
}

/**
 * `import` and its resolver, as a module of the working folder has them.
 * @returns {Promise<{load: (name: string) => Promise<any>, find: (name: string) => string}>}
 */
function importer() {
  const file = path.resolve('.testwright-importer.mjs');
  const text = 'export const load = (n) => import(n), find = (n) => import.meta.resolve(n);';
  fs.writeFileSync(file, text);
  return import(pathToFileURL(file).href);
}

/** @param {string} root Whether its tests need a page, which each file may then ask for by itself. */
function rendersReact(root) {
  // In a workspace, a server's package finds the tools of its neighbours too.
  const manifest = ifThere(() => require(path.join(root, 'package.json'))) ?? {};
  const named = { ...manifest.dependencies, ...manifest.devDependencies };
  const isUsed = 'react' in { ...named, ...manifest.peerDependencies };
  return isUsed && Boolean(ifThere(() => through(root, '@testing-library/react')));
}

module.exports = { through, ifThere, rendersReact, importer };
