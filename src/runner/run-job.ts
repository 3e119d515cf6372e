import { join } from 'node:path';
import type { Order } from '../schema/order.ts';
import { Result } from '../schema/result.ts';
import { VERSION } from '../schema/version.ts';
import { Artifact } from './artifact.ts';
import { Cache } from './cache.ts';
import { claim } from './claim.ts';
import { Deadline } from './deadline.ts';
import { diagnose } from './doctor.ts';
import { Execution, type Means } from './execution.ts';
import type { Job } from './job.ts';
import { keepResult, replayResult } from './kept-results.ts';
import { log } from './log.ts';
import { type Meter, metered } from './meter.ts';
import { Scrubber } from './scrubber.ts';
import { Site } from './site.ts';
import { Store } from './workspace/store.ts';

const UNREADABLE = `This Action (${VERSION}) cannot read the App's order. With the App's version of Slipway, run \`slipway runner\` on the runner, then \`slipway init\` in the repository, and push the result.`;

type Deliver = (order: string, artifactDir: string) => Promise<void>;

/** One order in, one artifact out; or nothing at all, if the order is not this run's. */
export const runJob = (job: Job, deliver: Deliver, cancelled: AbortSignal) =>
  metered((meter) => carryOut(job, deliver, cancelled, meter));

async function carryOut(job: Job, deliver: Deliver, cancelled: AbortSignal, meter: Meter) {
  const cache = new Cache(job.env);
  const site = await Site.open(job, cache);
  try {
    const artifactDir = await produce(site, cancelled, meter);
    if (artifactDir) await deliver(job.order, artifactDir);
  } finally {
    await site
      .clear()
      .then(() => cache.prune())
      .catch((error: Error) => log(`Could not tidy the cache: ${error.message}`));
  }
}

async function produce(site: Site, cancelled: AbortSignal, meter: Meter) {
  const { job, cache, root } = site;
  const store = await Store.open(join(root, 'git'), job, cache);
  const claimed = await claim(job, store, cancelled);
  if (!claimed) return log('The order is no longer open.');

  const { order } = claimed;
  const artifact = await Artifact.at(join(root, 'artifact'), new Scrubber(job, order?.sandbox.env ?? []));
  const [refusal, proceed] = await Promise.all([
    claimed.refusal,
    prepare(order, { site, store, artifact, meter }, cancelled),
  ]);
  if (refusal) return log(refusal);

  const { ending, detail = '' } = await proceed();
  log(`Order ${job.order}: ${ending}\n${detail}`.trim());
  return artifact.dir;
}

/** Does what is safe before the order is bound to this run, and returns the rest. */
async function prepare(
  order: Order | undefined,
  means: Omit<Means, 'deadline'>,
  cancelled: AbortSignal,
): Promise<() => Promise<Result>> {
  const { site, store, artifact } = means;
  const { job, cache } = site;
  const report = (fields: Partial<Result>) =>
    artifact.seal(Result.parse({ order: job.order, ending: 'complete', costUsd: 0, ...fields }));
  if (!order) return () => report({ ending: 'unequipped', detail: UNREADABLE });
  if (order.doctor) return async () => report({ diagnoses: await diagnose(order, site) });

  const replayed = await replayResult(cache, job, order, artifact.dir);
  if (replayed) return () => Promise.resolve(replayed);

  const station = site.station('work', order, store, order.commit, order.base);
  // If this fails, the result says so.
  await Promise.allSettled([station]);
  return async () => {
    const deadline = new Deadline(order.timeoutMinutes, cancelled, order.commandMinutes);
    const execution = new Execution(order, { ...means, deadline });
    const result = await artifact.seal(await execution.run(station));
    await keepResult(cache, job, order, result, artifact.dir).catch((error: Error) =>
      log(`Could not keep the result: ${error.message}`),
    );
    return result;
  };
}
