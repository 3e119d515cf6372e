import type { User } from '../github/fields.ts';
import { record, type MutableJob } from '../pipeline/ledger/job.ts';
import { hold } from '../pipeline/ledger/waits.ts';
import type { Effect } from '../pipeline/output/effects.ts';
import type { Command } from '../schema/command.ts';
import type { FactOf } from '../schema/fact.ts';
import { WORKFLOW_PATH } from '../schema/installed.ts';
import type { Pass } from './context.ts';
import { handleCommand } from './observe/commands.ts';
import { holdForOrder } from './observe/missing-result.ts';
import { personOf } from './observe/person.ts';
import { closeUnbound } from './observe/runs.ts';

export type Receipt = Omit<FactOf<'published'>, 'type' | 'at' | 'key'>;

/** How an effect ended. With `isOutage`, GitHub never said no, and only kept failing. */
export type EffectOutcome =
  | { type: 'published'; receipt: Receipt }
  | { type: 'run-started'; order: string; run: number; attempt: number }
  | { type: 'refused'; effect: Effect; detail: string; isOutage?: boolean };

/** What an effect or a webhook has to tell a job. It is applied at the start of the next pass. */
export type JobEvent =
  | (EffectOutcome & { issue: number; key: string })
  | { type: 'button-pressed'; issue: number; source: string; command: Command; user: User };

export async function applyEvent(pass: Pass, job: MutableJob, event: JobEvent): Promise<void> {
  const { published, open } = job.ledger;
  switch (event.type) {
    case 'published':
      if (!published.has(event.key)) record(job, { type: 'published', key: event.key, ...event.receipt });
      return;
    case 'run-started': {
      const { order, run, attempt } = event;
      const url = `${pass.client.info.url}/actions/runs/${run}`;
      if (open.has(order) && !open.get(order)?.binding) record(job, { type: 'bound', order, run, attempt, url });
      return;
    }
    case 'refused':
      return giveUp(pass, job, event);
    case 'button-pressed': {
      const { source, command, user } = event;
      return handleCommand(pass, job, { source, command, person: await personOf(pass, user) });
    }
    default:
      return event satisfies never;
  }
}

async function giveUp(pass: Pass, job: MutableJob, { key, effect, detail, isOutage }: JobEvent & { type: 'refused' }) {
  const { ledger } = job;
  if (effect.kind === 'dispatch') {
    const { order } = effect;
    if (isOutage) return closeUnbound(pass, job, order, `GitHub did not start ${WORKFLOW_PATH}: ${detail}`);
    const refused = ledger.open.get(order);
    if (refused && !refused.binding) holdForOrder(job, refused, { rule: 'workflow', detail });
    await closeUnbound(pass, job, order, detail);
  } else if (effect.kind === 'pull' || effect.kind === 'gate') {
    const what = effect.kind === 'pull' ? 'the pull request' : 'the gate';
    record(job, ...hold(ledger, { rule: 'fault', detail: `GitHub would not let Slipway open ${what}: ${detail}` }));
  } else if (!ledger.published.has(key)) {
    record(job, { type: 'published', key });
    if (effect.kind === 'merge' || effect.kind === 'release')
      record(job, { type: 'noted', notice: { about: `${effect.kind}-refused`, detail } });
  }
}
