// Answers the host's requests to instrument, mutate, strip, lint and format code. It runs none of that code.
'use strict';

const { receive, send, takeJob, clip } = require('../channel.js');

/** @type {Record<string, (request: any) => unknown>} Each loads its own tools, which are slow to load. */
const TASKS = {
  compile: (request) => require('./compile.js').compile(request),
  watch: (request) => require('./watch.js').watch(request),
  mutate: (request) => require('./mutate.js').mutate(request),
  scope: (request) => require('./scope.js').scope(request),
  format: (request) => require('./format.js').format(request),
  tidy: (request) => require('./lint.js').tidy(request),
  offences: (request) => require('./lint.js').offences(request),
};

async function serve() {
  for (let request = takeJob(); request; request = receive()) {
    try {
      const [task] = Object.keys(request);
      send({ Ok: await TASKS[task](request[task]) });
    } catch (error) {
      send({ Err: clip(error instanceof Error ? error.message : String(error), 600) });
    }
  }
}

serve();
