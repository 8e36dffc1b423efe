// Sends a request to one of the package's servers, with no socket.
'use strict';

const http = require('node:http');
const { Duplex } = require('node:stream');
const { listenerKind, routesOf, serverKind } = require('../../servers.js');
const { hint, localPaths } = require('../signs.js');
const { world } = require('../world.js');

/** Taken before it is watched. */
const { request: open } = http;

/** A test's server has another port, so no text with this in it is pinned. */
const HOST = '127.0.0.1:47011';

/** They say nothing of the route, or differ from one request to the next. */
const UNTOLD =
  /^(date|etag|last-modified|connection|keep-alive|content-length|transfer-encoding|x-powered-by)$|rate-?limit|-id$|-time$/;

/** What the engine says, where a route has tripped over its input. */
const CRASH = /TypeError|Cannot (read|destructure|set) |is not (a function|iterable|defined)/;

/** @typedef {{method: string, url: string, headers: Record<string, string>, body?: string}} Sent */
/** @typedef {{status: number, headers: Record<string, unknown>, text: string}} Got */

/** @type {{paths: string[], hasApp: boolean}} */
const settings = { paths: [], hasApp: false };

/** @param {typeof settings} given With an app, what it is made of is not tested apart from it. */
function configure(given) {
  Object.assign(settings, given);
  localPaths.push(HOST);
}

/** @param {unknown} value What can be done with it, if it is a server. */
function shapeOfServer(value) {
  const kind = settings.hasApp ? serverKind(value) : listenerKind(value);
  if (!kind || (settings.hasApp && kind === 'router')) return null;
  const keys = new Set(routesOf(value, settings.paths).map((route) => route.join(' ')));
  const members = [...keys].map((key) => ({ key, act: 'request' }));
  return { name: kind, server: kind, signature: null, members };
}

/** Two ends of a connection. */
function connect() {
  /** @type {Duplex[]} */
  const ends = [1, 0].map((other) => {
    const end = new Duplex({
      read() {},
      write: (chunk, _, done) => (ends[other].push(chunk), done()),
      final: (done) => (ends[other].push(null), done()),
    });
    const same = () => end;
    const ofSocket = { setTimeout: same, setNoDelay: same, setKeepAlive: same };
    return Object.assign(end, ofSocket, { remoteAddress: '::ffff:127.0.0.1' });
  });
  return ends;
}

/** @type {(listener: any, sent: Sent, stage: import('./stage.js').Stage) => Promise<Got>} */
function overHttp(listener, { method, url, headers, body }, stage) {
  const [ours, theirs] = connect();
  stage.undoings.push(() => [ours, theirs].forEach((end) => end.destroy()));
  (typeof listener === 'function' ? http.createServer(listener) : listener).emit(
    'connection',
    theirs,
  );
  return new Promise((resolve, reject) => {
    const createConnection = () => /** @type {any} */ (ours);
    const options = { method, path: url, headers: { host: HOST, ...headers }, createConnection };
    const request = open(options, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (part) => (text += part));
      const { statusCode: status = 0, headers } = response;
      response.on('end', () => resolve({ status, headers, text }));
    });
    request.on('error', reject).end(body);
  });
}

/** @type {(server: any, sent: Sent, stage: import('./stage.js').Stage) => Promise<Got>} */
async function send(server, sent, stage) {
  const kind = listenerKind(server);
  if (kind === 'fastify') {
    const { statusCode, headers, body } = await server.inject(sent);
    return { status: statusCode, headers, text: body };
  } else if (kind === 'hono') {
    const response = await server.request(sent.url, sent);
    const headers = Object.fromEntries(response.headers);
    return { status: response.status, headers, text: await response.text() };
  }
  // The host's `Server::listener` prints the same.
  const { express } = stage.builder.known.tools;
  /** @type {http.RequestListener} */
  const last = (_, response) => void response.end();
  if (kind === 'koa') server = server.callback();
  else if (express && kind === 'middleware') server = express().use(express.json(), server, last);
  else if (express && kind !== 'express' && kind !== 'node')
    server = express().use(express.json(), server);
  else if (kind === 'middleware') {
    const inner = server;
    server = /** @type {http.RequestListener} */ (
      (from, to) => inner(from, to, () => last(from, to))
    );
  }
  return overHttp(server, sent, stage);
}

/** @type {(pattern: string, parameters: Record<string, unknown>, query: Record<string, string>) => string} */
function urlOf(pattern, parameters, query) {
  const encode = (/** @type {unknown} */ part) => encodeURIComponent(String(part));
  const path = pattern.replace(/:(\w+)/g, (_, name) => encode(parameters[name]));
  const pairs = Object.entries(query).map((pair) => pair.map(encode).join('='));
  return pairs.length > 0 ? `${path}?${pairs.join('&')}` : path;
}

/** @param {Got} got */
function read({ status, headers, text }) {
  const isJson = /json/.test(String(headers['content-type'])) && text !== '';
  /** @type {import('./stage.js').Shown[]} */
  const shown = [['status', status]];
  const body = isJson ? JSON.parse(text) : undefined;
  // A page is mostly its template's, or the framework's own.
  if (isJson) shown.push(['json', body]);
  else if (text !== '' && !/^\s*<(!doctype|html)/i.test(text)) shown.push(['text', text]);
  for (const [name, value] of Object.entries(headers))
    if (!UNTOLD.test(name) && typeof value === 'string') shown.push([{ header: name }, value]);
  return { shown, body };
}

/** @type {WeakMap<object, import('./stage.js').Shown[]>} Of each stage's last response. */
const responses = new WeakMap();

/** @type {Record<string, import('./stage.js').Act>} */
const acts = {
  async request(stage, route, [server, parameters, query, given, body]) {
    const [method, pattern] = route.split(' ');
    const headers = { ...(body !== undefined && { 'content-type': 'application/json' }), ...given };
    const sent = {
      method,
      url: urlOf(pattern, parameters, query),
      headers,
      body: JSON.stringify(body),
    };
    const got = await send(server, sent, stage);
    const { shown, body: answer } = read(got);
    if (!responses.has(stage)) stage.watchers.push(() => responses.get(stage) ?? []);
    responses.set(stage, shown);
    // A validator names the fields that it misses.
    if (got.status >= 400 && got.status < 500)
      hint('refused', null, got.text.slice(0, 600).toWellFormed());
    stage.isAbsurd ||= got.status >= 500 && CRASH.test(got.text);
    // Only a new load of the package is rid of its count of requests.
    if (got.status === 429) [world.spoiled, stage.isAbsurd] = [true, true];
    world.changes += Number(method !== 'GET' && got.status < 400 && stage.asked.length === 0);
    return answer;
  },
};

module.exports = { acts, configure, shapeOfServer };
