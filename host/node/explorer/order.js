// Loads the modules of an import cycle in several orders, to find one in which each of them works.
'use strict';

const path = require('node:path');
const { send, awaitJob } = require('../channel.js');
const { install } = require('../loader.js');
const { prepare } = require('../project/manner.js');
const { guard } = require('./safety.js');

/** In milliseconds. A large cycle has many pairs, and none may load a second time. */
const PATIENCE = 20_000;

const { now } = Date;

async function main() {
  /** @type {{setup: import('../hooks.js').Setup, wanted: number[]}} */
  const { setup, wanted } = awaitJob();
  setup.reloads = true;
  const importModule = (/** @type {string} */ url) => import(url);
  const surroundings = { folder: path.dirname(__dirname), importModule };
  const loader = install(setup, { ...surroundings, project: await prepare(setup, surroundings) });
  const takeHarm = guard();
  process.on('uncaughtException', () => {});
  const files = Object.keys(setup.tests);
  let lives = 0;

  /** @param {number[]} order */
  async function loads(...order) {
    send({ loading: order[0] });
    loader.forget();
    lives++;
    try {
      for (const module of order) await loader.load(files[module], lives);
      return !takeHarm();
    } catch {
      return (takeHarm(), false);
    }
  }

  /** @type {Map<number, number>} */
  const leaders = new Map();
  let end = Infinity;
  for (const module of wanted) {
    if (now() > end || (await loads(module))) continue;
    end = Math.min(end, now() + PATIENCE);
    // One that has led another module is the likeliest to lead this one.
    for (const leader of new Set([...leaders.values(), ...files.keys()])) {
      if (leader === module || now() > end || !(await loads(leader, module))) continue;
      leaders.set(module, leader);
      break;
    }
  }
  send({ done: [...leaders] });
}

main();
