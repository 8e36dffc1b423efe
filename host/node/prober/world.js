// Stands between the package and the world: files, timers, output, and whatever a test must not do.
'use strict';

const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const os = require('node:os');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { wrap } = require('../runner/wrap.js');
const { hint, localPaths, state } = require('./signs.js');

const { setImmediate } = globalThis;
const { uptime } = process;
const { fstatSync, mkdtempSync, rmSync } = fs;
const activeResources = process.getActiveResourcesInfo;

/** In milliseconds: how long a test may wait for timers. */
const HORIZON = 100;
/** Turns of the event loop, after which work is taken to be endless. */
const MOST_TURNS = 100;
/** In seconds, for files. */
const PATIENCE = 0.3;

/** In milliseconds: how long the core is left to the threads that work on files. */
const NAP = 0.02;
const NEVER = new Int32Array(new SharedArrayBuffer(4));

const TAKE_PATHS = [
  ...[
    'access',
    'appendFile',
    'chmod',
    'copyFile',
    'cp',
    'exists',
    'link',
    'lstat',
    'mkdir',
    'open',
  ],
  ...['opendir', 'readFile', 'readdir', 'readlink', 'rename', 'rm', 'rmdir', 'stat', 'symlink'],
  ...['truncate', 'unlink', 'utimes', 'writeFile', 'createReadStream', 'createWriteStream'],
];

const PROTOTYPES = Object.fromEntries(
  [Object, Function, String, Number, Array, Date, RegExp].map(({ name, prototype }) => [
    name,
    prototype,
  ]),
);

const world = {
  running: false,
  /** @type {string | null} Why no test may do what this run did. */
  barred: /** @type {string | null} */ (null),
  printed: false,
  wrote: false,
  /** Whether the package has reached for a file in this run. */
  looked: false,
  /** Whether an error was thrown where no test could catch it. */
  strayed: false,
  /** Whether a promise was rejected with nobody to hear of it, which fails no test under mocha. */
  rejected: false,
  /** Whether work was cut off, which may have left the package in any state. */
  spoiled: false,
  /** Whether work has been left for later that no test could wait for by the clock alone. */
  drifts: false,
  /** The time of the timers, in milliseconds since the run began. */
  now: 0,
  /** @type {string | null} */
  folder: /** @type {string | null} */ (null),
};

/** @type {Set<{due: number, every: number | null, held: boolean, fire: () => void}>} */
const timers = new Set();

/** @type {Map<string, string>} By the code that filled each. */
const folders = new Map();
const MOST_FOLDERS = 50;

/** @param {string} why */
function bar(why) {
  world.barred ??= why;
  throw new Error(why);
}

/** @param {number} descriptor */
function isOpenFile(descriptor) {
  try {
    return descriptor > 3 && fstatSync(descriptor).isFile();
  } catch {
    return false;
  }
}

/** What the event loop waits for. */
function pending() {
  return activeResources().filter((kind) => !/^((Pipe|TTY)Wrap|MessagePort)$/.test(kind));
}

/** Timers fire as soon as nothing else is left to do. */
function replaceTimers() {
  for (const name of ['setTimeout', 'setInterval']) {
    wrap(globalThis, name, (original, [callback, delay, ...rest]) => {
      if (typeof callback !== 'function') return original(callback);
      const wait = Math.max(1, Math.trunc(Number(delay)) || 1);
      const timer = {
        due: world.now + wait,
        every: name === 'setInterval' ? wait : null,
        held: true,
        fire: () => callback(...rest),
        ref: () => ((timer.held = true), timer),
        unref: () => ((timer.held = false), timer),
        hasRef: () => timer.held,
        refresh: () => ((timer.due = world.now + wait), timers.add(timer), timer),
      };
      world.drifts ||= world.now > 0 || timer.every !== null;
      if (world.running) timers.add(timer);
      return timer;
    });
    wrap(globalThis, name.replace('set', 'clear'), (_, [timer]) => void timers.delete(timer));
  }
}

/** @type {(milliseconds: number) => void} */
let moveClock = () => {};

/**
 * @param {string} root The package's folder.
 * @param {typeof moveClock} move Keeps the clock in step with the timers.
 */
