// Wires Stryker's switches to ours, which also tell when a mutant would make no difference.
'use strict';

const { types: t } = require('@babel/core');
const { OPERATORS } = require('../mutants/operators.js');

const IS_ACTIVE = 'stryMutAct_9fa48';
const COVER = 'stryCov_9fa48';

const HAS_EFFECT = /^(Optional)?Call|^New|^Assignment|^Update|^Await|^Yield|^Tagged|^Import/;

/** @param {string} name */
const ours = (name) => t.memberExpression(t.identifier('__mutants'), t.identifier(name));

/** @type {(name: string, ...given: any[]) => import('@babel/core').types.CallExpression} */
const tell = (name, ...given) => t.callExpression(ours(name), given);

/**
 * The host puts the number of the file's first mutant in place of the name.
 * @param {{value: string}} id
 */
const numbered = (id) =>
  t.binaryExpression('+', t.identifier('__firstMutant'), t.numericLiteral(Number(id.value)));

/** @type {(node: any, name: string) => boolean} */
const calls = (node, name) => t.isCallExpression(node) && t.isIdentifier(node.callee, { name });

/** @param {any} expression */
function isPure(expression) {
  let pure = true;
  t.traverseFast(expression, (node) => {
    const isSwitch = calls(node, IS_ACTIVE) || calls(node, COVER);
    const deletes = t.isUnaryExpression(node, { operator: 'delete' });
    pure &&= isSwitch || !(HAS_EFFECT.test(node.type) || deletes);
  });
  return pure;
}

/** @param {string} literal A mutant of a pattern may be none, and its file would then not load. */
function isPattern(literal) {
  const end = literal.lastIndexOf('/');
  try {
    return Boolean(new RegExp(literal.slice(1, end), literal.slice(end + 1)));
  } catch {
    return false;
  }
}

/**
 * Stryker writes `active(1) ? one : active(2) ? two : (cover(1, 2), original)`.
 * @param {any} head
 * @param {boolean} isTest Whether only its truth counts.
 */
function rewireChoice(head, isTest) {
  const arms = [];
  let rest = head;
  for (; t.isConditionalExpression(rest); rest = rest.alternate)
    arms.push(/** @type {any} */ (rest));
  const [, original] = rest.expressions;
  /** @param {any} node */
  const computes = (node) => t.isBinaryExpression(node) && node.operator in OPERATORS;
  const operators = arms.filter(
    ({ consequent }) =>
      computes(original) && computes(consequent) && consequent.operator !== original.operator,
  );
  const constants = arms.filter(
    ({ consequent }) => t.isBooleanLiteral(consequent) && isPure(original),
  );
  const others = arms.filter((arm) => !operators.includes(arm) && !constants.includes(arm));
  /** @param {any} arm */
  const id = (arm) => numbered(arm.test.arguments[0]);

  let watched = visit(original, isTest);
  if (operators.length > 0) {
    const [left, operator] = [original.left, t.stringLiteral(original.operator)];
    const rivals = operators.flatMap((arm) => [id(arm), t.stringLiteral(arm.consequent.operator)]);
    watched = tell('compute', left, operator, original.right, ...rivals);
  }
  for (const arm of constants) {
    const constant = t.booleanLiteral(arm.consequent.value);
    watched = tell(isTest ? 'truth' : 'value', watched, id(arm), constant);
  }
  rest.expressions = [...(others.length > 0 ? [tell('infect', ...others.map(id))] : []), watched];
  for (const arm of arms) [arm.test, arm.consequent] = [visit(arm.test), visit(arm.consequent)];
  return head;
}

/**
 * @param {any} node
 * @param {boolean} isTest
 * @returns {any}
 */
function visit(node, isTest = false) {
  if (!node) return node;
  if (Array.isArray(node)) return node.map((item) => visit(item));
  if (t.isConditionalExpression(node) && calls(node.test, IS_ACTIVE))
    return rewireChoice(node, isTest);
  if (calls(node, IS_ACTIVE))
    return t.binaryExpression('===', ours('active'), numbered(node.arguments[0]));
  if (t.isRegExpLiteral(node) && !isPattern(`/${node.pattern}/${node.flags}`))
    return t.nullLiteral();
  if (calls(node, COVER)) return tell('infect', ...node.arguments.map(numbered));

  const passesOn = isTest && t.isLogicalExpression(node) && node.operator !== '??';
  const negates = t.isUnaryExpression(node, { operator: '!' });
  for (const key of t.VISITOR_KEYS[node.type]) {
    const decides = key === 'test' && !t.isSwitchCase(node);
    if (node[key]) node[key] = visit(node[key], passesOn || negates || decides);
  }
  if (t.isFunction(node) || t.isLoop(node)) {
    const { body } = /** @type {any} */ (node);
    const tick = t.expressionStatement(tell('tick'));
    const statement = t.isExpression(body) ? t.returnStatement(body) : body;
    if (t.isBlockStatement(body)) body.body.unshift(tick);
    else node.body = t.blockStatement([tick, statement]);
  }
  return node;
}

/** @param {import('@babel/core').types.File} root */
const rewire = (root) => visit(root);

module.exports = { rewire, isPattern };
