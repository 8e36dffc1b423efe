// Looks for bugs in the faulty release of each entry of a list, and runs the test of each finding on
// the fixed one. Arguments: `develop` or `unread`, then any flags of `generate`. `AT_ONCE` says how
// many packages run side by side.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { goModule, published } = require('./packages.js');
const { confined } = require('./score.js');
const { stockTools } = require('./stock.js');
const { TARGET, testwright } = require('./timing.js');

// With no GOPATH, `go` takes every module for one that cannot change, and keeps its list of imports.
const GO = {
  GOPATH: `${TARGET}/bench/go-path`,
  GOCACHE: `${TARGET}/bench/go-cache`,
  GOFLAGS: '-buildvcs=false',
  CGO_ENABLED: '0',
};

async function release(entry, side, lane) {
  const place = `findings/${side}-${lane}`;
  if (!entry.module) return published(entry.package, place, entry[side]);
  return path.join(await goModule(entry.module, place, entry[side]), entry.folder);
}

/** Whether a command ends well within ten seconds, or a minute if it must compile. */
function succeeds(root, command, isGo) {
  const limited = ['timeout', isGo ? '60' : '10', ...command];
  const env = isGo ? GO : { NODE_OPTIONS: '--max-old-space-size=512' };
  return confined(root, limited, env, isGo ? GO.GOCACHE : root).then(
    () => true,
    () => false,
  );
}

async function goTestPasses(root, text) {
  fs.writeFileSync(`${root}/bench_test.go`, text);
  return succeeds(root, ['go', 'test', '-vet=off', '-timeout=10s', '.'], true);
}

/** Whether a release behaves as the fix wants. */
async function isFixed(root, { module, folder, imports = [], check }) {
  if (!module) {
    const script = `
      const { type } = require('./package.json');
      (async (lib) => process.exit((await (${check})) === true ? 0 : 1))(
        type === 'module' ? await import(require('./package.json').name).catch(() => import('./index.js')) : require('./'));`;
    fs.writeFileSync(`${root}/bench-check.cjs`, `(async () => {${script}})();`);
    return succeeds(root, ['node', 'bench-check.cjs']);
  }
  const paths = ['testing', ...imports].map((one) => `import "${one}"\n`).join('');
  const own = `import lib "${path.join(module, folder)}"`;
  const test = `func TestFixed(t *testing.T) { if !func() bool { ${check} }() { t.Fail() } }`;
  fs.mkdirSync(`${root}/benchcheck`);
  return goTestPasses(`${root}/benchcheck`, `package check\n${paths}${own}\n${test}\n`);
}

/** Whether the skipped test of a finding passes on the fixed release. */
async function isGone(finding, before, fixed, isGo) {
  if (isGo) return goTestPasses(fixed, finding.test.replace(/^\s*t\.Skip\(.*$/m, ''));
  const folder = 'test/generated';
  const name = fs.readdirSync(`${before}/${folder}`).find((one) => one.startsWith('suspected'));
  const text = fs.readFileSync(`${before}/${folder}/${name}`, 'utf8');
  const mark = text.indexOf(`// Broken by: ${finding.reproduction}\n`);
  const at = text.lastIndexOf('it.skip(', mark);
  fs.mkdirSync(`${fixed}/${folder}`, { recursive: true });
  fs.writeFileSync(
    `${fixed}/${folder}/${name}`,
    `${text.slice(0, at)}it.only${text.slice(at + 7)}`,
  );
  const { mocha } = await stockTools();
  return mark >= 0 && succeeds(fixed, [mocha, '--no-config', '--no-package', `${folder}/${name}`]);
}

async function examine(entry, flags, lane) {
  const both = () => Promise.all(['before', 'fixed'].map((side) => release(entry, side, lane)));
  const [wasFixed, isNow] = await Promise.all((await both()).map((one) => isFixed(one, entry)));
  const [before, fixed] = await both();
  const budget = flags.length ? flags : ['--time-limit', '60s'];
  const ran = await testwright(['generate', before, '--model', 'none', ...budget]).catch(
    () => null,
  );
  const findings = [];
  for (const finding of ran?.json.findings ?? []) {
    const { kind, reproduction, message } = finding;
    const gone = await isGone(finding, before, fixed, Boolean(entry.module));
    findings.push({ kind, reproduction, message, gone });
  }
  return { ...entry, isConfirmed: isNow && !wasFixed, hasRun: ran !== null, findings };
}

async function main() {
  const [half, ...flags] = process.argv.slice(2);
  const [entries, results] = [require(`./findings/${half}.json`).values(), []];
  fs.mkdirSync(GO.GOCACHE, { recursive: true });
  const lanes = Array.from({ length: Number(process.env.AT_ONCE ?? 1) }, async (_, lane) => {
    for (const entry of entries) {
      results.push(await examine(entry, flags, lane));
      // A release may fix more than its listed bug, so these need reading.
      fs.writeFileSync(`${TARGET}/bench/findings-${half}.json`, JSON.stringify(results, null, 2));
    }
  });
  await Promise.all(lanes);
  const count = (fits) => results.filter(fits).length;
  console.table({
    bugs: results.length,
    confirmed: count((one) => one.isConfirmed),
    'runs that ended well': count((one) => one.hasRun),
    'with a finding that the fix ends': count((one) => one.findings.some(({ gone }) => gone)),
  });
}

main();
