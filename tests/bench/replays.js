// Runs the calls that a review reports with stock tools, inside bubblewrap, and times a runner's start.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const ts = require('typescript');
const { confined } = require('./score.js');
const { TARGET, median } = require('./timing.js');

const TOOLS = path.resolve(__dirname, '../fixtures/runners/node_modules');
const GO_CACHE = `${TARGET}/bench/go-cache`;
const GO_PACKAGES = [
  'bytes',
  'errors',
  'fmt',
  'io',
  'math',
  'math/big',
  'net',
  'os',
  'path/filepath',
  'reflect',
  'strings',
  'time',
  'encoding/json',
];

const isGo = (root) => fs.existsSync(`${root}/go.mod`);

/** Gives what a command printed, or null if it failed. The files are there only meanwhile. */
async function withFiles(root, files, command) {
  fs.mkdirSync(GO_CACHE, { recursive: true });
  const env = { GOCACHE: GO_CACHE, CGO_ENABLED: '0', HOME: '/tmp', CI: '1', TZ: 'UTC' };
  const paths = Object.keys(files).map((name) => `${root}/${name}`);
  const old = paths.map((file) => fs.existsSync(file) && fs.readFileSync(file));
  paths.forEach((file, at) => fs.writeFileSync(file, Object.values(files)[at]));
  const ran = await confined(root, ['timeout', '60', ...command], env, GO_CACHE).catch(() => null);
  paths.forEach((file, at) => (old[at] ? fs.writeFileSync(file, old[at]) : fs.rmSync(file)));
  return ran;
}

/** Statements that print a call's result or its error, and its receiver and arguments afterwards. */
function inJavaScript({ call, imports = '' }) {
  const tree = ts.createSourceFile('call.ts', call, ts.ScriptTarget.Latest, true);
  const last = tree.statements.at(-1);
  let code = last.getText();
  const given = ts.isCallExpression(last.expression ?? last) ? [...last.expression.arguments] : [];
  const receiver = last.expression?.expression?.expression;
  for (const node of [receiver, ...given].filter((one) => one && !ts.isIdentifier(one)).reverse()) {
    const [start, end] = [node.getStart(), node.end].map((at) => at - last.getStart());
    code = `${code.slice(0, start)}keep(${code.slice(start, end)})${code.slice(end)}`;
  }
  const declared = tree.statements.flatMap((one) => one.declarationList?.declarations ?? []);
  return `${imports}
    const kept = [], keep = (one) => (kept.push(one), one);
    const show = (one) => one instanceof Error ? String(one) : process.getBuiltinModule('util').inspect(one, { depth: 8, getters: true, maxStringLength: null });
    export const done = (async () => { ${call.slice(0, last.getStart())}
      let result; try { result = await (${code}); } catch (error) { result = 'throws ' + error; }
      console.log('<<<', show(result), show([kept, ${declared.map((one) => one.name.getText())}]), '>>>');
    })().catch((error) => console.log('<<<', String(error), '>>>'));`;
}

function inGo(root, { call: made, path: file, before = '' }, givesResults) {
  // As in `result.Len() is 2`.
  const call = made + (before.match(/^result(\.\S+) is /)?.[1] ?? '');
  const folder = path.dirname(file);
  const source = fs
    .readdirSync(`${root}/${folder}`)
    .find(
      (name) =>
        /(?<!_test)\.go$/.test(name) &&
        !/ignore/.test(fs.readFileSync(`${root}/${folder}/${name}`, 'utf8').split('\npackage')[0]),
    );
  const clause = fs.readFileSync(`${root}/${folder}/${source}`, 'utf8').match(/^package \w+/m)[0];
  const masked = call.replace(/"(\\.|[^"\\])*"|`[^`]*`/g, (text) => '_'.repeat(text.length));
  const cut = masked.lastIndexOf('; ') + 1;
  const names = [...masked.slice(0, cut).matchAll(/(\w+)(, \w+)* :=|var (\w+)/g)].map(
    (found) => found[1] ?? found[3],
  );
  const last = givesResults ? `replayed(${call.slice(cut)})` : call.slice(cut);
  const body = `func replayed(all ...interface{}) { for _, one := range all { data, _ := json.Marshal(one); fmt.Printf("%v %s\\n", one, data) } }
    func TestReplay(t *testing.T) { defer func() { replayed(recover()) }(); ${call.slice(0, cut)} ${last}; replayed(${names.filter((name) => name !== '_' && name !== 'err')}) }`;
  const used = GO_PACKAGES.filter((name) =>
    new RegExp(`\\b${path.basename(name)}\\.[A-Z]`).test(masked + 'json.M fmt.P'),
  );
  return {
    [`${folder}/replay_test.go`]: `${clause}\nimport (${['testing', ...used].map((name) => `"${name}";`).join(' ')})\n${body}`,
  };
}

/** Where a new test file of the project's would be. */
function testName(root) {
  const folder = ['test', 'tests', 'src'].find((name) => fs.existsSync(`${root}/${name}`)) ?? '.';
  const names = fs.readdirSync(`${root}/${folder}`).join('\n');
  return `${folder}/added${names.match(/\.(test|spec)\.[jt]s$/m)?.[0] ?? '.test.js'}`;
}

