#!/usr/bin/env node
// Runs the binary from the package that npm has installed for this platform.
'use strict';

const { spawn } = require('node:child_process');
const { constants } = require('node:os');

/** @param {string} why */
function giveUp(why) {
  console.error(
    `error: cannot start Testwright's binary for ${process.platform} on ${process.arch}`,
  );
  console.error(`  Caused by: ${why}`);
  console.error('hint: install again without --omit=optional, or build it with cargo');
  process.exit(3);
}

try {
  const binary = require.resolve(`@testwright/${process.platform}-${process.arch}/testwright`);
  const child = spawn(binary, process.argv.slice(2), { stdio: 'inherit' });
  // It stops cleanly on these, and this process must outlive it.
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on('error', ({ message }) => giveUp(message));
  child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
} catch (error) {
  giveUp(String(error).split('\n')[0]);
}
