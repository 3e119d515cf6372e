import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer, Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { ORIGINS_DESCRIPTOR } from '../protocol.ts';

const START_SECONDS = 90;
const PRINTED_PORT = /http:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d+)/g;

/** Runs `commands.serve`, and gives the origin at which it answers: on PORT, or at an address of the order's that it prints. */
export async function startServer(command: string): Promise<string> {
  const given = String(await freePort(Number(process.env.PORT ?? 0)).catch(() => freePort(0)));
  const ownOrigin = askTheAction();
  const app = spawn('bash', ['-c', command], { env: { ...process.env, PORT: given, BROWSER: 'none' }, stdio: 'pipe' });
  const ports = new Set([given]);
  let output = '';
  for (const stream of [app.stdout, app.stderr]) {
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      output += stripVTControlCharacters(chunk);
      for (const [, port = ''] of output.matchAll(PRINTED_PORT)) ports.add(port);
      output = output.slice(-2000);
    });
  }
  let failure: string | undefined;
  app.on('close', (code, signal) => {
    // A command that exits with 0 may have left its server running.
    if (code !== 0) failure = `exited with ${code ?? signal}`;
  });

  const deadline = Date.now() + START_SECONDS * 1000;
  while (!failure && Date.now() < deadline) {
    for (const port of ports) {
      const origin = port === given ? `http://localhost:${port}` : await ownOrigin(port);
      if (origin && (await answers(origin))) return origin;
    }
    await sleep(100);
  }
  failure ??= `did not answer on $PORT, or at an address of its own that it printed, within ${START_SECONDS} seconds`;
  throw new Error(`The serve command ${failure}. Its output ends:\n${output}`);
}

/** A printed address may be another program's, which had the port first. */
function askTheAction() {
  const channel = new Socket({ fd: ORIGINS_DESCRIPTOR });
  const replies = createInterface(channel);
  return (port: string) =>
    new Promise<string>((resolve) => {
      replies.once('line', resolve);
      channel.write(`${port}\n`);
    });
}

const answers = (origin: string) =>
  fetch(origin, { method: 'HEAD', redirect: 'manual', signal: AbortSignal.timeout(10_000) }).then(
    () => true,
    () => false,
  );

async function freePort(wanted: number): Promise<number> {
  const server = createServer().listen(wanted, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
