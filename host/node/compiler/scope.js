// Says which files the package's own coverage settings count. It reads them, and runs none.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const babel = require('@babel/core');
const yaml = require('js-yaml');
const TestExclude = require('test-exclude');
const { optionsFor } = require('./compile.js');

/** @typedef {{include?: string[], exclude?: string[], ignored?: string[]}} Scope */

/**
 * The literal part of an expression.
 * @param {babel.Node} node
 * @returns {unknown}
 */
function literal(node) {
  if (node.type === 'StringLiteral') return node.value;
  if (node.type === 'ArrayExpression')
    return node.elements.flatMap((one) => (one && literal(one)) ?? []);
  if (node.type !== 'ObjectExpression') return undefined;
  const fields = node.properties.filter((one) => one.type === 'ObjectProperty');
  return Object.fromEntries(
    fields.map(({ key, value }) => [
      key.type === 'Identifier' ? key.name : literal(key),
      literal(value),
    ]),
  );
}

/**
 * Every object that is written out in the files with such a name, the outermost first.
 * @param {string} root
 * @param {RegExp} name
 * @returns {any[]}
 */
function objectsIn(root, name) {
  const files = fs.readdirSync(root).filter((one) => name.test(one));
  return files.flatMap((file) => {
    const text = fs.readFileSync(path.join(root, file), 'utf8').replace(/^\ufeff/, '');
    if (/\.ya?ml$/.test(file)) return [yaml.load(text)];
    const code = /\.[cm]?[jt]s$/.test(file) ? text : `(${text}\n)`;
    const tree = babel.parseSync(code, optionsFor({ file, typescript: true, esm: null }));
    /** @type {unknown[]} */
    const found = [];
    babel.types.traverseFast(tree, (node) => {
      if (node.type === 'ObjectExpression') found.push(literal(node));
    });
    return found;
  });
}

/** @type {(...lists: any[]) => string[]} */
const texts = (...lists) => lists.flat().filter((one) => typeof one === 'string');

/** @type {Record<string, (root: string, manifest: any) => Scope | undefined>} */
const READERS = {
  vitest(root) {
    const all = [/^vitest\.config\./, /^vite\.config\./].flatMap((name) => objectsIn(root, name));
    return all.find((one) => one.coverage)?.coverage;
  },
  jest(root, manifest) {
    const all = [manifest.jest ?? {}, ...objectsIn(root, /^jest\.config\./)];
    const own = all.find((one) => one.collectCoverageFrom ?? one.coveragePathIgnorePatterns);
    if (!own) return undefined;
    const from = texts(own.collectCoverageFrom);
    /** @param {string} pattern */
    const rooted = (pattern) =>
      path.join(
        texts(own.rootDir)[0] ?? '.',
        pattern.replace(/^!?(<rootDir>)?/, '').replace(/(?<![@?!+*])\(/g, '@('),
      );
    return {
      include: from.filter((one) => !one.startsWith('!')).map(rooted),
      exclude: from.filter((one) => one.startsWith('!')).map(rooted),
      ignored: texts(own.coveragePathIgnorePatterns).map((one) => one.replace('<rootDir>', '')),
    };
  },
  nyc(root, manifest) {
    const scripts = texts(Object.values(manifest.scripts ?? {})).filter((one) =>
      /\b(nyc|c8) /.test(one),
    );
    /** @param {string} names */
    const flags = (names) =>
      [...scripts.join(' ').matchAll(new RegExp(` (?:${names})[ =]["']?([^\\s"']+)`, 'g'))].map(
        (found) => found[1],
      );
    const files = objectsIn(root, /^(\.(nyc|c8)rc(\.(json|ya?ml))?|nyc\.config\..*)$/);
    const given = { include: flags('--include|-n'), exclude: flags('--exclude|-x') };
    const all = [given, manifest.nyc, manifest.c8, ...files];
    /** @param {string} key */
    const first = (key) => all.map((one) => texts(one?.[key])).find((list) => list.length > 0);
    return { include: first('include'), exclude: first('exclude') };
  },
};

/**
 * @param {{root: string, manifest: object, runner: string, files: string[]}} request
 * @returns {[string[], boolean]} Those of the files that count, and whether the settings name them.
 */
function scope({ root, manifest, runner, files }) {
  const found = READERS[runner]?.(root, manifest) ?? READERS.nyc(root, manifest) ?? {};
  const [include, exclude] = [texts(found.include), texts(found.exclude)];
  const rules = new TestExclude({ cwd: root, include, exclude, extension: false });
  const ignored = (found.ignored ?? []).map((pattern) => new RegExp(pattern));
  const counts = (/** @type {string} */ file) =>
    rules.shouldInstrument(path.join(root, file)) && !ignored.some((one) => one.test(`/${file}`));
  return [files.filter(counts), include.length > 0];
}

module.exports = { scope };
