// Drives `testwright mcp` as an agent would, in the working folder's package.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { Client } = require('@modelcontextprotocol/client');
const { StdioClientTransport } = require('@modelcontextprotocol/client/stdio');

const edit = (file, old, now) =>
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(old, now));

async function work(client) {
  const steps = [];
  const call = async (name, given, options) => {
    const onprogress = ({ message }) => steps.push(message);
    const { content, isError } = await client.callTool(
      { name, arguments: given },
      { onprogress, timeout: 300_000, ...options },
    );
    return `${isError ? 'error: ' : ''}${content[0].text}`;
  };
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map(({ name }) => name).sort(), [
    'check_tests',
    'generate',
    'review',
    'untested',
  ]);

  fs.writeFileSync('../outside.js', '');
  fs.symlinkSync('../outside.js', 'link.js');
  for (const path of ['../outside.js', 'link.js', '/'])
    assert.match(await call('untested', { path }), /^error: .* is not in the project/);
  fs.rmSync('link.js');

  // The next call would wait for ten minutes if this one went on.
  edit('index.js', 'n > 10', '10 < n');
  const stop = new AbortController();
  const options = { signal: stop.signal, onprogress: () => stop.abort() };
  await assert.rejects(call('review', { seconds: 600 }, options));

  edit('index.js', '10 < n', 'n > 20');
  assert.match(await call('review', {}), /Failing tests:\n.*caps[^]*clamp\(\d+\)\n +HEAD +10\n/);
  assert.ok(steps.includes('Running the tests'));

  edit('index.js', 'n > 20', 'n > 10');
  const target = { path: 'index.js', function: 'clamp' };
  const gaps = await call('untested', target);
  assert.doesNotMatch(gaps, /startsWith/);
  const [, killer, gives] = gaps.match(/killed by (clamp\(\d\)) +\/\/ (\d)/);
  fs.appendFileSync('test/lib.js', `it('new one', () => assert.equal(${killer}, ${gives}));\n`);
  fs.appendFileSync('test/lib.js', "it('new but void', () => assert.ok(true));\n");
  const checked = await call('check_tests', { files: ['test/lib.js'], name: 'new' });
  assert.match(checked, /1 of 2 tests[^]*Unable to fail:\n.*void[^]*Only they notice/);
  const [, killed] = checked.match(/Only they notice.*\n +(.*)/);
  assert.ok(gaps.includes(killed) && !(await call('untested', target)).includes(killed));

  const wrote = await call('generate', { path: '.', function: 'isLink', seconds: 10 });
  const [file] = wrote.match(/test\/\S+\.js/) ?? assert.fail(wrote);
  assert.match(fs.readFileSync(file, 'utf8'), /isLink\(/);
}

async function main() {
  const client = new Client({ name: 'agent', version: '1.0.0' });
  const server = { command: process.argv[2], args: ['mcp'], env: process.env };
  await client.connect(new StdioClientTransport(server));
  await work(client).finally(() => client.close());
}

main();
