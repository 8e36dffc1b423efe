// Required by mocha, it puts the files, groups and tests in a random order.
'use strict';

function shuffle(suite) {
  for (const list of [suite.suites, suite.tests]) {
    const keys = new Map(list.map((one) => [one, Math.random()]));
    list.sort((one, other) => keys.get(one) - keys.get(other));
  }
  suite.suites.forEach(shuffle);
}

exports.mochaGlobalSetup = function () {
  shuffle(this.suite);
};
