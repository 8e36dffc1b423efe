// Packs the npm wrapper, and a package for each binary.
// Usage: node release/npm/pack.js FOLDER PLATFORM=BINARY..., with platforms such as linux-x64.
'use strict';

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const ROOT = path.join(__dirname, '../..');

const [folder, ...binaries] = process.argv.slice(2);
if (binaries.length === 0) {
  console.error('usage: node release/npm/pack.js FOLDER PLATFORM=BINARY...');
  process.exit(2);
}
const crate = fs.readFileSync(`${ROOT}/host/Cargo.toml`, 'utf8');
const [version, description, license] = ['version', 'description', 'license'].map(
  (key) => new RegExp(`^${key} = "(.*)"`, 'm').exec(crate)?.[1],
);

/**
 * @param {{name: string, [key: string]: unknown}} manifest
 * @param {string} name
 * @param {string} program Goes into the package under that name.
 */
function pack(manifest, name, program) {
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'testwright-pack-'));
  try {
    fs.writeFileSync(
      `${cwd}/package.json`,
      JSON.stringify({ ...manifest, version, description, license }, null, 2),
    );
    fs.copyFileSync(`${ROOT}/LICENSE`, `${cwd}/LICENSE`);
    fs.copyFileSync(program, `${cwd}/${name}`);
    fs.chmodSync(`${cwd}/${name}`, 0o755);
    execFileSync('npm', ['pack', '--silent', '--pack-destination', path.resolve(folder)], {
      cwd,
      stdio: 'inherit',
    });
  } finally {
    fs.rmSync(cwd, { recursive: true });
  }
  return manifest.name;
}

fs.mkdirSync(folder, { recursive: true });
const names = binaries.map((given) => {
  const [platform, binary] = given.split(/=(.*)/s);
  const [system, cpu] = platform.split('-');
  return pack({ name: `@testwright/${platform}`, os: [system], cpu: [cpu] }, 'testwright', binary);
});
const wrapper = {
  name: 'testwright',
  bin: { testwright: 'testwright.js' },
  engines: { node: '>=20' },
  optionalDependencies: Object.fromEntries(names.map((name) => [name, version])),
};
pack(wrapper, 'testwright.js', `${__dirname}/testwright.js`);
