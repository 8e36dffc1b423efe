import type { ClientRequest } from 'node:http';
import { PassThrough, Readable } from 'node:stream';

function replyWith(answer: Response | Error) {
  return (...args: unknown[]) => {
    const request = Object.assign(new PassThrough(), { setTimeout() {}, setHeader() {} });
    const callback = args.at(-1);
    if (typeof callback === 'function') request.once('response', (reply) => callback(reply));
    if (answer instanceof Error) request.destroy(answer);
    else {
      const head = { statusCode: answer.status, headers: Object.fromEntries(answer.headers) };
      void answer
        .clone()
        .text()
        .then((text) => {
          const body = Readable.from([Buffer.from(text)], { objectMode: false });
          request.emit('response', Object.assign(body, head));
        });
    }
    return request as unknown as ClientRequest;
  };
}
