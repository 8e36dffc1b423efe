// Finds what the checker knows of a function that was reached at run time.
'use strict';

/** @typedef {typeof import('typescript')} Ts */
/** @typedef {import('typescript').Program} Program */
/** @typedef {import('typescript').Signature} Signature */

/**
 * @typedef {object} Place
 * @property {number} module
 * @property {boolean} viaDefault
 * @property {string[]} keys From the module to the function.
 * @property {boolean} isClass
 * @property {boolean} isHook
 * @property {string | null} file With its source.
 * @property {number} lastLine
 * @property {number} firstLine
 */

/** @type {(type: import('typescript').Type, isClass: boolean) => readonly Signature[]} */
function signaturesOf(type, isClass) {
  const [calls, constructions] = [type.getCallSignatures(), type.getConstructSignatures()];
  return constructions.length > 0 && (isClass || calls.length === 0) ? constructions : calls;
}

/** @type {(ts: Ts, program: Program, file: string, place: Place) => readonly Signature[]} */
function byExport(ts, program, file, { viaDefault, keys, isClass }) {
  const [checker, source] = [program.getTypeChecker(), program.getSourceFile(file)];
  const module = source && checker.getSymbolAtLocation(source);
  if (!module) return [];
  const whole = module.exports?.get(ts.InternalSymbolName.ExportEquals) ?? module;
  /** @type {(type: import('typescript').Type | undefined, key: string) => typeof type} */
  function member(type, key) {
    const [made] = key === 'prototype' ? (type?.getConstructSignatures() ?? []) : [];
    const symbol = type?.getProperty(key);
    return made?.getReturnType() ?? (symbol && checker.getTypeOfSymbol(symbol));
  }
  const start = checker.getTypeOfSymbol(whole);
  // A CommonJS module and its declarations may differ on whether there is a default export.
  const paths = [keys, ['default', ...keys]];
  for (const path of viaDefault ? paths.reverse() : paths) {
    const type = path.reduce(member, start);
    const found = type ? signaturesOf(type.getNonNullableType(), isClass) : [];
    if (found.length > 0) return found;
  }
  return [];
}

/** @type {(ts: Ts, program: Program, place: Place) => readonly Signature[]} */
function byLines(ts, program, { file, firstLine, lastLine }) {
  const source = program.getSourceFile(file ?? '');
  if (!source) return [];
  const lineOf = (/** @type {number} */ at) => source.getLineAndCharacterOfPosition(at).line + 1;
  /** @type {(node: import('typescript').Node) => Signature | undefined} */
  function find(node) {
    const [first, last] = [lineOf(node.getStart(source)), lineOf(node.end)];
    if (first > lastLine || last < lastLine) return undefined;
    if (!ts.isFunctionLike(node) || first < firstLine || last > lastLine)
      return ts.forEachChild(node, find);
    return program.getTypeChecker().getSignatureFromDeclaration(node);
  }
  const found = ts.forEachChild(source, find);
  return found ? [found] : [];
}

/**
 * One for each overload.
 * @type {(ts: Ts, program: Program, file: string, place: Place) => readonly Signature[]}
 */
function findSignatures(ts, program, file, place) {
  const exported = byExport(ts, program, file, place);
  return (exported.length > 0 ? exported : byLines(ts, program, place)).slice(0, 12);
}

module.exports = { findSignatures };
