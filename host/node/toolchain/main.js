// Asks the package's own runner where imports lead and what files compile to. It works in a copy.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { stripVTControlCharacters } = require('node:util');
const convert = require('convert-source-map');
const { receive, send, takeJob, clip } = require('../channel.js');

/**
 * @typedef {object} Job
 * @property {'vitest' | 'jest' | 'mocha' | 'node:test'} runner
 * @property {string[]} words The runner's command, from the name of its program on.
 * @property {string} root The package's folder, in the copy.
 * @property {[string, string]} tops The copy's top folder, and the real one.
 */

/**
 * @typedef {object} Toolchain
 * @property {Omit<import('../project/manner.js').Manner, 'withheld'>} manner
 * @property {(specifier: string, from: string, esm: boolean) => Promise<string | null>} resolve
 * @property {(file: string, esm: boolean) => Promise<Compiled | null>} compile Of the file as it
 *   is on disk now. Null for one that runs as it is.
 */

/** @typedef {{code: string, esm: boolean, map?: object | null}} Compiled */

/** @type {Record<Job['runner'], string>} */
const HELPERS = { vitest: 'vitest', jest: 'jest', mocha: 'hooks', 'node:test': 'hooks' };

/**
 * As a path, or as part of a URL. One of the two may hold the other, so nothing is replaced twice.
 * @type {(text: string, from: string, to: string) => string}
 */
const moved = (text, from, to) =>
  text
    .split(from)
    .map((part) => part.split(encodeURI(from)).join(encodeURI(to)))
    .join(to);

async function main() {
  /** @type {Job} */
  const job = takeJob();
  const [copy, real] = job.tops;
  /** @type {(value: unknown) => any} */
  const outward = (value) =>
    JSON.parse(moved(JSON.stringify(value), copy, JSON.stringify(real).slice(1, -1)));
  /** @type {(text: string) => string} What is installed is not copied. */
  const inward = (text) => (text.includes('/node_modules/') ? text : moved(text, real, copy));

  /** @param {() => Promise<unknown>} work */
  async function answer(work) {
    try {
      send({ Ok: outward((await work()) ?? null) });
    } catch (error) {
      const said = stripVTControlCharacters(error instanceof Error ? error.message : String(error));
      send({ Err: clip(moved(said, copy, real).trim(), 600) });
    }
  }

  /** @type {Toolchain} */
  let tools;

  /** @param {{file: string, source: string | null, esm: boolean, maps: boolean}} request */
  async function compile({ file: given, source, esm, maps }) {
    const file = inward(given);
    const original = source !== null && fs.existsSync(file) ? fs.readFileSync(file) : null;
    /** @param {string | Buffer | null} text */
    function put(text) {
      if (source === null) return;
      // A large file is a link to the user's own.
      fs.rmSync(file, { force: true });
      fs.mkdirSync(path.dirname(file), { recursive: true });
      if (text !== null) fs.writeFileSync(file, text);
    }
    put(source);
    const compiled = await tools.compile(file, esm).finally(() => put(original));
    if (!compiled) return null;
    const map = maps && (compiled.map ?? convert.fromSource(compiled.code)?.toObject());
    const comment = map ? convert.fromObject(outward({ ...map, sourcesContent: undefined })) : null;
    const code = `${convert.removeComments(compiled.code)}\n${comment?.toComment() ?? ''}`;
    return { code: code.toWellFormed(), esm: compiled.esm };
  }

  // A plugin's work in the background is no reason to stop answering.
  process.on('uncaughtException', () => {});
  await answer(async () => {
    tools = await require(path.join(__dirname, `${HELPERS[job.runner]}.js`)).open(job);
    return tools.manner;
  });
  for (let request = receive(); request; request = receive()) {
    const { resolve: asked, compile: wanted } = request;
    await answer(() =>
      wanted
        ? compile(wanted)
        : tools.resolve(inward(asked.specifier), inward(asked.from), asked.esm),
    );
  }
  process.exit();
}

main();
