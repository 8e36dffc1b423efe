// Stands between the package and the world: files, timers, output, and whatever a test must not do.
'use strict';

const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { wrap } = require('../runner/wrap.js');
const { folder, leave, noteSought } = require('./folder.js');
const { hint, localPaths } = require('./signs.js');

const { setImmediate } = globalThis;
const { uptime } = process;
const { fstatSync } = fs;
const activeResources = process.getActiveResourcesInfo;

/** In milliseconds: how long a test may wait for timers. */
const HORIZON = 100;
/** Turns of the event loop, after which work is taken to be endless. */
const MOST_TURNS = 100;
const FEW_PROMISES = 8;
/** Of fake timers, in one step. `support/runNodeTimers.ts` fires as many. */
const MOST_FIRINGS = 30;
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

/** @type {[string, object][]} */
const OWNERS = [Object, Function, String, Number, Array, Date, RegExp].map((one) => [
  one.name,
  one.prototype,
]);

const world = {
  running: false,
  /** @type {string | null} Why no test may do what this run did. */
  barred: /** @type {string | null} */ (null),
  printed: false,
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
  /** Whether the run has asked for anything to be done later. */
  defers: false,
  /** Whether the event loop has not turned since an earlier run. */
  isBehind: false,
  /** Whether timers are fake, and so fire only when the test says so. */
  isFrozen: false,
  /** Whether the run has read the date or set a timer. */
  isClockUsed: false,
  /** How many fake timers have fired because the last call waited for them. Null unless it does. */
  unwound: /** @type {number | null} */ (null),
  /** How many requests have changed what the package keeps. */
  changes: 0,
};

/** @typedef {{due: number, every: number | null, held: boolean, fire: () => void}} Timer */

/** @type {Set<Timer>} */
const timers = new Set();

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
      world.defers = world.isClockUsed = true;
      if (world.running) timers.add(timer);
      return timer;
    });
    wrap(globalThis, name.replace('set', 'clear'), (_, [timer]) => void timers.delete(timer));
  }
}

/** @type {(milliseconds: number) => void} */
let moveClock = () => {};

const nextTimer = () => [...timers].sort((a, b) => a.due - b.due).at(0);

/** @param {Timer} timer */
function fire(timer) {
  moveClock(timer.due - world.now);
  world.now = timer.due;
  if (timer.every === null) timers.delete(timer);
  else timer.due += timer.every;
  try {
    timer.fire();
  } catch {
    world.strayed = true;
  }
}

/** @param {number} until */
function fireTimers(until) {
  for (let count = 0, next; (next = nextTimer()) && next.due <= until; count++) {
    if (count > MOST_FIRINGS) return void (world.strayed = true);
    fire(next);
  }
  world.now = until;
}

/**
 * @param {string} root The package's folder.
 * @param {typeof moveClock} move Keeps the clock in step with the timers.
 */
