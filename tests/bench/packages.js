// Gets packages ready under target/bench.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { TARGET, run } = require('./timing.js');

const VERSIONS = {
  'complex.js': '2.1.1',
  jsonfile: '6.1.0',
  'node-dir': '0.1.17',
  plural: '1.1.0',
  'simple-statistics': '7.8.0',
  uneval: '0.1.2',
};

const OWN_TESTS = /^(tests?|test.*\.js|benchmark|.*\.spec\..*|jest\.config\..*)$/;

/** An empty folder, which then holds these files. */
function folder(name, files = {}) {
  const root = `${TARGET}/bench/${name}`;
  fs.rmSync(root, { recursive: true, force: true });
  fs.mkdirSync(root, { recursive: true });
  for (const [file, text] of Object.entries(files)) fs.writeFileSync(`${root}/${file}`, text);
  return root;
}

function copy(source, name) {
  const root = folder(name);
  fs.cpSync(source, root, { recursive: true, verbatimSymlinks: true });
  return root;
}

/** A fresh copy of a package as it was published, without its own tests. */
async function published(name, place = name, version = VERSIONS[name]) {
  if (name === 'tiny-calc') return copy(path.join(__dirname, '../fixtures/tiny-calc'), place);
  const kept = `${TARGET}/bench/published/${name}@${version}`;
  if (!fs.existsSync(kept)) {
    const cwd = folder(`fetching-${name}`);
    const packed = await run('npm', ['pack', '--silent', `${name}@${version}`], { cwd });
    await run('tar', ['-xzf', packed.stdout.trim()], { cwd });
    const root = `${cwd}/package`;
    for (const entry of fs.readdirSync(root).filter((entry) => OWN_TESTS.test(entry))) {
      fs.rmSync(`${root}/${entry}`, { recursive: true });
    }
    const manifest = JSON.parse(fs.readFileSync(`${root}/package.json`, 'utf8'));
    for (const key of ['devDependencies', 'devEngines', 'scripts']) delete manifest[key];
    fs.writeFileSync(`${root}/package.json`, JSON.stringify(manifest, null, 2));
    await run('npm', ['install', '--ignore-scripts', '--no-audit'], { cwd: root });
    fs.mkdirSync(path.dirname(kept), { recursive: true });
    fs.renameSync(root, kept);
    fs.rmSync(cwd, { recursive: true });
  }
  return copy(kept, place);
}

/** The same for a Go module, without its tests and so with no requirements. */
async function goModule(name, place, version) {
  const kept = `${TARGET}/bench/published/${name}@${version}`;
  if (!fs.existsSync(kept)) {
    const cwd = folder('fetching-go');
    const got = await run('go', ['mod', 'download', '-json', '-modcacherw', `${name}@${version}`], {
      cwd,
    });
    const filter = (file) => !/(_test\.go|\/go\.(mod|sum))$/.test(file);
    const { Dir, GoMod } = JSON.parse(got.stdout);
    fs.cpSync(Dir, kept, { recursive: true, filter });
    const language = /^go .*/m.exec(fs.readFileSync(GoMod, 'utf8'))?.[0] ?? 'go 1.16';
    fs.writeFileSync(`${kept}/go.mod`, `module ${name}\n${language}\n`);
  }
  return copy(kept, place);
}

function report(root) {
  return JSON.parse(fs.readFileSync(`${root}/.testwright/reports/json-report/report.json`));
}

module.exports = { folder, copy, goModule, published, report };
