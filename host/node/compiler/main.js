// Answers the host's requests to instrument, strip and format code. It runs none of that code.
'use strict';

const { receive, send, takeJob, clip } = require('../channel.js');

async function serve() {
  for (let request = takeJob(); request; request = receive()) {
    try {
      const answer = request.format
        ? await require('./format.js').format(request.format)
        : await require('./compile.js').compile(request.compile);
      send({ Ok: answer });
    } catch (error) {
      send({ Err: clip(error instanceof Error ? error.message : String(error), 600) });
    }
  }
}

serve();
