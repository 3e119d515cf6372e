import { join } from 'node:path';
import type { Order } from '../schema/order.ts';
import { Result } from '../schema/result.ts';
import { VERSION } from '../schema/version.ts';
import { diagnose } from './doctor/diagnose.ts';
import { execute, type OrderContext } from './execution.ts';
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
import { OrderDirs } from './workspace/order-dirs.ts';
import { Store } from './workspace/store.ts';

const UNREADABLE = `This Action (${VERSION}) cannot read the App's order. With the App's version of Slipway, run \`slipway runner\` on the runner, then \`slipway init\` in the repository, and push the result.`;

type Deliver = (order: string, artifactDir: string) => Promise<void>;

/** One order in, one artifact out; or nothing at all, if the order is not this run's. */
export const runOrder = (runContext: RunContext, deliver: Deliver, cancelled: AbortSignal) =>
  metered(async (meter) => {
    const dirs = new OrderDirs(runContext);
    try {
      const artifactDir = await produce(dirs, meter, cancelled);
      if (artifactDir) await logGroup('Upload', () => deliver(runContext.order, artifactDir));
    } finally {
      await dirs.clear().catch(logFailureTo('tidy the cache'));
    }
  });

const logFailureTo = (action: string) => (error: Error) => log(`Could not ${action}: ${error.message}`);

async function produce(dirs: OrderDirs, meter: Meter, cancelled: AbortSignal) {
  const { runContext, cache, root } = dirs;
  const store = await Store.open(join(root, 'git'), runContext, cache);
  const dispatched = await readOrder(runContext, store, cancelled);
  if (!dispatched) return log('The order is no longer open.');

  const { order } = dispatched;
  const artifact = new Artifact(join(root, 'artifact'), new Scrubber(runContext, order?.sandbox.env ?? []));
  const preparing = prepare(order, { dirs, store, artifact, meter }, cancelled);
  const [refusal, proceed] = await Promise.all([dispatched.refusal, preparing]);
  if (refusal) return log(refusal);

  const result = await proceed();
  log(`Order ${runContext.order}: ${result.ending}\n${result.detail ?? ''}`.trim());
  if (runContext.env.GITHUB_STEP_SUMMARY)
    await writeSummary(result, order?.agent?.role, artifact.scrubber).catch(logFailureTo('write the summary'));
  return artifact.dir;
}

type Prepared = Omit<OrderContext, 'order' | 'result' | 'deadline'>;

/** Does what is safe before the order is bound to this run, and returns the rest. */
async function prepare(order: Order | undefined, context: Prepared, cancelled: AbortSignal) {
  const { dirs, store, artifact } = context;
  const { runContext, cache } = dirs;
  const result = Result.parse({ order: runContext.order, ending: 'complete', costUsd: 0 });
  if (!order) return () => artifact.seal({ ...result, ending: 'unequipped', detail: UNREADABLE });
  const begin = () => ({
    ...context,
    order,
    result,
    deadline: new Deadline(order.timeoutMinutes, cancelled, order.commandMinutes),
  });
  const { doctor } = order;
  if (doctor) return async () => artifact.seal({ ...result, diagnoses: await diagnose(doctor, begin()) });

  const replayed = await replayResult(cache, runContext.repository, order, artifact.dir);
  if (replayed) return () => Promise.resolve(replayed);

  const checkingOut = dirs.checkOut('work', order, store, order.commit, order.base);
  // If this fails, the result says so.
  await Promise.allSettled([checkingOut]);
  return async () => {
    await execute(begin(), checkingOut);
    const sealed = await artifact.seal(result);
    await keepResult(cache, runContext.repository, order, sealed, artifact.dir).catch(logFailureTo('keep the result'));
    return sealed;
  };
}