/** The source may need the project's settings in order to load. */
async function underVitest(root, difference) {
  const name = testName(root);
  const test = `import { it } from 'vitest'; import { done } from '${root}/replay.ts'; it('runs', () => done);`;
  const files = { [name]: test, 'replay.ts': inJavaScript(difference) };
  const command = ['node_modules/.bin/vitest', 'run', '--coverage.enabled=false', name];
  return (await withFiles(root, files, command))?.stdout.match(/<<<([^]*)>>>/)?.[1];
}

async function outputOf(root, difference) {
  if (fs.existsSync(`${root}/node_modules/.bin/vitest`)) return underVitest(root, difference);
  if (
    !isGo(root) &&
    fs.readFileSync(`${root}/package.json`).includes('--require @babel/register')
  ) {
    const files = { 'replay.js': inJavaScript(difference) };
    return (await withFiles(root, files, ['node', '-r', '@babel/register', 'replay.js']))?.stdout;
  }
  if (!isGo(root)) {
    const ran = await withFiles(root, { 'replay.ts': inJavaScript(difference) }, [
      'node',
      '--import',
      `${TOOLS}/tsx/dist/loader.mjs`,
      'replay.ts',
    ]);
    return ran?.stdout;
  }
  const command = [
    'go',
    'test',
    '-vet=off',
    '-count=1',
    '-v',
    '-run=^TestReplay$',
    `./${path.dirname(difference.path)}`,
  ];
  for (const givesResults of [true, false]) {
    const ran = await withFiles(root, inGo(root, difference, givesResults), command);
    if (ran) return ran.stdout.split('--- ')[0].replace(/0x[0-9a-f]{8,}/g, 'ADDRESS');
  }
  const { before, after } = difference;
  return before === 'compiles' || [before, after].includes('does not return') ? 'no result' : null;
}

/** What each call does in the checkout as it is. */
async function evaluate(root, differences) {
  const all = [];
  for (const one of differences) all.push(await outputOf(root, one));
  return all;
}

/** Whether a survivor's call does something else once the mutant is written into the source. */
async function killsItsMutant(root, survivor) {
  const { path: name, range, replacement, mutator } = survivor;
  const [file, usual] = [`${root}/${name}`, await outputOf(root, survivor)];
  const text = fs.readFileSync(file, 'utf8');
  const offset = (line, column) =>
    text
      .split('\n')
      .slice(0, line - 1)
      .join('\n').length +
    Number(line > 1) +
    column;
  const isExpression =
    !isGo(root) &&
    /Operator|Conditional|Method|Chaining/.test(mutator) &&
    !/^case|^default/.test(replacement);
  const mutant = isExpression ? `(${replacement})` : replacement;
  fs.writeFileSync(
    file,
    text.slice(0, offset(range[0], range[1])) + mutant + text.slice(offset(range[2], range[3])),
  );
  const mutated = await outputOf(root, survivor);
  fs.writeFileSync(file, text);
  return Boolean(usual) && usual !== mutated;
}

/** The median seconds of the project's own runner with one empty test. */
async function emptyTest(root) {
  const has = (name) => fs.existsSync(`${root}/node_modules/.bin/${name}`);
  const [bin, seconds] = [(name) => `node_modules/.bin/${name}`, []];
  const name = testName(root);
  const script = isGo(root)
    ? ''
    : JSON.stringify(JSON.parse(fs.readFileSync(`${root}/package.json`)).scripts);
  const runner =
    ['vitest', 'jest', 'mocha', 'ava'].find((one) => has(one) && script.includes(one)) ??
    ['vitest', 'jest'].find(has);
  const hook = script.match(/--require \S+/)?.[0].split(' ') ?? [];
  const [files, command] = isGo(root)
    ? [{}, ['go', 'test', '-count=1', '-run=^$', '.']]
    : {
        vitest: [
          { [name]: "import { it } from 'vitest'; it('runs', () => {});" },
          [bin('vitest'), 'run', name],
        ],
        jest: [{ [name]: "it('runs', () => {});" }, [bin('jest'), '--coverage=false', name]],
        mocha: [{ 'empty.cjs': "it('runs', () => {});" }, [bin('mocha'), ...hook, 'empty.cjs']],
        ava: [
          { 'test-empty.mjs': "import test from 'ava'; test('runs', (t) => t.pass());" },
          [bin('ava'), 'test-empty.mjs'],
        ],
        undefined: [
          { 'empty.cjs': "require('node:test')('runs', () => {});" },
          ['node', '--test', 'empty.cjs'],
        ],
      }[runner];
  for (let turn = 0; turn < 3; turn++)
    seconds.push((await withFiles(root, files, command))?.seconds ?? NaN);
  if (seconds.some(Number.isNaN)) console.warn(`${root}: the runner fails on an empty test`);
  return median(seconds);
}

module.exports = { emptyTest, evaluate, killsItsMutant };
