import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { has } from '../support/needs.ts';
import { freePort } from './counter.ts';

const DEBIAN = '/usr/lib/postgresql';
const BIN =
  process.env.POSTGRES_BIN ?? join(DEBIAN, (existsSync(DEBIAN) && readdirSync(DEBIAN).at(-1)) || 'none', 'bin');
/** PostgreSQL refuses to run as root. In a user namespace of its own, root is nobody. */
const NOT_ROOT = process.getuid() === 0 ? 'unshare --user ' : '';

export const hasPostgres = () => has(join(BIN, 'postgres'));

/** The commands for a PostgreSQL on this port, with its data under the temporary folder. */
export const postgresAt = (port) => ({
  run: `${NOT_ROOT}${BIN}/initdb -NU app -A trust "$TMPDIR/db" && exec ${NOT_ROOT}${BIN}/postgres -FD "$TMPDIR/db" -p ${port} -k ''`,
  daemon: `${NOT_ROOT}${BIN}/initdb -NU app -A trust "$TMPDIR/db" && ${NOT_ROOT}${BIN}/pg_ctl -D "$TMPDIR/db" -o "-F -p ${port} -k ''" start`,
  ready: `${BIN}/pg_isready -h 127.0.0.1 -p ${port}`,
  sql: (text, host = '127.0.0.1') => `${BIN}/psql -qAt -h ${host} -p ${port} -U app -d postgres -c '${text}'`,
});

/** A PostgreSQL on the machine's loopback, until the test ends. */
export async function startPostgres() {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'postgres-'));
  chmodSync(folder, 0o777);
  const postgres = postgresAt(port);
  const server = spawn('bash', ['-c', postgres.run], { cwd: folder, env: { PATH: process.env.PATH, TMPDIR: folder } });
  let output = '';
  server.stderr.on('data', (chunk) => (output += chunk));
  const exited = once(server, 'exit');
  onTestFinished(async () => {
    server.kill('SIGINT');
    await exited;
    rmSync(folder, { recursive: true });
  });
  await expect.poll(() => output, { timeout: 60_000 }).toContain('ready to accept connections');
  return { port, ...postgres };
}
