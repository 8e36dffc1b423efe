// Runs programs, and measures what they cost.
'use strict';

const { spawn } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const TARGET = path.resolve(__dirname, '../../target');
const BINARY = process.env.TESTWRIGHT_BINARY ?? `${TARGET}/release/testwright`;

/** For the whole machine, so that no process of a sandbox, and no work of the kernel, is missed. */
function busySeconds() {
  const each = os.cpus().map(({ times }) => times.user + times.nice + times.sys + times.irq);
  return each.reduce((sum, milliseconds) => sum + milliseconds) / 1000;
}

/** `watch` is called with the process id every 20 ms. */
async function run(program, given, { watch, codes = [0], ...options } = {}) {
  const [started, busy] = [performance.now(), busySeconds()];
  const child = spawn(program, given, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  const watcher = watch && setInterval(watch, 20, child.pid);
  const [stdout, stderr, code] = await Promise.all([
    ...[child.stdout, child.stderr].map(async (stream) =>
      (await stream.setEncoding('utf8').toArray()).join(''),
    ),
    new Promise((resolve, reject) => child.on('close', resolve).on('error', reject)),
  ]);
  clearInterval(watcher);
  if (!codes.includes(code))
    throw new Error(`${program} ended with ${code}: ${stderr}${stdout.slice(0, 2000)}`);
  return { stdout, seconds: (performance.now() - started) / 1000, cpu: busySeconds() - busy };
}

async function testwright(given, options) {
  const ran = await run(BINARY, [...given, '--json'], options);
  return { ...ran, json: JSON.parse(ran.stdout) };
}

/** Keeps the most memory and open files that a process has had. Linux only. */
function peaks() {
  const most = { megabytes: 0, files: 0 };
  function watch(id) {
    try {
      const [, kibibytes] = fs.readFileSync(`/proc/${id}/status`, 'utf8').match(/VmHWM:\s*(\d+)/);
      most.megabytes = Math.round(kibibytes * 0.001024);
      most.files = Math.max(most.files, fs.readdirSync(`/proc/${id}/fd`).length);
    } catch {
      // It has just ended.
    }
  }
  return { most, watch };
}

/** Keeps the most memory that a process and all below it have had together. Linux only. */
function familyPeak() {
  const most = { megabytes: 0 };
  let looks = 0;
  function kibibytes(id) {
    try {
      const own = fs.readFileSync(`/proc/${id}/status`, 'utf8').match(/VmRSS:\s*(\d+)/)[1];
      const children = fs
        .readdirSync(`/proc/${id}/task`)
        .flatMap((task) => fs.readFileSync(`/proc/${id}/task/${task}/children`, 'utf8').split(' '));
      return children.filter(Boolean).reduce((sum, child) => sum + kibibytes(child), Number(own));
    } catch {
      // It has just ended.
      return 0;
    }
  }
  function watch(id) {
    if (looks++ % 10 === 0)
      most.megabytes = Math.max(most.megabytes, Math.round(kibibytes(id) * 0.001024));
  }
  return { most, watch };
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

const round = (value) => Number(value.toPrecision(3));

module.exports = { BINARY, TARGET, run, testwright, peaks, familyPeak, median, round };
