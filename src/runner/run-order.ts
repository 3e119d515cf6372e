import { join } from 'node:path';
import type { Order } from '../schema/order.ts';
import { Result } from '../schema/result.ts';
import { VERSION } from '../schema/version.ts';
import { diagnose } from './doctor.ts';
import { Execution, type OrderContext } from './execution.ts';
import { Deadline } from './processes/deadline.ts';
import { Artifact } from './result/artifact.ts';
import { keepResult, replayResult } from './result/kept-results.ts';
import { logGroup } from './result/log-group.ts';
import { log } from './result/log.ts';
import { metered, type Meter } from './result/meter.ts';
import { Scrubber } from './result/scrubber.ts';
import { writeSummary } from './result/summary.ts';
import { readOrder } from './start/binding.ts';
import type { RunContext } from './start/run-context.ts';
import { Cache } from './workspace/cache.ts';
import { OrderDirs } from './workspace/order-dirs.ts';
import { Store } from './workspace/store.ts';

const UNREADABLE = `This Action (${VERSION}) cannot read the App's order. With the App's version of Slipway, run \`slipway runner\` on the runner, then \`slipway init\` in the repository, and push the result.`;

type Deliver = (order: string, artifactDir: string) => Promise<void>;

/** One order in, one artifact out; or nothing at all, if the order is not this run's. */
export const runOrder = (runContext: RunContext, deliver: Deliver, cancelled: AbortSignal) =>
  metered((meter) => carryOut(runContext, deliver, cancelled, meter));

async function carryOut(runContext: RunContext, deliver: Deliver, cancelled: AbortSignal, meter: Meter) {
  const cache = new Cache(runContext.env);
  const dirs = await OrderDirs.open(runContext, cache);
  try {
    const artifactDir = await produce(runContext, dirs, cancelled, meter);
    if (artifactDir) await logGroup('Upload', () => deliver(runContext.order, artifactDir));
  } finally {
    await dirs
      .clear()
      .then(() => cache.prune())
      .catch((error: Error) => log(`Could not tidy the cache: ${error.message}`));
  }
}

async function produce(runContext: RunContext, dirs: OrderDirs, cancelled: AbortSignal, meter: Meter) {
  const { cache, root } = dirs;
  const store = await Store.open(join(root, 'git'), runContext, cache);
  const dispatched = await readOrder(runContext, store, cancelled);
  if (!dispatched) return log('The order is no longer open.');

  const { order } = dispatched;
  const artifact = await Artifact.at(join(root, 'artifact'), new Scrubber(runContext, order?.sandbox.env ?? []));
  const [refusal, proceed] = await Promise.all([
    dispatched.refusal,
    prepare(runContext, order, { dirs, store, artifact, meter }, cancelled),
  ]);
  if (refusal) return log(refusal);

  const result = await proceed();
  log(`Order ${runContext.order}: ${result.ending}\n${result.detail ?? ''}`.trim());
  if (runContext.env.GITHUB_STEP_SUMMARY) {
    await writeSummary(result, order?.agent?.role, artifact.scrubber).catch((error: Error) =>
      log(`Could not write the summary: ${error.message}`),
    );
  }
  return artifact.dir;
}

/** Does what is safe before the order is bound to this run, and returns the rest. */
async function prepare(
  runContext: RunContext,
  order: Order | undefined,
  context: Omit<OrderContext, 'deadline'>,
  cancelled: AbortSignal,
): Promise<() => Promise<Result>> {
  const { dirs, store, artifact } = context;
  const { cache } = dirs;
  const report = (fields: Partial<Result>) =>
    artifact.seal(Result.parse({ order: runContext.order, ending: 'complete', costUsd: 0, ...fields }));
  if (!order) return () => report({ ending: 'unequipped', detail: UNREADABLE });
  if (order.doctor) return async () => report({ diagnoses: await diagnose(order, runContext, dirs) });

  const replayed = await replayResult(cache, runContext.repository, order, artifact.dir);
  if (replayed) return () => Promise.resolve(replayed);

  const checkout = dirs.checkout('work', order, store, order.commit, order.base);
  // If this fails, the result says so.
  await Promise.allSettled([checkout]);
  return async () => {
    const deadline = new Deadline(order.timeoutMinutes, cancelled, order.commandMinutes);
    const execution = new Execution(order, { ...context, deadline });
    const result = await artifact.seal(await execution.run(checkout));
    await keepResult(cache, runContext.repository, order, result, artifact.dir).catch((error: Error) =>
      log(`Could not keep the result: ${error.message}`),
    );
    return result;
  };
}
