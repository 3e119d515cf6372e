import { checksWithServices } from '../pipeline/graph/checks.ts';
import type { Job } from '../pipeline/ledger/job.ts';
import { historyOf, type Ledger } from '../pipeline/ledger/ledger.ts';
import type { OrderRequest } from '../pipeline/orders/request.ts';
import { filesOf } from '../schema/contract.ts';
import type { Check, Untouched } from '../schema/order.ts';
import { isGreen, type CheckResult } from '../schema/result.ts';
import { ROLES, writesFiles } from '../schema/role.ts';

/** Which commit stands for the project without the job's work, and when the runner tries the commands on it. */
export function untouchedFor(
  job: Job,
  request: OrderRequest,
  upstream: string | undefined,
  isGating: boolean,
): Untouched | undefined {
  const { ledger } = job;
  const { role, task, from } = request;
  const prepare = role ? ROLES[role].prepare : 'nothing';
  const isPlanner = prepare === 'checks';
  // A planner can replace a command that its last plan proposed, so only the configuration's can stop it.
  const checks = checksWithServices(isPlanner ? { ...job, ledger: { ...ledger, plan: undefined } } : job);
  const runsCommands = isGating || prepare !== 'nothing';
  if (!ledger.start || !runsCommands || checks.length === 0) return undefined;

  const isHere = isPlanner || (isGating && task.subject?.code === ledger.start.code);
  const isFirst = role && writesFiles(role) && !checks.every((check) => isKnownToRun(ledger, check));
  const examine = isHere ? 'here' : isFirst ? 'first' : 'if-needed';
  // A person may have mended the environment on the job's branch, so that is what is tried before paying.
  const branch = !isGating && from.baseCode !== ledger.start.code ? from.base : ledger.start.commit;
  const commit = examine === 'if-needed' ? (upstream ?? ledger.base) : branch;
  const { survey } = ledger;
  const isSurveyed =
    survey?.commit === commit && checks.every(({ run }) => survey.checks.some((each) => each.run === run));
  return {
    commit,
    checks,
    examine,
    rewrites: isSurveyed ? survey.rewrites : undefined,
    promised: isPlanner ? { text: ledger.prd?.text ?? '' } : promisedBy(ledger),
  };
}

/** It has passed in this job, or has failed on the base in a way that a builder can mend. */
function isKnownToRun(ledger: Ledger, { run }: Check) {
  const hasRun = (result: CheckResult) => isGreen(result) || (result.status === 'failed' && !result.obstacle);
  return (
    ledger.survey?.checks.some((result) => result.run === run && hasRun(result)) ||
    historyOf(ledger, 'checks').some(({ checks }) => checks.some((result) => result.run === run && isGreen(result)))
  );
}

function promisedBy({ plan, planDraft }: Ledger): Untouched['promised'] {
  const sprints = (plan ?? planDraft?.plan)?.sprints ?? [];
  const words = sprints.flatMap(({ title, deliverables }) => [
    title,
    ...deliverables.flatMap(({ description, acceptance }) => [description, ...acceptance]),
  ]);
  return { text: words.join('\n'), files: sprints.flatMap((each) => [...filesOf(each), ...(each.changesTests ?? [])]) };
}
