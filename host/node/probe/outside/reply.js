// Stands in for `http.request` and `http.get`. Tests do the same with `support/replyWith.ts`.
'use strict';

const { PassThrough, Readable } = require('node:stream');

/** @type {(answer: Response | Error, args: any[]) => unknown} */
function replyWith(answer, args) {
  const request = Object.assign(new PassThrough(), { setTimeout() {}, setHeader() {} });
  if (typeof args.at(-1) === 'function') request.once('response', args.at(-1));
  if (answer instanceof Error) return request.destroy(answer);
  const head = { statusCode: answer.status, headers: Object.fromEntries(answer.headers) };
  void answer.text().then((text) => {
    const body = Readable.from([Buffer.from(text)], { objectMode: false });
    request.emit('response', Object.assign(body, head));
  });
  return request;
}

module.exports = { replyWith };
