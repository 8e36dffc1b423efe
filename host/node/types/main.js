// Asks the TypeScript checker for the types of the package's functions, and whether calls keep to them.
'use strict';

const { receive, send, takeJob, clip } = require('../channel.js');
const { Graph } = require('./graph.js');
const { openProject } = require('./project.js');
const { findSignatures } = require('./signatures.js');

/** Of a variable or a parameter with no type, which says nothing of a call. */
const IMPLICIT_ANY = [7005, 7006, 7019, 7031, 7034];

/**
 * @typedef {object} Job
 * @property {string} typescript Where the compiler is.
 * @property {string} root
 * @property {boolean} hasPage Whether its tests run in one.
 * @property {string} name The package's.
 * @property {import('./project.js').Module[]} modules
 * @property {import('./signatures.js').Place[]} functions
 */

function main() {
  /** @type {Job} */
  const job = takeJob();
  /** @type {typeof import('typescript')} */
  const ts = require(job.typescript);
  const sources = job.functions.flatMap(({ file }) => file ?? []);
  const project = openProject(ts, job, sources);

  function describe() {
    const program = project.compile('');
    const graph = new Graph(ts, program, project.exporters(program));
    const functions = job.functions.map((place) =>
      findSignatures(ts, program, project.files[place.module], place).map((one) => ({
        ...graph.form(one),
        actions: place.isHook ? graph.actions(one.getReturnType()) : [],
      })),
    );
    return { functions, named: graph.named, labels: graph.labels, methods: [...graph.methods] };
  }

  /**
   * Whether a literal stands here for a type such as `string & { brand: 'id' }`, which none can have.
   * @type {(program: import('typescript').Program, start: number) => boolean}
   */
  function lacksBrand(program, start) {
    /** @type {(node: import('typescript').Node) => import('typescript').Node} */
    const inside = (node) =>
      node.forEachChild((one) => (one.pos <= start && start < one.end ? inside(one) : null)) ??
      node;
    const [checker, file] = [program.getTypeChecker(), program.getSourceFile(project.scratch)];
    const node = file && inside(file);
    if (!node || !ts.isLiteralExpression(node)) return false;
    const wanted = checker.getContextualType(node)?.getNonNullableType();
    const own = checker.getBaseTypeOfLiteralType(checker.getTypeAtLocation(node));
    return Boolean(wanted?.isIntersection() && wanted.types.includes(own));
  }

  /** @param {string} text Gives the lines with errors, counted from 0. */
  function check(text) {
    const program = project.compile(text);
    const file = program.getSourceFile(project.scratch);
    const errors = program.getSemanticDiagnostics(file);
    return errors
      .filter(({ code, start = 0 }) => !IMPLICIT_ANY.includes(code) && !lacksBrand(program, start))
      .map(({ start = 0 }) => file?.getLineAndCharacterOfPosition(start).line);
  }

  send({ Ok: null });
  for (let request = receive(); request; request = receive()) {
    try {
      send({ Ok: 'check' in request ? check(request.check) : describe() });
    } catch (error) {
      send({ Err: clip(String(error), 600) });
    }
  }
}

main();
