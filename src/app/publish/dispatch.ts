import { setTimeout as sleep } from 'node:timers/promises';
import { statusOf } from '../../github/errors.ts';
import type { Run } from '../../github/runs.ts';
import type { OrderState } from '../../pipeline/ledger/ledger.ts';
import { runNameOf } from '../../schema/names.ts';
import { explainProblem, type WorkflowProblem } from '../../schema/workflow-problems.ts';
import type { RepoContext } from '../context.ts';
import type { EffectOutcome } from '../events.ts';
import { earliestRunOf } from '../observe/runs.ts';
import { Refused, type EffectHandler } from './handler.ts';

const LOOKS = 4;

function problemBehind(refusal: unknown): WorkflowProblem {
  if (statusOf(refusal) === 404 || /does not have .workflow_dispatch/.test(String(refusal))) return 'unregistered';
  return /disabled workflow/.test(String(refusal)) ? 'disabled' : 'forbidden';
}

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

  async function explainRefusal(error: unknown): Promise<never> {
    if (![403, 404, 422].includes(statusOf(error) ?? 0)) throw error;
    const problem = (await client.hasWorkflow()) ? problemBehind(error) : 'missing';
    throw new Refused(explainProblem(problem, `GitHub said: ${(error as Error).message}`));
  }

  return {
    find,
    async send() {
      const run = await client.dispatch({ order: id, hash }).catch(explainRefusal);
      if (run !== undefined) return started(run);
      // The older reply names no run, and its title takes a moment to appear.
      for (let look = 0; look < LOOKS; look += 1) {
        await sleep((timing.firstRetry / 2) * 2 ** look);
        const found = await find();
        if (found) return found;
      }
      throw new Refused(
        `No run named "${runNameOf(id)}" is waiting for its order. Check \`run-name\` in the workflow, and look for a failed run on the Actions tab.`,
      );
    },
  };
}
