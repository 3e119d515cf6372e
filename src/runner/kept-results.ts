import { cp } from 'node:fs/promises';
import { keyOf } from '../schema/hash.ts';
import type { Order } from '../schema/order.ts';
import type { Result } from '../schema/result.ts';
import { readResult, writeResult } from './artifact.ts';
import type { Cache } from './cache.ts';
import type { Job } from './job.ts';

/** A result stands in only for the same role on the same commit. */
const keyFor = (job: Job, id: string, { commit, agent }: Order) => keyOf(job.repository, id, commit, agent?.role);

/** Keeps what a model was paid for, in case it never reaches the App. */
export async function keepResult(cache: Cache, job: Job, order: Order, result: Result, artifactDir: string) {
  // A lost run is tried again, and a replay would only lose it again.
  if (result.ending === 'lost') return;
  if (result.answer === undefined && result.ending !== 'allowance') return;
  await cache.put('results', keyFor(job, order.id, order), (folder) => cp(artifactDir, folder, { recursive: true }));
}

/** Fills the artifact from the latest kept result that this order resumes, if there is one. */
export async function replayResult(cache: Cache, job: Job, order: Order, artifactDir: string) {
  for (const id of order.resumes.toReversed()) {
    const kept = await cache.find('results', keyFor(job, id, order));
    const earlier = kept && (await readResult(kept).catch(() => undefined));
    if (!earlier) continue;
    const result: Result = { ...earlier, order: order.id, replays: id };
    await cp(kept, artifactDir, { recursive: true });
    await writeResult(artifactDir, result);
    return result;
  }
  return undefined;
}
