import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import type { Launcher } from '../processes/launcher.ts';
import { listenersAmong } from '../services/listeners.ts';

/** Tells the driver, which cannot see from inside the sandbox, whether a server is one that the order started. */
export function answerOrigins(channel: Duplex, launcher: Launcher) {
  createInterface(channel)
    .on('line', (port) => void ownOrigin(Number(port), launcher).then((origin = '') => channel.write(`${origin}\n`)))
    .on('error', () => {});
}

async function ownOrigin(port: number, launcher: Launcher) {
  const { sandbox, servicePorts } = launcher;
  // The launch does listen on these, but only to pass them on to the machine.
  if (sandbox.hostPorts.has(port) && !servicePorts.has(port)) return undefined;
  const listener = (await listenersAmong(launcher.pids())).find((each) => each.port === port);
  return listener && `http://${listener.isOnlyIPv4 && !sandbox.isolatesLoopback ? '127.0.0.1' : 'localhost'}:${port}`;
}
