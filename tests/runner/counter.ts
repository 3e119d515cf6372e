import { once } from 'node:events';
import { createServer } from 'node:net';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A service that counts its connections in memory, and a client that knows nothing of proxies. */
export async function counter() {
  const port = await freePort();
  const run = `node -e 'let n = 0; net.createServer((s) => s.end(++n + "\\n")).listen(${port}, "127.0.0.1")'`;
  return { port, service: { kind: 'service', name: 'counter', run }, ask: `cat < /dev/tcp/127.0.0.1/${port}` };
}
