// Starts the bundled runner from its code cache. This file is compiled afresh for every test.
'use strict';

const { readFileSync } = require('node:fs');
const { Script } = require('node:vm');

const folder = `${__dirname}/..`;
const script = new Script(readFileSync(`${folder}/bundle.js`, 'latin1'), {
  filename: 'testwright',
  cachedData: readFileSync(`${folder}/bundle.cache`),
});
const importModule = (/** @type {string} */ url) => import(url);
script.runInThisContext()(require).main({ folder, importModule });
