'use strict';

const http = require('node:http');

/** @param {import('./links.js').Store} store */
function createServer(store) {
  return http.createServer(async (req, res) => {
    const path = req.url ?? '';
    if (req.method !== 'GET') return res.writeHead(405).end();
    if (!path.startsWith('/go/')) return res.writeHead(404).end('no such page');
    const link = await store.find(path.slice('/go/'.length));
    if (!link) return res.writeHead(404).end('no such link');
    res.writeHead(302, { location: link.url }).end();
  });
}

module.exports = { createServer };
