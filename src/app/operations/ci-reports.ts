import type { CiRun, ReportedCheck } from '../../github/checks.ts';
import type { OtherCheck } from '../../pipeline/people/waivers.ts';
import type { Pass } from '../context.ts';

const PASSING = ['success', 'neutral', 'skipped'];

export interface Report extends OtherCheck {
  /** What it says of itself, and where. */
  description: string;
  url: string;
  startedAt?: string;
  /** When it came to its verdict. One that was cancelled has none. */
  decidedAt?: string;
  completedAt?: string;
  isSkipped?: boolean;
  log?: () => Promise<string | undefined>;
}

const stateOf = (isDone: boolean, outcome = ''): Report['state'] =>
  !isDone ? 'pending' : PASSING.includes(outcome) ? 'passed' : 'failed';

/** What others say of a commit, leaving out workflow runs that a newer one has replaced. */
export async function reportsOn({ client, identity }: Pass, commit: string): Promise<Report[]> {
  const [checks, statuses, runs] = await Promise.all([
    client.checkRuns(commit),
    client.statuses(commit),
    client.runsOn(commit),
  ]);
  const current = currentRuns(runs);
  const runOf = ({ suiteId }: ReportedCheck) => runs.find(({ checkSuiteId }) => suiteId && checkSuiteId === suiteId);

  /** A newer run does not answer for a job that it skipped, as a run for an edited title may skip the tests. */
  function isUnanswered({ name, conclusion = '' }: ReportedCheck, run: CiRun): boolean {
    const successors = rivalsOf(run, runs).filter(
      (other) => replaces(other, run) || (conclusion === 'cancelled' && current.includes(other)),
    );
    const later = checks.filter((check) => successors.some((other) => other === runOf(check)));
    // A skipped matrix or reusable workflow has one check, under the start of its jobs' names.
    const skips = (check: ReportedCheck) =>
      check.conclusion === 'skipped' && name.startsWith(check.name.split('${{')[0] ?? '');
    const isRepeated = later.some((check) => check.name === name && check.conclusion !== 'skipped');
    return !PASSING.includes(conclusion) && later.some(skips) && !isRepeated;
  }

  const ofChecks = checks.flatMap((check): Report[] => {
    const { id, name, appId, status, conclusion, startedAt, completedAt, title, url, text } = check;
    const run = runOf(check);
    if (appId === identity.id || (run && !current.includes(run) && !isUnanswered(check, run))) return [];
    const reporter = run ? `workflow:${run.workflowId}` : `app:${appId}`;
    const state = stateOf(status === 'completed', conclusion);
    const report = { name, reporter, state, description: title, url, startedAt, completedAt };
    if (conclusion === 'cancelled') return [{ ...report, description: 'cancelled' }];
    if (conclusion === 'skipped') return [{ ...report, decidedAt: completedAt, isSkipped: true }];
    return [{ ...report, decidedAt: completedAt, log: async () => (await client.jobLog(id)) ?? text.slice(-16_000) }];
  });

  // A run speaks for itself while its next job has no check run yet, or if it never had a job.
  const ofRuns = current.flatMap((run): Report[] => {
    const { name, workflowId, status, conclusion = '', url, startedAt, updatedAt } = run;
    const isDone = status === 'completed';
    const state = stateOf(isDone, conclusion);
    const isShown = checks.some((check) => runOf(check) === run && (isDone || check.status !== 'completed'));
    if (isShown || state === 'passed') return [];
    const decidedAt = conclusion === 'cancelled' ? undefined : updatedAt;
    return [{ name, reporter: `workflow:${workflowId}`, state, description: conclusion, url, startedAt, decidedAt }];
  });

  const ofStatuses = statuses.map(({ context, state, description, targetUrl, updatedAt }): Report => ({
    name: context,
    reporter: 'status',
    state: stateOf(state !== 'pending', state),
    description,
    url: targetUrl,
    startedAt: updatedAt,
    decidedAt: updatedAt,
  }));
  return [...ofChecks, ...ofRuns, ...ofStatuses];
}

const rivalsOf = (run: CiRun, among: CiRun[]) =>
  among.filter(({ workflowId, conclusion }) => workflowId === run.workflowId && conclusion !== 'skipped');

const replaces = (other: CiRun, run: CiRun) =>
  other.event === run.event &&
  other.headBranch === run.headBranch &&
  (other.startedAt === run.startedAt ? other.id > run.id : other.startedAt > run.startedAt);

/** The newest run of each workflow for each event and branch. A run that skipped every job replaces nothing. */
function currentRuns(runs: CiRun[]): CiRun[] {
  const newest = runs.filter((run) => !rivalsOf(run, runs).some((other) => replaces(other, run)));

  // With `cancel-in-progress`, the run for one event cancels the run for another.
  const isCancelled = ({ conclusion }: CiRun) => conclusion === 'cancelled';
  return newest.filter((run) => !isCancelled(run) || rivalsOf(run, newest).every(isCancelled));
}
