// Counts the tests of a written suite whose calls break the types that the package declares.
'use strict';

const ts = require('typescript');
const { ownFiles, suiteFiles } = require('./written.js');

/** The checker's codes for an argument, an assigned value or a member that is wrong, spare or missing. */
const MISUSES = [2322, 2339, 2345, 2353, 2554, 2555, 2559, 2560, 2575, 2739, 2740, 2741, 2769];

/** An import that cannot be called, as when the declarations are of another module format. */
const NOT_CALLABLE = 2349;

/** Undefined unless the suite's imports lead to declarations of the package that fit them. */
function breakingTypes(root) {
  const tests = suiteFiles(root).map((name) => `${root}/${name}`);
  const options = { allowJs: true, checkJs: true, strict: true, module: ts.ModuleKind.Preserve };
  const program = ts.createProgram(tests, { ...options, types: [] });
  const isRead = (name) => program.getSourceFile(`${root}/${name}`)?.isDeclarationFile;
  const errors = tests.flatMap((name) =>
    program.getSemanticDiagnostics(program.getSourceFile(name)),
  );
  if (!ownFiles(root).some(isRead) || errors.some(({ code }) => code === NOT_CALLABLE))
    return undefined;
  const testOf = ({ file, start }) =>
    `${file.fileName} ${file.text.slice(0, start).match(/^\s*it\(/gm)?.length}`;
  return new Set(errors.filter(({ code }) => MISUSES.includes(code)).map(testOf)).size;
}

module.exports = { breakingTypes };
