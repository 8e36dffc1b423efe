// Makes code tell the probe what it compares, reads and computes, and lets the probe end its loops.
'use strict';

const babel = require('@babel/core');

const t = babel.types;

const COMPARISONS = ['===', '!==', '==', '!=', '<', '<=', '>', '>=', 'instanceof', 'in', '+'];
const ARITHMETIC = ['-', '*', '/', '%', '**'];
const LISTERS = ['Object.keys', 'Object.values', 'Object.entries'];

/** Built-in functions that turn their first argument into a text, each with what that is to hold. */
const READERS = new Map([
  ['JSON.parse', 'json'],
  ['Date.parse', 'date'],
  ['URL', 'url'],
  ['decodeURI', ''],
  ['decodeURIComponent', ''],
  ['atob', ''],
  ['parseInt', 'number'],
  ['parseFloat', 'number'],
  ['.test', 'match'],
  ['.exec', 'match'],
  ['.startsWith', ''],
  ['.endsWith', ''],
]);

/** @type {(name: string, ...given: babel.types.Expression[]) => babel.types.CallExpression} */
const tell = (name, ...given) =>
  t.callExpression(t.memberExpression(t.identifier('__probe'), t.identifier(name)), given);

/**
 * @param {babel.types.Node[]} patterns
 * @returns {babel.types.Statement[]}
 */
function tellKeys(patterns) {
  const objects = patterns.map((one) => (t.isAssignmentPattern(one) ? one.left : one));
  const properties = objects.flatMap((one) => (t.isObjectPattern(one) ? one.properties : []));
  const keys = properties.flatMap((one) =>
    t.isObjectProperty(one) && t.isIdentifier(one.key) ? [t.stringLiteral(one.key.name)] : [],
  );
  return keys.length > 0 ? [t.expressionStatement(tell('keys', ...keys))] : [];
}

/** @param {any} node */
const isCounter = (node) => /^cov_/.test(node?.callee?.name ?? '');

/**
 * The parameters whose truth a function tests, and with which it does nothing else but hand them on.
 * Each comes with whether it is not even handed on.
 * @param {babel.NodePath<babel.types.Function>} path
 */
function flagsOf({ node, scope }) {
  /** @type {(use: babel.NodePath) => boolean} A counter may stand before it. */
  const isTest = ({ key, parent, parentPath }) =>
    key === 'test' ||
    (t.isSequenceExpression(parent) && parentPath !== null && isTest(parentPath)) ||
    t.isUnaryExpression(parent, { operator: '!' }) ||
    t.isLogicalExpression(parent, { operator: '&&' });
  const isHandedOn = (/** @type {babel.NodePath} */ { listKey, parent }) =>
    listKey === 'arguments' || t.isAssignmentExpression(parent, { operator: '=' });
  return node.params.flatMap((one) => {
    const all = (t.isIdentifier(one) && scope.getBinding(one.name)?.referencePaths) || [];
    const uses = all.filter((use) => !isCounter(use.parentPath?.parent));
    const isFlag = uses.some(isTest) && uses.every((use) => isTest(use) || isHandedOn(use));
    return isFlag && t.isIdentifier(one) ? [{ name: one.name, isBare: uses.every(isTest) }] : [];
  });
}

/** @param {babel.NodePath<any>} path */
function tickIn(path) {
  if (!t.isBlockStatement(path.node.body)) return;
  for (const { name, isBare } of path.isFunction() ? flagsOf(path) : []) {
    const told = tell('flag', t.identifier(name), t.booleanLiteral(isBare));
    path.node.body.body.unshift(t.expressionStatement(told));
  }
  const keys = tellKeys(path.node.params ?? []);
  path.node.body.body.unshift(t.expressionStatement(tell('tick')), ...keys);
}

/** @type {(use: babel.NodePath) => boolean} Whether it may only be asked if a value is there. */
const isTested = ({ key, parent, parentPath }) =>
  key === 'test' ||
  t.isUnaryExpression(parent) ||
  t.isLogicalExpression(parent) ||
  t.isBinaryExpression(parent) ||
  t.isVariableDeclarator(parent) ||
  (t.isSequenceExpression(parent) && parentPath !== null && isTested(parentPath));

