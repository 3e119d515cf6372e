import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '../../schema/hash.ts';
import { journalPaths } from '../../schema/names.ts';
import { Binding, Order } from '../../schema/order.ts';
import { readJson } from '../json.ts';
import type { Store } from '../workspace/store.ts';
import type { RunContext } from './run-context.ts';

const TIMEOUT_MS = 5 * 60_000;

/** Reads an order from the journal, if it is still open. `order` is absent if this Action cannot parse it. */
export async function readOrder(runContext: RunContext, store: Store, signal: AbortSignal) {
  const tip = await store.fetchJournal();
  const file = await store.read(tip, journalPaths.order(runContext.order));
  if (!file) return undefined;
  if (sha256(file) !== runContext.hash)
    throw new Error(`Order ${runContext.order} in the journal is not the one that was dispatched.`);
  const refusal = awaitBinding(runContext, store, tip, signal).catch((error: Error) => error.message);
  return { order: readJson(Order, file.toString()), refusal };
}

/** Settles once the journal names a run: with nothing if it is this one, else with why this one must not go on. */
async function awaitBinding(runContext: RunContext, store: Store, firstTip: string, signal: AbortSignal) {
  const { run, attempt } = runContext.binding;
  const giveUpAt = Date.now() + TIMEOUT_MS;
  let tip = firstTip;
  for (let delay = 100; Date.now() < giveUpAt; delay = Math.min(delay * 1.5, 5000)) {
    const file = await store.read(tip, journalPaths.binding(runContext.order));
    if (file) {
      const bound = readJson(Binding, file.toString());
      return bound?.run === run && bound.attempt === attempt ? undefined : 'Another run has this order.';
    }
    if (!(await store.read(tip, journalPaths.order(runContext.order)))) return 'The order was withdrawn.';
    await sleep(delay, undefined, { signal });
    tip = await store.fetchJournal().catch(() => tip);
  }
  return 'The App did not give the order to this run. Is it running?';
}
