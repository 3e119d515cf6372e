import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from '../../github/runs.ts';
import { record } from '../../pipeline/ledger/job.ts';
import type { OrderState } from '../../pipeline/ledger/ledger.ts';
import { WORKFLOW_PATH } from '../../schema/installed.ts';
import { runNameOf } from '../../schema/names.ts';
import type { Ending } from '../../schema/result.ts';
import type { JobEvent, RepoContext } from '../context.ts';
import { deliver, failure } from '../observe/results.ts';
import { earliestRunOf } from '../observe/runs.ts';
import { Refused, type EffectHandler } from './handler.ts';

const LOOKS = 4;

/** Dispatch is at-least-once. The binding picks one run, and any other stands down before it spends. */
export function dispatch({ client, identity, timing }: RepoContext, order: OrderState): EffectHandler {
  const { id, hash } = order;
  const bind =
    (run: number, attempt = 1): JobEvent['deliver'] =>
    (_pass, job) => {
      const open = job.ledger.open.get(id);
      const url = `${client.info.url}/actions/runs/${run}`;
      if (open && !open.binding) record(job, { type: 'bound', order: id, run, attempt, url });
    };
  const close =
    (ending: Ending, why: string): JobEvent['deliver'] =>
    async (pass, job) => {
      const open = job.ledger.open.get(id);
      if (open && !open.binding) await deliver(pass, job, open, { result: failure(open, ending, why, 0) });
    };
  const isWaiting = (run: Run) =>
    run.title === runNameOf(id) && run.actor.login === identity.login && run.status !== 'completed';

  async function find() {
    const run = (await client.runs(earliestRunOf(order, timing))).findLast(isWaiting);
    return run && bind(run.id, run.attempt);
  }

  return {
    find,
    async run() {
      const run = await client.dispatch({ order: id, hash });
      if (run !== undefined) return bind(run);
      // The older reply names no run, and its title takes a moment to appear.
      for (let look = 0; look < LOOKS; look += 1) {
        await sleep((timing.firstRetry / 2) * 2 ** look);
        const found = await find();
        if (found) return found;
      }
      throw new Refused(`No run named "${runNameOf(id)}" is waiting for its order.`);
    },
    refused: (detail) =>
      close(
        'unequipped',
        `GitHub would not start ${WORKFLOW_PATH}: ${detail}\nRun \`slipway init\`, and push to the default branch.`,
      ),
    wornOut: (detail) => close('lost', `GitHub did not start ${WORKFLOW_PATH}: ${detail}`),
  };
}
