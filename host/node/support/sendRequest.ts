import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';

const realFetch = fetch;

async function sendRequest(server: Server, path: string, init?: RequestInit) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const { port } = server.address() as AddressInfo;
    const response = await realFetch(`http://127.0.0.1:${port}${path}`, {
      redirect: 'manual',
      ...init,
    });
    await response.clone().text();
    return response;
  } finally {
    server.closeAllConnections();
    await once(server.close(), 'close');
  }
}
