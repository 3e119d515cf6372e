import { setTimeout as sleep } from 'node:timers/promises';
import type { Obstacle } from '../../schema/result.ts';
import { isListeningOnHost } from '../sandbox/forwarding.ts';

const POLL_MS = 500;
/** Enough for another order's short test to let go, where there is no port to watch. */
const BLIND_WAIT_MS = 5000;

/** The port that a command found taken, if it said which. */
export function portOf({ what }: Obstacle): number | undefined {
  const port = Number([...what.matchAll(/(?:(?<=[\d\]t:]):|\bport:? |', )(\d{2,5})\b/gi)].at(-1)?.[1]);
  return port > 0 && port < 65_536 ? port : undefined;
}

/** Waits until nothing on the machine listens on that port, or until the signal. */
export async function untilFree(obstacle: Obstacle, signal: AbortSignal) {
  const port = portOf(obstacle);
  if (!port) return sleep(BLIND_WAIT_MS, undefined, { signal }).catch(() => {});
  while (!signal.aborted && (await isListeningOnHost(port))) await sleep(POLL_MS);
}
