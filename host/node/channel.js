// Lines of JSON to and from the host, on file descriptor 3.
'use strict';

// Taken now, since a test may replace any of them.
const { readSync, writeSync, existsSync } = require('node:fs');
const { parse, stringify } = JSON;

const DESCRIPTOR = 3;
const NEWLINE = 10;

/**
 * What the threads of one process share. The nonce goes out with every message, so that the host
 * can tell them from whatever else is written to the descriptor.
 * @type {{nonce: string, lock: Int32Array}}
 */
const session = { nonce: '', lock: new Int32Array(new SharedArrayBuffer(4)) };

let buffer = Buffer.allocUnsafeSlow(1 << 16);

/**
 * Waits for the host's next message. The host never sends a second before the first is answered.
 * @returns {any} Undefined once the host has gone.
 */
function receive() {
  let length = 0;
  do {
    if (length === buffer.length) buffer = Buffer.concat([buffer], length * 4);
    const count = readSync(DESCRIPTOR, buffer, length, buffer.length - length, null);
    if (count === 0) return undefined;
    length += count;
  } while (buffer[length - 1] !== NEWLINE);
  return parse(buffer.toString('utf8', 0, length));
}

/**
 * @template T
 * @param {() => T} action
 */
function exclusively(action) {
  while (Atomics.exchange(session.lock, 0, 1) === 1) Atomics.wait(session.lock, 0, 1);
  try {
    return action();
  } finally {
    Atomics.store(session.lock, 0, 0);
    Atomics.notify(session.lock, 0);
  }
}

/** @param {object} message */
function write(message) {
  const bytes = Buffer.from(`${session.nonce}${stringify(message)}\n`);
  for (let sent = 0; sent < bytes.length;) sent += writeSync(DESCRIPTOR, bytes, sent);
}

/** @param {object} message */
function send(message) {
  exclusively(() => write(message));
}

/**
 * @param {object} question
 * @returns {any}
 */
function ask(question) {
  return exclusively(() => {
    write(question);
    return receive();
  });
}

/** Waits for a job. */
function awaitJob() {
  const job = receive();
  if (!job) process.exit();
  session.nonce = job.nonce;
  return job;
}

/** Tells the sandbox that what follows is held against the package or its tests. */
function arm() {
  existsSync('/.testwright-arm');
}

/** For a guest with nothing to prepare. */
function takeJob() {
  const job = awaitJob();
  arm();
  return job;
}

/** Tells the sandbox that the package has loaded, and that what follows is a test's doing. */
function sayLoaded() {
  existsSync('/.testwright-loaded');
}

/**
 * The host refuses half of a surrogate pair, which any text from a package may hold.
 * @param {string} text
 * @param {number} limit
 */
function clip(text, limit) {
  return (text.length > limit ? `${text.slice(0, limit)}…` : text).toWellFormed();
}

module.exports = { session, receive, send, ask, awaitJob, arm, takeJob, sayLoaded, clip };
