import { cp } from 'node:fs/promises';
import { keyOf } from '../../schema/hash.ts';
import type { Order } from '../../schema/order.ts';
import type { Result } from '../../schema/result.ts';
import type { Cache } from '../workspace/cache.ts';
import { readResult, writeResult } from './artifact.ts';

/** A result stands in only for the same role on the same commit. */
const keyFor = (repository: string, id: string, { commit, agent }: Order) => keyOf(repository, id, commit, agent?.role);

/** Keeps what a model was paid for, in case it never reaches the App. */
export async function keepResult(cache: Cache, repository: string, order: Order, result: Result, dir: string) {
  // Such a run is tried again, and a replay would only fail in the same way.
  if (result.ending === 'lost' || result.ending === 'environment') return;
  if (result.answer === undefined && result.ending !== 'allowance') return;
  await cache.put('results', keyFor(repository, order.id, order), (folder) => cp(dir, folder, { recursive: true }));
}

/** Fills the artifact from the latest kept result that this order resumes, if there is one. */
export async function replayResult(cache: Cache, repository: string, order: Order, dir: string) {
  for (const id of order.resumes.toReversed()) {
    const kept = await cache.find('results', keyFor(repository, id, order));
    const earlier = kept && (await readResult(kept).catch(() => undefined));
    if (!earlier) continue;
    const result: Result = { ...earlier, order: order.id, replays: id };
    await cp(kept, dir, { recursive: true });
    await writeResult(dir, result);
    // This run may be lost as well, and the next can then tell the App that it spent nothing.
    await writeResult(kept, { ...earlier, repeats: [...(earlier.repeats ?? []), order.id] });
    return result;
  }
  return undefined;
}
