import { composeOrder } from '../briefs/compose.ts';
import { admit } from '../pipeline/admit.ts';
import { advance, type Advanced } from '../pipeline/advance.ts';
import { record } from '../pipeline/job.ts';
import { outlook } from '../pipeline/outlook.ts';
import { ticketFor } from '../pipeline/request.ts';
import { timedWaits } from '../pipeline/waits.ts';
import { sha256 } from '../schema/hash.ts';
import { journalPaths } from '../schema/names.ts';
import type { Case } from './docket.ts';
import type { Isolate } from './faults.ts';
import { libraryFor } from './library.ts';
import { isSuspended } from './observe/observe.ts';
import type { Pass } from './site.ts';
import { workshopOf } from './workshop/workshop.ts';

/** Takes a job as far as it goes without a runner. A job to which nothing has happened is not looked at again. */
export async function decide(pass: Pass, job: Case): Promise<Advanced> {
  const { ledger, config, advanced } = job;
  if (isSuspended(pass, job) || pass.unsettled.has(ledger.issue)) {
    return { outlook: outlook(job), requests: [], watching: false };
  }
  const isTimeless = advanced && !advanced.watching && timedWaits(ledger).length === 0;
  if (isTimeless && advanced.seq === ledger.seq && advanced.config === config) return advanced;
  job.advanced = { ...(await advance(job, workshopOf(pass))), seq: ledger.seq, config };
  return job.advanced;
}

/** Writes an order for each free slot. */
export async function placeOrders(pass: Pass, decided: Map<Case, Advanced>, isolate: Isolate): Promise<void> {
  const { config, files, log } = pass;
  for (const { job, request, allowanceUsd } of admit(decided, config.runner.slots)) {
    await isolate(job, async () => {
      const order = composeOrder(job, request, allowanceUsd, await libraryFor(pass, job, request));
      const text = `${JSON.stringify(order, null, 2)}\n`;
      const { id, timeoutMinutes } = order;
      files.set(journalPaths.order(id), text);
      record(job, {
        type: 'ordered',
        ticket: ticketFor(request, { id, hash: sha256(text), allowanceUsd, timeoutMinutes }),
      });
      log.info({ job: order.issue, order: id, task: request.task.id, actor: request.actor }, 'Order placed');
    });
  }
}
