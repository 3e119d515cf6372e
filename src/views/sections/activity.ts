import { waitsOf, type OrderState } from '../../pipeline/ledger/ledger.ts';
import { writesFiles } from '../../schema/role.ts';
import { taskOf } from '../../schema/task.ts';
import type { ViewContext } from '../context.ts';
import { dotted } from '../text/markdown.ts';
import { inWords, taskName } from '../text/names.ts';
import { utc } from '../text/units.ts';
import { escalationIn } from './escalation.ts';
import { attemptOf } from './status-line.ts';

/** What goes on without a person, a line each. */
export function activityOf(context: ViewContext): string[] {
  const { ledger, progress } = context;
  if (ledger.end) return [];
  const orders = [...ledger.open.values()].map((order) => describe(context, order));
  const limits = waitsOf(ledger, 'provider').map(({ until, isOutage }) =>
    dotted(isOutage ? 'model provider outage' : 'model usage limit', `resumes at ${utc(until)}`),
  );
  const pauses = waitsOf(ledger, 'backoff').map(({ task, until }) =>
    dotted(task && taskName(task), 'a run was lost', `tries again at ${utc(until)}`),
  );
  const awaitsCi = progress.steps.some((step) => step.kind === 'prove' && step.proof.kind === 'ci');
  return [...orders, ...limits, ...pauses, ...(awaitsCi ? ["pre-ship · waiting for the repository's CI"] : [])];
}

function describe(context: ViewContext, order: OrderState): string {
  const { task, actor, role, reason } = order;
  const isProducing = role && writesFiles(role);
  return dotted(
    taskName(task),
    isProducing ? `${inWords(actor)} (${reason})` : inWords(actor),
    role && taskOf(task).about !== 'job' && attemptOf(context, task, order),
    escalationIn([order]),
  );
}
