import { composeOrder } from '../briefs/compose.ts';
import { record } from '../pipeline/ledger/job.ts';
import { hold, timedWaits } from '../pipeline/ledger/waits.ts';
import { admit } from '../pipeline/orders/admit.ts';
import { ticketFor } from '../pipeline/orders/request.ts';
import { advance, type AdvanceResult } from '../pipeline/steps/advance.ts';
import { progressOf } from '../pipeline/steps/progress.ts';
import { sha256 } from '../schema/hash.ts';
import { journalPaths } from '../schema/names.ts';
import { briefInputsFor } from './brief-inputs.ts';
import type { Pass } from './context.ts';
import type { Isolate } from './faults.ts';
import { isSuspended } from './observe/observe.ts';
import type { LoadedJob } from './open-jobs.ts';
import { operationsOf } from './operations/operations.ts';
import { xcodeHold } from './xcode.ts';

/** Takes a job as far as it goes without a runner. A job to which nothing has happened is not looked at again. */
export async function decide(pass: Pass, job: LoadedJob): Promise<AdvanceResult> {
  const { ledger, config, advanced } = job;
  if (isSuspended(pass, job) || pass.unsettled.has(ledger.issue)) {
    return { progress: progressOf(job), requests: [], watching: false };
  }
  const isTimeless = advanced && !advanced.watching && timedWaits(ledger).length === 0;
  if (isTimeless && advanced.seq === ledger.seq && advanced.config === config) return advanced;
  const result = await advance(job, operationsOf(pass));
  const unsupported = await xcodeHold(pass, job, result.requests);
  const held = unsupported ? hold(ledger, unsupported) : [];
  if (held.length > 0) {
    record(job, ...held);
    return decide(pass, job);
  }
  job.advanced = { ...result, seq: ledger.seq, config };
  return job.advanced;
}

/** Writes an order for each free slot. */
export async function placeOrders(pass: Pass, decided: Map<LoadedJob, AdvanceResult>, isolate: Isolate): Promise<void> {
  const { config, files, log } = pass;
  for (const { job, request, allowanceUsd, escalatedTo } of admit(decided, config.runner.slots)) {
    await isolate(job, async () => {
      const order = composeOrder(job, request, allowanceUsd, await briefInputsFor(pass, job, request));
      const text = `${JSON.stringify(order, null, 2)}\n`;
      const { id, timeoutMinutes } = order;
      files.set(journalPaths.order(id), text);
      record(job, {
        type: 'ordered',
        ticket: ticketFor(request, { id, hash: sha256(text), allowanceUsd, timeoutMinutes, escalatedTo }),
      });
      log.info({ job: order.issue, order: id, task: request.task.id, actor: request.actor }, 'Order placed');
    });
  }
}
