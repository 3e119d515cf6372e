import { pathFilteredWorkflows } from '../../guards/secret-workflows.ts';
import { redactSecrets } from '../../guards/secrets.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import { CI_FAILS, setAside } from '../../pipeline/people/waivers.ts';
import type { Inspected } from '../../pipeline/steps/repo-operations.ts';
import type { PreshipRow } from '../../schema/evidence.ts';
import type { Finding } from '../../schema/finding.ts';
import { WORKFLOW_FILE } from '../../schema/names.ts';
import type { Pass } from '../context.ts';
import { branchRefOf } from '../observe/branch.ts';
import { workflowsAt } from '../observe/workflows.ts';
import { ageOf } from '../timing.ts';
import { reportsOn, type Report } from './ci-reports.ts';

const GITHUB_ACTIONS = 15368;

const FILTERS_PATHS =
  'filters pushes by path, and the push that removed the skip markers changed no file, so it has not run. Run it by hand on this branch. To have it run by itself, give it a `pull_request` trigger, or set `ship.ci: early`.';

/** The repository's own checks and statuses on the head. The App waits for them, so that no runner has to. */
export async function inspectCi(pass: Pass, job: Job): Promise<Inspected | 'pending' | { stuck: string }> {
  const { timing, now, refs } = pass;
  const { head, waited } = job.ledger;
  const age = ageOf(head.at, now);
  if (refs.get(branchRefOf(job)) !== head.commit) return 'pending';

  const unstarted = await unstartedWorkflows(pass, job);
  if (unstarted.length > 0) return { stuck: `${unstarted.join(', ')} ${FILTERS_PATHS}` };

  const all = await reportsFor(pass, job);
  const reports = all.filter((report) => !setAside(job, report));
  const aside = all.flatMap((report) => setAside(job, report) ?? []);
  const row = (status: PreshipRow['status'], detail: string, findings: Finding[] = []): Inspected => ({
    proof: 'ci',
    rows: [{ name: 'ci', status, detail, ...(aside.length > 0 && { setAside: aside }) }],
    findings,
  });
  if (reports.length === 0) {
    if (age < timing.ciAppears && (await hasCi(pass, job))) return 'pending';
    return row('not-applicable', aside.length > 0 ? 'No check counts.' : 'None found.');
  }

  const named = (state: Report['state']) => reports.filter((report) => report.state === state);
  const names = (some: Report[]) => some.map(({ name }) => name).join(', ');
  if (named('pending').length > 0) {
    const asked = waited.findLast((wait) => wait.kind === 'hold' && wait.rule === 'ci')?.at ?? head.at;
    const isLate = Math.min(age, ageOf(asked, now)) > timing.ciFinishes;
    return isLate ? stuckOn(`Still pending after an hour: ${names(named('pending'))}.`, named('pending')) : 'pending';
  }
  // A check may finish before the one that follows it has been created.
  const quiet = Math.min(age, ...reports.map(({ completedAt = head.at }) => ageOf(completedAt, now)));
  if (named('failed').length === 0) return quiet < timing.ciSettles ? 'pending' : row('pass', names(reports));

  const findings: Finding[] = [];
  const logless: Report[] = [];
  for (const report of named('failed')) {
    const log = await report.log?.();
    const title = CI_FAILS + report.name;
    if (log) findings.push({ severity: 'critical', cause: 'code', title, detail: await redactSecrets(log) });
    else logless.push(report);
  }
  if (logless.length > 0) return stuckOn(`${names(logless)} failed, and left no log to give a builder.`, logless);
  return row('fail', names(named('failed')), findings);
}

/** The reports on the head. A workflow skips the jobs that need a failed one, so setting that aside does not pass them. */
async function reportsFor(pass: Pass, job: Job): Promise<Report[]> {
  const reports = await reportsOn(pass, job.ledger.head.commit);
  return reports.map((report) => {
    const failures = reports.filter(({ reporter, state }) => reporter === report.reporter && state === 'failed');
    const isUntried = report.isSkipped && failures.length > 0 && failures.every((failure) => setAside(job, failure));
    return isUntried
      ? { ...report, state: 'failed', description: 'skipped, perhaps for a failure that is set aside' }
      : report;
  });
}

async function stuckOn(cause: string, reports: Report[]) {
  const lines = reports
    .filter(({ description, url }) => description || url)
    .map(({ name, description, url }) => [`${name}:`, description, url].filter(Boolean).join(' '));
  return { stuck: await redactSecrets([cause, ...lines].join('\n')) };
}

/** Whether any check that counts has failed on the head or, given a time, had failed by then. */
export const hasCiFailed = async (pass: Pass, job: Job, by?: string) =>
  (await reportsFor(pass, job))
    .filter((report) => !setAside(job, report))
    .some(({ state, decidedAt }) => state === 'failed' && decidedAt !== undefined && decidedAt <= (by ?? decidedAt));

/** The checks that were on the head at that time. A command may be read long after it was written. */
export async function checksSeenAt(pass: Pass, job: Job, time: string): Promise<Report[]> {
  const { head } = job.ledger;
  const reports = head.pushed ? await reportsFor(pass, job) : [];
  return reports.filter(({ startedAt = head.at }) => startedAt <= time);
}

/** Withheld CI that will never start by itself. A person is asked once for each head, and answers with `retry`. */
async function unstartedWorkflows(pass: Pass, job: Job): Promise<string[]> {
  const { withheldFrom, waited, head, base, clockFrom } = job.ledger;
  const asked = waited.filter((wait) => wait.kind === 'hold' && wait.rule === 'ci' && wait.at >= head.at);
  if (withheldFrom.length === 0 || asked.some(({ seq }) => seq < clockFrom)) return [];
  const { files, branches } = await workflowsAt(pass, job, head.commit);
  return pathFilteredWorkflows(files, branches, await pass.mirror.changedPaths(base, head.commit));
}

async function hasCi(pass: Pass, job: Job): Promise<boolean> {
  const { ledger } = job;
  if (ledger.withheldFrom.length > 0) return true;
  const { files } = await workflowsAt(pass, job, ledger.head.commit);
  if ([...files.keys()].some((name) => name !== WORKFLOW_FILE)) return true;
  const { client, identity } = pass;
  const [checks, statuses] = await Promise.all([client.checkRuns(ledger.base), client.statuses(ledger.base)]);
  // Slipway's own runs leave checks of Actions on the default branch.
  return statuses.length > 0 || checks.some(({ appId }) => appId !== identity.id && appId !== GITHUB_ACTIONS);
}
