// Knows the objects that answer HTTP requests, and asks them for their routes.
'use strict';

const { Server } = require('node:net');

/** As a function's source begins. */
const HANDLER = /^[^(]*\(\s*_?req(uest)?\s*,\s*_?res(p|ponse)?\s*(,\s*_?next\s*)?\)/;

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];

/**
 * @param {any} value
 * @returns {string | null} The host's `Server` has the same names.
 */
function serverKind(value) {
  if (Object(value) !== value) return null;
  const has = (/** @type {string[]} */ ...keys) =>
    keys.every((key) => key in value && typeof value[key] === 'function');
  if (has('handle', 'use', 'route')) return has('listen') ? 'express' : 'router';
  if (has('inject', 'register', 'printRoutes')) return 'fastify';
  if (has('request', 'fetch', 'route') && Array.isArray(value.routes)) return 'hono';
  if (has('callback', 'listen') && Array.isArray(value.middleware)) return 'koa';
  return value instanceof Server && value.listenerCount('request') > 0 ? 'node' : null;
}

/** @param {unknown} value The same, or else what a function of a request and a response is. */
function listenerKind(value) {
  const found =
    typeof value === 'function' && HANDLER.exec(Function.prototype.toString.call(value));
  return serverKind(value) ?? (found ? (found[3] ? 'middleware' : 'handler') : null);
}

/**
 * Express keeps no text of the path at which a router is mounted, so each that the source has is tried.
 * @type {(router: any, paths: string[]) => string[][]}
 */
function ofExpress(router, paths) {
  return (router._router ?? router.router ?? router).stack.flatMap((/** @type {any} */ layer) => {
    if (layer.route) {
      const { path, methods } = layer.route;
      const texts = [path].flat().filter((one) => typeof one === 'string');
      const names = Object.keys(methods).map((one) => (one === '_all' ? 'GET' : one.toUpperCase()));
      return texts.flatMap((text) => names.map((name) => [name, text]));
    }
    const isMount = (/** @type {string} */ path) => layer.match(path) && layer.path === path;
    const start = serverKind(layer.handle) ? ['', ...paths].find(isMount) : undefined;
    if (start === undefined) return [];
    return ofExpress(layer.handle, paths).map(([method, path]) => [method, start + path]);
  });
}

/** @param {any} app It prints a tree, in which a line has only the end of its path. */
function ofFastify(app) {
  /** @type {string[]} */
  const parts = [];
  const lines = String(app.printRoutes({ commonPrefix: false })).matchAll(
    /^([│├└─ ]+)(\S+)(?: \((.*)\))?$/gm,
  );
  return [...lines].flatMap(([, indent, part, methods = '']) => {
    parts.splice(indent.length / 4 - 1, Infinity, part.split('|')[0]);
    return methods.split(', ').map((method) => [method, parts.join('')]);
  });
}

/** @type {Record<string, (server: any, paths: string[]) => string[][]>} */
const READERS = {
  express: ofExpress,
  router: ofExpress,
  fastify: ofFastify,
  hono: (app) => app.routes.map((/** @type {any} */ one) => [one.method, one.path]),
  koa: (app) =>
    app.middleware
      .flatMap((/** @type {any} */ one) => one.router?.stack ?? [])
      .flatMap((/** @type {any} */ one) =>
        one.methods.map((/** @type {string} */ method) => [method, one.path]),
      ),
  node: (server, paths) => routesOf(server.listeners('request')[0], paths),
};

/**
 * @param {unknown} server
 * @param {string[]} paths The texts in the source that look like one.
 * @returns {string[][]} Each a method and a pattern. None for a server that keeps no list.
 */
function routesOf(server, paths) {
  const all = READERS[serverKind(server) ?? '']?.(server, paths) ?? [];
  const known = all.filter(
    ([method, path]) => METHODS.includes(method) && typeof path === 'string',
  );
  return known.map(([method, path]) => [method, path.replace(/(?<=.)\/$/, '')]);
}

module.exports = { serverKind, listenerKind, routesOf };
