import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { Unequipped } from '../result/halt.ts';

/** Above the ports that projects choose, and below those that the system hands out. */
const FIRST = 20_000;
const COUNT = 6000;
const TRIES = 100;

/** Listens on a port of loopback, unless it is taken. */
async function tryToListen(port: number) {
  const server = createServer((socket) => socket.destroy());
  return once(server.listen(port, '127.0.0.1').unref(), 'listening').then(
    () => server,
    () => undefined,
  );
}

/** A free port that no other order is given. It must stay free, so the claim is a second port, which ends with this process. */
export async function reservePort() {
  for (let tries = 0; tries < TRIES; tries++) {
    const port = FIRST + randomInt(COUNT);
    const claim = await tryToListen(port + COUNT);
    const trial = claim && (await tryToListen(port));
    trial?.close();
    if (trial) return { port, release: () => void claim.close() };
    claim?.close();
  }
  throw new Unequipped(`No port from ${FIRST} to ${FIRST + 2 * COUNT} could be opened on the runner's loopback.`);
}
