// A model server that answers from a script.
'use strict';

const { once } = require('node:events');
const http = require('node:http');

/** Gives the flags that name it. */
async function serve(answer) {
  const server = http.createServer(async (request, response) => {
    const content = await answer((await request.toArray()).join(''));
    response.end(JSON.stringify({ choices: [{ message: { content } }] }));
  });
  await once(server.unref().listen(0, '127.0.0.1'), 'listening');
  return ['--model', 'openai:scripted', '--base-url', `http://127.0.0.1:${server.address().port}`];
}

module.exports = { serve };