function enclose(root, move) {
  moveClock = move;
  // A folder such as `/tmp` may stand in any text.
  localPaths.push(root, ...[path.dirname(root)].filter((above) => above.lastIndexOf('/') > 0));
  /** @type {Parameters<typeof wrap>[2]} */
  const checkPath = (original, given) => {
    let [file] = given;
    if (file instanceof Uint8Array) file = String(Buffer.from(file));
    if (file instanceof URL && file.protocol === 'file:') file = fileURLToPath(file);
    const isOwn = (/** @type {string | null} */ folder) =>
      folder !== null && `${path.resolve(file)}/`.startsWith(`${folder}/`);
    world.looked = true;
    if (!world.running || file?.fd > 0) return original(...given);
    if (
      typeof file === 'string' &&
      (isOwn(world.folder) || isOwn(root) || file.includes('/node_modules/'))
    ) {
      return original(...given);
    }
    // Any other descriptor is Node's own, or our channel.
    if (typeof file === 'number' && world.folder && isOpenFile(file)) return original(...given);
    hint('path', typeof file === 'string' ? file.slice(0, 80).toWellFormed() : null);
    return bar('it uses a file that it did not make');
  };
  for (const name of TAKE_PATHS.flatMap((name) => [name, `${name}Sync`])) {
    const isSync = name.endsWith('Sync');
    const onlyReads = /^(access|exists|l?stat|read|opendir|createRead)/.test(name);
    for (const owner of [fs, fs.promises].filter((owner) => name in owner)) {
      wrap(owner, name, (original, given) => {
        world.drifts ||= !isSync;
        world.wrote ||= !onlyReads && !(name.startsWith('open') && given[1] === 'r');
        return checkPath(original, given);
      });
    }
  }
  /** @type {[object, string[]][]} */
  const barred = [
    [
      require('node:child_process'),
      ['exec', 'execFile', 'execFileSync', 'execSync', 'fork', 'spawn', 'spawnSync'],
    ],
    [require('node:net').Socket.prototype, ['connect']],
    [require('node:net').Server.prototype, ['listen']],
    [fs, ['watch', 'watchFile']],
    [process, ['chdir', 'kill', 'abort', 'exit']],
  ];
  for (const [owner, names] of barred) {
    for (const name of names) {
      wrap(owner, name, (original, given) =>
        world.running ? bar(`it calls ${name}()`) : original(...given),
      );
    }
  }
  for (const stream of [process.stdout, process.stderr])
    stream.write = () => (world.printed = true);
  process.on('uncaughtException', () => (world.strayed = true));
  process.on('unhandledRejection', () => (world.rejected = true));
  replaceTimers();
  syncBuiltinESMExports();
}

/**
 * Folders are slow to make, so one is used again until a run changes it.
 * @param {(folder: string) => void} fill
 */
function makeFolder(fill) {
  const [key, { hints }] = [String(fill), state];
  // Our own look-ups say nothing of the package.
  state.hints = null;
  world.folder = folders.get(key) ?? mkdtempSync(path.join(os.tmpdir(), 'test-'));
  if (!folders.has(key)) fill(world.folder);
  folders.set(key, world.folder);
  state.hints = hints;
  [world.wrote, world.looked] = [false, false];
  return world.folder;
}

/**
 * Lets work go on until `isOver`, or until none is left.
 * @param {() => boolean} isOver
 * @returns {Promise<boolean>} False if some was left that a test could not wait for.
 */
async function pass(isOver) {
  const deadline = uptime() + PATIENCE;
  world.drifts ||= pending().some((kind) => kind !== 'Immediate');
  for (let turn = 0; turn < MOST_TURNS && uptime() < deadline;) {
    await new Promise((resolve) => setImmediate(resolve));
    if (isOver()) return true;
    const work = pending();
    // Files take as many turns as the machine needs.
    if (work.every((kind) => kind === 'Immediate')) turn++;
    else Atomics.wait(NEVER, 0, 0, NAP);
    world.drifts ||= work.length > 0;
    if (work.length > 0) continue;
    const [next] = [...timers].sort((a, b) => a.due - b.due);
    if (!next || next.due > HORIZON) return ![...timers].some(({ held }) => held);
    moveClock(next.due - world.now);
    world.now = next.due;
    if (next.every === null) timers.delete(next);
    else next.due += next.every;
    try {
      next.fire();
    } catch {
      world.strayed = true;
    }
  }
  world.spoiled = true;
  return false;
}

/** @returns {[string, any, string][]} Built-in members are not enumerable, so these were assigned. */
function assigned() {
  return Object.entries(PROTOTYPES).flatMap(([name, owner]) =>
    Object.keys(owner).map(
      (key) => /** @type {[string, any, string]} */ ([`${name}.prototype.${key}`, owner, key]),
    ),
  );
}

/** @type {string[]} */
let assignedBefore = [];

function begin() {
  Object.assign(world, {
    running: true,
    barred: null,
    printed: false,
    strayed: false,
    rejected: false,
    spoiled: false,
    drifts: false,
    now: 0,
    folder: null,
  });
  assignedBefore = assigned().map(([name]) => name);
}

/** @returns {[string, unknown][]} What the run added to built-in prototypes, and has now lost. */
function end() {
  world.running = false;
  timers.clear();
  if (world.folder && (world.wrote || folders.size > MOST_FOLDERS)) {
    for (const [key, folder] of folders) if (folder === world.folder) folders.delete(key);
    rmSync(world.folder, { recursive: true, force: true });
  }
  const added = assigned().filter(([name]) => !assignedBefore.includes(name));
  return added.map(([name, owner, key]) => {
    if (!/^[a-z]\w*$/i.test(key) || owner === Object.prototype)
      world.barred ??= 'it pollutes a prototype';
    const { value } = Object.getOwnPropertyDescriptor(owner, key) ?? {};
    delete owner[key];
    return [name.toWellFormed(), value];
  });
}

module.exports = { world, enclose, makeFolder, pass, pending, begin, end };
