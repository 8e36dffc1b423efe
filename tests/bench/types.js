// Counts the tests of a written suite whose calls break the types that the package declares.
'use strict';

const ts = require('typescript');
const { ownFiles, suiteFiles } = require('./written.js');

/** The checker's codes for an argument or an assigned value that is wrong, spare or missing. */
const MISUSES = [2322, 2345, 2353, 2554, 2555, 2559, 2560, 2575, 2739, 2740, 2741, 2769];

/** Undefined for a package that declares no types. */
function breakingTypes(root) {
  if (!ownFiles(root).some((name) => /\.d\.[cm]?ts$/.test(name))) return undefined;
  const tests = suiteFiles(root);
  const program = ts.createProgram(
    tests.map((name) => `${root}/${name}`),
    { allowJs: true, checkJs: true, strict: true, module: ts.ModuleKind.Preserve, types: [] },
  );
  const inFile = (name) => {
    const file = program.getSourceFile(`${root}/${name}`);
    const errors = program
      .getSemanticDiagnostics(file)
      .filter(({ code }) => MISUSES.includes(code));
    const testAt = ({ start }) => file.text.slice(0, start).match(/^\s*it\(/gm)?.length;
    return new Set(errors.map(testAt)).size;
  };
  return tests.reduce((sum, name) => sum + inFile(name), 0);
}

module.exports = { breakingTypes };