/** @param {babel.NodePath<babel.types.MemberExpression | babel.types.OptionalMemberExpression>} path */
function tellRead(path) {
  const { node, key, parent } = path;
  const { object, property, computed } = node;
  const isAssigned = key === 'left' && t.isAssignmentExpression(parent);
  const isChanged =
    t.isUpdateExpression(parent) || (isAssigned && /^[-+*/]=$/.test(parent.operator));
  const isWritten = isAssigned && (!isChanged || computed);
  const isChain = t.isOptionalMemberExpression(object) || t.isOptionalCallExpression(object);
  if (isWritten || isChain || t.isSuper(object) || t.isPrivateName(property)) return;
  const plainUse = isChanged ? 'changed' : isTested(path) ? 'tested' : 'used';
  const use = t.stringLiteral(key === 'callee' ? 'called' : plainUse);
  if (!computed && t.isIdentifier(property) && !t.isThisExpression(object)) {
    node.object = tell('read', object, t.stringLiteral(property.name), use);
  } else if (computed && t.isStringLiteral(property)) {
    node.object = tell('read', object, t.cloneNode(property), use);
  } else if (computed && t.isIdentifier(property)) {
    node.object = tell('index', object, t.cloneNode(property));
  }
}

/** @param {babel.NodePath<babel.types.CallExpression | babel.types.NewExpression>} path */
function tellText({ node: { callee, arguments: given } }) {
  const nameOf = (/** @type {babel.types.Node} */ one) => (t.isIdentifier(one) ? one.name : '');
  const [owner, key] = t.isMemberExpression(callee) ? [callee.object, callee.property] : [];
  const names =
    owner && key ? [`${nameOf(owner)}.${nameOf(key)}`, `.${nameOf(key)}`] : [nameOf(callee)];
  const format = names.map((name) => READERS.get(name)).find((one) => one !== undefined);
  if (format !== undefined && t.isExpression(given[0]))
    given[0] = tell('text', given[0], t.stringLiteral(format));
}

/**
 * Each node is changed in place as it is left, so that nothing new is visited.
 * @type {babel.Visitor}
 */
const VISITOR = {
  FunctionDeclaration(path) {
    if (/^cov_/.test(path.node.id?.name ?? '')) path.skip();
  },
  Function: { exit: tickIn },
  Loop: { exit: tickIn },
  NewExpression: tellText,
  CallExpression(path) {
    const { callee, arguments: given } = path.node;
    tellText(path);
    const lists = LISTERS.some((name) => t.matchesPattern(callee, name));
    if (lists && t.isExpression(given[0])) given[0] = tell('listed', given[0]);
    if (!t.isMemberExpression(callee) || !t.isIdentifier(callee.object, { name: 'Math' })) return;
    given.forEach((one, place) => t.isExpression(one) && (given[place] = tell('number', one)));
  },
  MemberExpression: { exit: tellRead },
  OptionalMemberExpression: { exit: tellRead },
  BinaryExpression: {
    exit({ node }) {
      const { left, right, operator } = node;
      if (t.isPrivateName(left)) return;
      if (ARITHMETIC.includes(operator)) {
        [node.left, node.right] = [tell('number', left), tell('number', right)];
      } else if (COMPARISONS.includes(operator)) {
        [node.left, node.right] = [
          tell('left', left),
          tell('right', right, t.stringLiteral(operator)),
        ];
      }
    },
  },
  AssignmentExpression: {
    exit({ node }) {
      if (ARITHMETIC.includes(node.operator.slice(0, -1))) node.right = tell('number', node.right);
      else if (node.operator === '+=') node.right = tell('term', node.right);
    },
  },
  TemplateLiteral: {
    exit({ node }) {
      node.expressions = node.expressions.map((one) =>
        t.isExpression(one) ? tell('shown', one) : one,
      );
    },
  },
  SwitchStatement: {
    exit({ node }) {
      const cases = node.cases.flatMap(({ test }) =>
        t.isLiteral(test) ? [t.cloneNode(test)] : [],
      );
      node.discriminant = tell('choose', node.discriminant, ...cases);
    },
  },
  VariableDeclarator: {
    exit({ node }) {
      const [statement] = tellKeys([node.id]);
      if (!node.init || !t.isExpressionStatement(statement)) return;
      node.init = t.sequenceExpression([statement.expression, node.init]);
    },
  },
  CatchClause: {
    exit({ node, scope }) {
      // Code that does not look at an error expects it, as in a test for a built-in class.
      if (!t.isIdentifier(node.param) || !scope.getBinding(node.param.name)?.referenced) return;
      node.body.body.unshift(t.expressionStatement(tell('caught', t.cloneNode(node.param))));
    },
  },
};

/** @param {{source: string, esm: boolean}} request */
function watch({ source, esm }) {
  const result = babel.transformSync(source, {
    configFile: false,
    babelrc: false,
    browserslistConfigFile: false,
    inputSourceMap: /** @type {any} */ (false),
    sourceType: esm ? 'module' : 'script',
    parserOpts: { allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true },
    compact: true,
    plugins: [{ visitor: { Program: (program) => (program.traverse(VISITOR), program.stop()) } }],
  });
  return result?.code ?? source;
}

module.exports = { watch };
