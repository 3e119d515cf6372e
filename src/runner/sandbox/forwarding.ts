// On Linux every launch has a loopback of its own. A TCP port gets from one to another through a Unix socket.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { quote } from '../../schema/shell.ts';

/** Ports, and the socket that leads to each. */
export type Forwards = ReadonlyMap<number, string>;

/** sandbox-runtime's proxies listen on these in every launch. */
const PROXY_PORTS = [1080, 3128];
/** Without it, socat ends a connection half a second after one side has finished sending. */
const SOCAT = 'socat -t 86400';

/** A sandboxed program may not listen below 1024. */
export const canForward = (port: number) => port >= 1024 && port < 65_536 && !PROXY_PORTS.includes(port);

/** The port of an entry in `sandbox.network` that is on loopback and can be forwarded. */
export function loopbackPort(host: string) {
  const port = Number(/^(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)$/i.exec(host)?.[1]);
  return canForward(port) ? port : undefined;
}

function untilOpen(port: number, table: string) {
  const isOpen = `command grep -qs ':${port.toString(16).toUpperCase().padStart(4, '0')} 0*:0000 0A' ${table}`;
  return `for _ in {1..500}; do ${isOpen} && break; sleep 0.01; done`;
}

/** On Linux a command starts beside its proxy's relay, and a quick one would find nothing listening. */
export const UNTIL_PROXY_LISTENS = untilOpen(3128, '/proc/net/tcp /proc/net/tcp6');

/** Bash that opens these ports in the launch that runs it, and returns once they are open. */
export function openPorts(forwards: Forwards) {
  const hasIPv6 = existsSync('/proc/net/if_inet6') && /\blo$/m.test(readFileSync('/proc/net/if_inet6', 'utf8'));
  const families = [
    { listen: 'TCP4-LISTEN', address: '127.0.0.1', table: '/proc/net/tcp' },
    ...(hasIPv6 ? [{ listen: 'TCP6-LISTEN', address: '[::1]', table: '/proc/net/tcp6' }] : []),
  ];
  const relays = [...forwards].flatMap(([port, socket]) =>
    families.map(({ listen, address, table }) => {
      const from = `${listen}:${port},bind=${address},fork,reuseaddr,nodelay,backlog=128`;

      return { start: `${SOCAT} ${quote(from)} ${quote(`UNIX-CONNECT:${socket}`)} &`, wait: untilOpen(port, table) };
    }),
  );
  // In a subshell, so that a `wait` in the command does not wait for them.
  const lines = [...relays.map(({ start }) => start), ...relays.map(({ wait }) => wait)];
  return relays.length > 0 ? `(\n${lines.join('\n')}\n) </dev/null >/dev/null 2>&1\n` : '';
}

/** Runs a program, and for each `<port> <address>` on standard input puts a socket for that port in a folder. */
export const sharingPorts = (argv: string[], folder: string) => [
  'bash',
  '-c',
  `(while read -r port address; do
    ${SOCAT} "UNIX-LISTEN:$0/$port,fork,backlog=128" "TCP:$address:$port,nodelay" &
  done <&3 &) 3<&0 >/dev/null 2>&1
  exec "$@" </dev/null`,
  folder,
  ...argv,
];

const connectToHost = (port: number) =>
  connect({ host: 'localhost', port, autoSelectFamily: true, allowHalfOpen: true, noDelay: true });

export async function isListeningOnHost(port: number) {
  const socket = connectToHost(port);
  const isListening = await once(socket, 'connect').then(Boolean, () => false);
  socket.destroy();
  return isListening;
}

/** Puts a socket in a folder for each of these ports on the machine's own loopback. */
export async function forwardHostPorts(ports: number[], folder: string) {
  await mkdir(folder);
  const open = new Set<Socket>();
  const relay = (from: Socket, to: Socket) => {
    open.add(from);
    from.on('error', () => to.destroy()).on('close', () => open.delete(from));
    from.pipe(to);
  };
  const forwards: Forwards = new Map(ports.map((port) => [port, join(folder, String(port))]));
  const servers = [...forwards].map(([port, socket]) =>
    createServer({ allowHalfOpen: true }, (inside) => {
      const outside = connectToHost(port);
      relay(inside, outside);
      relay(outside, inside);
    }).listen(socket),
  );
  await Promise.all(servers.map((server) => once(server, 'listening')));
  return {
    forwards,
    close() {
      for (const server of servers) server.close();
      for (const socket of open) socket.destroy();
    },
  };
}
