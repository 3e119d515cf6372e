import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from '../../github/runs.ts';
import type { OrderState } from '../../pipeline/ledger/ledger.ts';
import { runNameOf } from '../../schema/names.ts';
import type { RepoContext } from '../context.ts';
import type { EffectOutcome } from '../events.ts';
import { earliestRunOf } from '../observe/runs.ts';
import { Refused, type EffectHandler } from './handler.ts';

const LOOKS = 4;

/** Dispatch is at-least-once. The binding picks one run, and any other stands down before it spends. */
export function dispatch({ client, identity, timing }: RepoContext, order: OrderState): EffectHandler {
  const { id, hash } = order;
  const started = (run: number, attempt = 1): EffectOutcome => ({ type: 'run-started', order: id, run, attempt });
  const isWaiting = (run: Run) =>
    run.title === runNameOf(id) && run.actor.login === identity.login && run.status !== 'completed';

  async function find() {
    const run = (await client.runs(earliestRunOf(order, timing))).findLast(isWaiting);
    return run && started(run.id, run.attempt);
  }

  return {
    find,
    async send() {
      const run = await client.dispatch({ order: id, hash });
      if (run !== undefined) return started(run);
      // The older reply names no run, and its title takes a moment to appear.
      for (let look = 0; look < LOOKS; look += 1) {
        await sleep((timing.firstRetry / 2) * 2 ** look);
        const found = await find();
        if (found) return found;
      }
      throw new Refused(`No run named "${runNameOf(id)}" is waiting for its order.`);
    },
  };
}
