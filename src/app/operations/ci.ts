import { pathFilteredWorkflows } from '../../guards/secret-workflows.ts';
import { redactSecrets } from '../../guards/secrets.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import type { Inspected } from '../../pipeline/steps/repo-operations.ts';
import type { PreshipRow } from '../../schema/evidence.ts';
import type { Finding } from '../../schema/finding.ts';
import { WORKFLOW_FILE } from '../../schema/names.ts';
import type { Pass } from '../context.ts';
import { branchRefOf } from '../observe/branch.ts';
import { workflowsAt } from '../observe/workflows.ts';
import { ageOf } from '../timing.ts';

const GITHUB_ACTIONS = 15368;
const PASSING = ['success', 'neutral', 'skipped'];

const FILTERS_PATHS =
  'filters pushes by path, and the push that removed the skip markers changed no file, so it has not run. Run it by hand on this branch. To have it run by itself, give it a `pull_request` trigger, or set `ship.ci: early`.';

interface Report {
  name: string;
  state: 'pending' | 'passed' | 'failed';
  /** When it came to its verdict. One that was cancelled has none. */
  decidedAt?: string;
  completedAt?: string;
  log: () => Promise<string | undefined>;
}

/** The repository's own checks and statuses on the head. The App waits for them, so that no runner has to. */
export async function inspectCi(pass: Pass, job: Job): Promise<Inspected | 'pending' | { stuck: string }> {
  const { timing, now, refs } = pass;
  const { head, waited } = job.ledger;
  const age = ageOf(head.at, now);
  const row = (status: PreshipRow['status'], detail: string, findings: Finding[] = []): Inspected => ({
    proof: 'ci',
    rows: [{ name: 'ci', status, detail }],
    findings,
  });
  if (refs.get(branchRefOf(job)) !== head.commit) return 'pending';

  const unstarted = await unstartedWorkflows(pass, job);
  if (unstarted.length > 0) return { stuck: `${unstarted.join(', ')} ${FILTERS_PATHS}` };

  const reports = await reportsOn(pass, head.commit);
  if (reports.length === 0) {
    return age < timing.ciAppears && (await hasCi(pass, job)) ? 'pending' : row('not-applicable', 'None found.');
  }

  const named = (state: Report['state']) => reports.filter((report) => report.state === state);
  const names = (some: Report[]) => some.map(({ name }) => name).join(', ');
  if (named('pending').length > 0) {
    const asked = waited.findLast((wait) => wait.kind === 'hold' && wait.rule === 'ci')?.at ?? head.at;
    const isLate = Math.min(age, ageOf(asked, now)) > timing.ciFinishes;
    return isLate ? { stuck: `Still pending after an hour: ${names(named('pending'))}.` } : 'pending';
  }
  // A check may finish before the one that follows it has been created.
  const quiet = Math.min(age, ...reports.map(({ completedAt = head.at }) => ageOf(completedAt, now)));
  if (named('failed').length === 0) return quiet < timing.ciSettles ? 'pending' : row('pass', names(reports));

  const findings: Finding[] = [];
  for (const { name, log } of named('failed')) {
    const text = await log();
    if (!text) return { stuck: `${name} failed, and left no log to give a builder.` };
    findings.push({
      severity: 'critical',
      cause: 'code',
      title: `CI fails: ${name}`,
      detail: await redactSecrets(text),
    });
  }
  return row('fail', names(named('failed')), findings);
}

/** Whether any check on a commit has failed or, given a time, had failed by then. */
export const hasCiFailed = async (pass: Pass, commit: string, by?: string) =>
  (await reportsOn(pass, commit)).some(
    ({ state, decidedAt }) => state === 'failed' && decidedAt !== undefined && decidedAt <= (by ?? decidedAt),
  );

async function reportsOn({ client, identity }: Pass, commit: string, ignoring?: number): Promise<Report[]> {
  const [checks, statuses] = await Promise.all([client.checkRuns(commit), client.statuses(commit)]);
  const stateOf = (isDone: boolean, outcome = '') =>
    !isDone ? 'pending' : PASSING.includes(outcome) ? 'passed' : 'failed';
  return [
    ...checks
      .filter(({ appId }) => appId !== identity.id && (!ignoring || appId !== ignoring))
      .map(({ id, name, status, conclusion, completedAt, text }): Report => ({
        name,
        completedAt,
        decidedAt: conclusion === 'cancelled' ? undefined : completedAt,
        state: stateOf(status === 'completed', conclusion),
        log: async () => (conclusion === 'cancelled' ? undefined : ((await client.jobLog(id)) ?? text.slice(-16_000))),
      })),
    ...statuses.map(({ name, state, updatedAt }): Report => ({
      name,
      decidedAt: updatedAt,
      state: stateOf(state !== 'pending', state),
      log: async () => undefined,
    })),
  ];
}

/** Withheld CI that will never start by itself. A person is asked once for each head. */
async function unstartedWorkflows(pass: Pass, job: Job): Promise<string[]> {
  const { withheldFrom, waited, head, base } = job.ledger;
  const wasAsked = waited.some((wait) => wait.kind === 'hold' && wait.rule === 'ci' && wait.at >= head.at);
  if (withheldFrom.length === 0 || wasAsked) return [];
  const { files, branches } = await workflowsAt(pass, job, head.commit);
  return pathFilteredWorkflows(files, branches, await pass.mirror.changedPaths(base, head.commit));
}

async function hasCi(pass: Pass, job: Job): Promise<boolean> {
  const { ledger } = job;
  if (ledger.withheldFrom.length > 0) return true;
  const { files } = await workflowsAt(pass, job, ledger.head.commit);
  if ([...files.keys()].some((name) => name !== WORKFLOW_FILE)) return true;
  // Slipway's own runs leave checks of Actions on the default branch.
  return (await reportsOn(pass, ledger.base, GITHUB_ACTIONS)).length > 0;
}