function enclose(root, move) {
  moveClock = move;
  // A folder such as `/tmp` may stand in any text.
  localPaths.push(root, ...[path.dirname(root)].filter((above) => above.lastIndexOf('/') > 0));
  /** @type {(original: Function, given: any[], onlyReads: boolean) => unknown} */
  const checkPath = (original, given, onlyReads) => {
    let [file] = given;
    if (file instanceof Uint8Array) file = String(Buffer.from(file));
    if (file instanceof URL && file.protocol === 'file:') file = fileURLToPath(file);
    const isIn = (/** @type {string | null} */ top) =>
      top !== null && `${path.resolve(file)}/`.startsWith(`${top}/`);
    world.looked = true;
    if (!world.running || file?.fd > 0) return original(...given);
    if (typeof file === 'string' && onlyReads && isIn(folder.path)) noteSought(file);
    if (typeof file === 'string' && (isIn(folder.path) || file.includes('/node_modules/')))
      return original(...given);
    if (typeof file === 'string' && isIn(root)) return original(...given);
    // Any other descriptor is Node's own, or our channel.
    if (typeof file === 'number' && folder.path && isOpenFile(file)) return original(...given);
    const name = typeof file === 'string' ? file.replace(`${process.cwd()}/`, '') : null;
    hint('format', name && name.slice(0, 80).toWellFormed(), 'file');
    return bar('it uses a file that it did not make');
  };
  for (const name of TAKE_PATHS.flatMap((name) => [name, `${name}Sync`])) {
    const isSync = name.endsWith('Sync');
    const onlyReads = /^(access|exists|l?stat|read|opendir|createRead)/.test(name);
    for (const owner of [fs, fs.promises].filter((owner) => name in owner)) {
      wrap(owner, name, (original, given) => {
        if (folder.isOurs) return original(...given);
        world.defers ||= !isSync;
        world.drifts ||= !isSync;
        folder.isChanged ||= !onlyReads && !(name.startsWith('open') && given[1] === 'r');
        return checkPath(original, given, onlyReads);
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
    [require('node:dgram').Socket.prototype, ['bind']],
    [require('node:dns'), ['lookup', 'resolve']],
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
  /** @type {Parameters<typeof wrap>[2]} */
  const defer = (original, given) => ((world.defers = true), original(...given));
  wrap(process, 'nextTick', defer);
  wrap(globalThis, 'setImmediate', defer);
  replaceTimers();
  syncBuiltinESMExports();
}

/** Lets what earlier runs have left come out, so that it is not put down to the next. */
async function catchUp() {
  if (!world.isBehind) return;
  const { spoiled } = world;
  world.spoiled = !(await pass(() => false)) || spoiled;
  world.isBehind = false;
  end();
}

/**
 * Lets work go on until `isOver`, or until none is left.
 * @param {() => boolean} isOver
 * @param {boolean} [isHasty] Whether a few promises get their turn first, with no turn of the loop.
 * @returns {Promise<boolean>} False if some was left that a test could not wait for.
 */
async function pass(isOver, isHasty) {
  for (let turn = 0; isHasty && turn < FEW_PROMISES; turn++)
    if ((await null, isOver())) return true;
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
    const next = nextTimer();
    if (world.isFrozen) {
      if (!next || world.unwound === null || world.unwound++ >= MOST_FIRINGS) return true;
    } else if (!next || next.due > HORIZON) return ![...timers].some(({ held }) => held);
    fire(next);
  }
  world.spoiled = true;
  return false;
}

/** @type {Record<string, string[]>} Built-in members are not enumerable, so these were assigned. */
const assignedAtLoad = {};

function noteLoaded() {
  for (const [name, owner] of OWNERS) assignedAtLoad[name] = Object.keys(owner);
}

function begin() {
  world.running = true;
  world.barred = null;
  world.printed = world.looked = world.strayed = world.rejected = false;
  world.spoiled = world.drifts = world.defers = false;
  world.isFrozen = world.isClockUsed = false;
  world.now = world.changes = 0;
  world.unwound = null;
}

/** Whether all objects have got a member since the package loaded. */
function isPolluted() {
  for (const key in OWNERS[0][1]) if (!assignedAtLoad.Object.includes(key)) return true;
  return false;
}

/** @returns {[string, unknown][]} What the run added to built-in prototypes, and has now lost. */
function end() {
  world.running = world.isFrozen = false;
  timers.clear();
  leave();
  /** @type {[string, unknown][]} */
  const added = [];
  for (const [name, owner] of OWNERS) {
    for (const key of Object.keys(owner)) {
      if (assignedAtLoad[name].includes(key)) continue;
      if (!/^[a-z]\w*$/i.test(key) || owner === Object.prototype)
        world.barred ??= 'it pollutes a prototype';
      const { value } = Object.getOwnPropertyDescriptor(owner, key) ?? {};
      Reflect.deleteProperty(owner, key);
      added.push([`${name}.prototype.${key}`.toWellFormed(), value]);
    }
  }
  return added;
}

module.exports = {
  ...{ world, enclose, noteLoaded, catchUp, pass, pending, begin, isPolluted, end },
  ...{ bar, nextTimer, fireTimers },
};
