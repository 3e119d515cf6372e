import { mkdir, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Halt } from '../result/halt.ts';
import type { Cache } from '../workspace/cache.ts';

const RENEWAL_MS = 2000;
/** A holder that was killed renews nothing. */
const ABANDONED_MS = 30_000;

/**
 * Waits until no other order of this account runs services, and returns the way to end the turn.
 * Where orders share a loopback, one would otherwise fail on a taken port, or test against the other's database.
 */
export async function takeTurn({ root }: Cache, signal: AbortSignal) {
  const lock = join(root, 'services.lock');
  while (!(await mkdir(lock).then(() => true, isTaken))) {
    if (signal.aborted) {
      throw new Halt('lost', "Another order kept this machine's ports. Set `runner.slots: 1`.");
    }
    const held = await stat(lock).catch(() => undefined);
    if (held && Date.now() - held.mtimeMs > ABANDONED_MS) await rm(lock, { recursive: true, force: true });
    else await sleep(200);
  }
  const renewal = setInterval(() => void utimes(lock, new Date(), new Date()).catch(() => {}), RENEWAL_MS).unref();
  return async () => {
    clearInterval(renewal);
    await rm(lock, { recursive: true, force: true });
  };
}

function isTaken(error: NodeJS.ErrnoException) {
  if (error.code !== 'EEXIST') throw error;
  return false;
}
