// What to do after `generate`, the most urgent first.
import { gateStep, uncheckedStep } from './checks.js';
import { make } from './elements.js';
import { likelyBugs } from './findings.js';
import { command, firstNames, step } from './sections.js';
import { count } from './words.js';

/** @typedef {import('./results.js').Summary} Summary */

/** @type {Record<string, string>} */
const STOPS = {
  'time-limit': 'The time ran out.',
  'max-requests': 'The run used all the requests that it was allowed.',
  'max-tokens': 'The run used all the tokens that it was allowed.',
  'max-cost': 'The run spent all the money that it was allowed.',
  'max-executions': 'The run tried all the tests that it was allowed.',
  interrupted: 'The run was interrupted.',
  error: 'An error ended the run.',
};

/** @param {string} stopped The name of the flag, where a limit ended the run. */
function resumeStep(stopped) {
  const isLimit = /^(max|time)-/.test(stopped);
  return step(
    'Run Testwright again to go on',
    {},
    Object.hasOwn(STOPS, stopped) ? STOPS[stopped] : `The run stopped early (${stopped}).`,
    isLimit && [' Raise ', make('code', `--${stopped}`), ' to get further.'],
  );
}

/** @param {Summary} summary */
function runStep({ tests, command: text, scriptToAdd }) {
  return step(
    tests.new > 0 ? 'Run the tests, and read them before you commit' : 'Run the tests',
    {},
    tests.new > 0 && 'They record what the code does today, bugs included. ',
    "From the package's folder:",
    command(text),
    scriptToAdd && [
      make(
        'p',
        'To have ',
        make('code', 'npm test'),
        ' run them, put this in the scripts of ',
        make('code', 'package.json'),
        ':',
      ),
      command(scriptToAdd),
    ],
  );
}

/** @param {Summary} summary */
export function generateSteps(summary) {
  const { untested, stopped, unchecked = [], failingBefore = [] } = summary;
  const failing = summary.regressions.filter(({ removed }) => !removed);
  const [bugs, survivors] = [likelyBugs(summary), summary.mutation?.survivors ?? []];
  const broken = summary.plugins.filter((one) => one.stopped).map(({ name }) => name);
  return [
    failing.length > 0 &&
      step(
        `Look at ${count(failing.length, 'generated test')} that used to pass and now fail${failing.length > 1 ? '' : 's'}`,
        { to: 'failing', isUrgent: true },
        'If the new behaviour is right, run ',
        make('code', 'testwright generate --update'),
        '. In a file that you have edited, fix the test yourself.',
      ),
    ...summary.unmetGates.map(gateStep),
    summary.tests.kept > 0 && runStep(summary),
    bugs.length > 0 &&
      step(
        `Look at ${count(bugs.length, 'suspected bug')}`,
        { to: 'findings' },
        'In ',
        firstNames(bugs.map((one) => one.function)),
        '.',
      ),
    untested.length > 0 &&
      step(
        `See why ${count(untested.length, 'function')} got no test`,
        { to: 'untested' },
        firstNames(untested.map(({ path }) => path)),
        '.',
      ),
    stopped && resumeStep(stopped),
    uncheckedStep(unchecked),
    failingBefore.length > 0 &&
      step(
        `Check ${count(failingBefore.length, 'command')} of yours that failed in the sandbox`,
        { to: 'before' },
        firstNames(failingBefore.map(({ check }) => check)),
        ' failed even without the generated tests.',
      ),
    broken.length > 0 &&
      step(
        `See why ${count(broken.length, 'plugin')} stopped`,
        { to: 'plugins' },
        firstNames(broken),
        '.',
      ),
    survivors.length > 0 &&
      step(
        `Go through ${count(survivors.length, 'mutant')} that no test catches`,
        { to: 'survivors' },
        'Each is a small bug that Testwright put into a copy of the code. ',
        make('code', 'testwright mutate'),
        ' looks for calls that would catch them.',
      ),
  ];
}
