import { join } from 'node:path';
import type { Order } from '../schema/order.ts';
import { Result } from '../schema/result.ts';
import { VERSION } from '../schema/version.ts';
import { Artifact } from './artifact.ts';
import { Cache } from './cache.ts';
import { claim } from './claim.ts';
import { Deadline } from './deadline.ts';
import { diagnose } from './doctor.ts';
import { Execution } from './execution.ts';
import type { Job } from './job.ts';
import { keepResult, replayResult } from './kept-results.ts';
import { log } from './log.ts';
import { Scrubber } from './scrubber.ts';
import { Site } from './site.ts';
import { Store } from './workspace/store.ts';

const UNREADABLE = `This Action (${VERSION}) cannot read the App's order. Run \`slipway init\` again in the repository, and commit the result.`;

type Deliver = (order: string, artifactDir: string) => Promise<void>;

/** One order in, one artifact out; or nothing at all, if the order is not this run's. */
export async function runJob(job: Job, deliver: Deliver, cancelled: AbortSignal) {
  const cache = new Cache(job.env);
  const site = await Site.open(job, cache);
  try {
    const artifactDir = await produce(site, cancelled);
    if (artifactDir) await deliver(job.order, artifactDir);
  } finally {
    await site
      .clear()
      .then(() => cache.prune())
      .catch((error: Error) => log(`Could not tidy the cache: ${error.message}`));
  }
}

async function produce(site: Site, cancelled: AbortSignal) {
  const { job, cache, root } = site;
  const store = await Store.open(join(root, 'git'), job, cache);
  const claimed = await claim(job, store, cancelled);
  if (!claimed) return log('The order is no longer open.');

  const { order } = claimed;
  const artifact = await Artifact.at(join(root, 'artifact'), new Scrubber(job, order?.sandbox.env ?? []));
  const replayed = order && (await replayResult(cache, job, order, artifact.dir));
  const preparing =
    order && !order.doctor && !replayed ? site.station('work', order, store, order.commit, order.base) : undefined;
  const [refusal] = await Promise.all([claimed.refusal, preparing?.catch(() => {})]);
  if (refusal) return log(refusal);

  const carryOut = async (open: Order) => {
    if (!preparing)
      return Result.parse({ order: open.id, ending: 'complete', costUsd: 0, diagnoses: await diagnose(open, site) });
    return new Execution(open, { site, store, artifact, deadline: new Deadline(open.timeoutMinutes, cancelled) }).run(
      preparing,
    );
  };
  const unreadable = Result.parse({ order: job.order, ending: 'unequipped', detail: UNREADABLE, costUsd: 0 });
  const result = replayed ?? (await artifact.seal(order ? await carryOut(order) : unreadable));
  log([`Order ${job.order}: ${result.ending}`, result.detail].filter(Boolean).join('\n'));
  if (order && !replayed) {
    await keepResult(cache, job, order, result, artifact.dir).catch((error: Error) =>
      log(`Could not keep the result: ${error.message}`),
    );
  }
  return artifact.dir;
}
