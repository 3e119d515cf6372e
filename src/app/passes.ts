import type { JournalEntry } from '../journal/journal.ts';
import { record } from '../pipeline/ledger/job.ts';
import { hold, holdsFor } from '../pipeline/ledger/waits.ts';
import type { AdvanceResult } from '../pipeline/steps/advance.ts';
import { BRANCH_PREFIX, JOURNAL_REF } from '../schema/names.ts';
import { statusFile } from '../views/status.ts';
import { readConfiguration, type Configuration } from './configuration.ts';
import type { JobEvent, Pass, RepoContext } from './context.ts';
import { decide, placeOrders } from './decide.ts';
import { JobFaults } from './faults.ts';
import { sortByJob } from './observe/activity-by-job.ts';
import { ActivityCursor, type JobActivity, type RecentActivity } from './observe/activity.ts';
import { observeCi } from './observe/ci.ts';
import { isSuspended, observe } from './observe/observe.ts';
import { listRuns } from './observe/runs.ts';
import { OpenJobs, type LoadedJob } from './open-jobs.ts';
import { passForeignPulls } from './publish/foreign.ts';
import { Label } from './publish/label.ts';
import { Outbox, staysOpen, type Publication } from './publish/outbox.ts';
import type { LoopHandle } from './publish/publisher.ts';
import { save } from './save.ts';
import { warn } from './warn.ts';

/** What a pass reads before it decides. With none of these, it only takes in its events. */
export interface ReadScope {
  git?: boolean;
  runs?: boolean;
  activity?: boolean;
  /** The checks of jobs that CI has already passed. */
  ci?: boolean;
  thorough?: boolean;
}

export interface PassReport {
  /** `raced`: another push came first, and nothing was saved. `unsettled`: some job must be looked at again soon. */
  outcome: 'settled' | 'unsettled' | 'raced';
  /** Events that did not reach the journal. */
  undelivered: JobEvent[];
  workload: 'running' | 'waiting' | 'idle';
}

/** observe → fold → decide → one push → publish, for one repository. All that it keeps between passes is a cache. */
export class Passes {
  readonly #repo: RepoContext;
  readonly #outbox: Outbox;
  readonly #openJobs: OpenJobs;
  readonly #cursor = new ActivityCursor();
  readonly #faults = new JobFaults();
  readonly #label = new Label();
  #refs?: Map<string, string>;
  #configuration?: Configuration & { defaultHead: string };

  constructor(repo: RepoContext, loop: LoopHandle) {
    this.#repo = repo;
    this.#outbox = new Outbox(loop);
    this.#openJobs = new OpenJobs(repo.journal);
  }

  async run(scope: ReadScope, events: JobEvent[]): Promise<PassReport> {
    const pass = await this.#begin(scope);
    if (!pass) return { outcome: 'settled', undelivered: events, workload: 'idle' };
    const { openJobs } = pass;
    this.#outbox.prune(pass);
    const { activity, runs, jobActivity } = await this.#look(pass, scope, events);

    const broken = new Set<number>();
    const isolate = this.#faults.isolator(pass, broken);
    const decided = new Map<LoadedJob, AdvanceResult>();
    const delivered = new Set<number>();
    const suspended = new Set<number>();
    const visit = async (job: LoadedJob) => {
      const { issue } = job.ledger;
      // A job that is freed in this pass has still missed what came before the command that freed it.
      if (isSuspended(pass, job)) suspended.add(issue);
      const fault = this.#faults.holdFor(issue);
      if (fault) {
        record(job, ...hold(job.ledger, fault));
        pass.unsettled.add(issue);
      } else {
        for (const event of events) if (event.issue === issue) await event.deliver(pass, job);
        delivered.add(issue);
        await observe(pass, job, jobActivity.get(issue), runs);
        if (scope.ci) await observeCi(pass, job);
      }
      if (isSuspended(pass, job)) suspended.add(issue);
      decided.set(job, await decide(pass, job));
    };
    await Promise.all(openJobs.all.map((job) => isolate(job, () => visit(job))));
    // A broken job's orders still take up runners.
    for (const job of openJobs.all) if (broken.has(job.ledger.issue)) decided.set(job, NOTHING);
    await placeOrders(pass, decided, isolate);

    const plans = new Map<LoadedJob, Publication>();
    for (const [job, advanced] of decided)
      await isolate(job, async () => void plans.set(job, this.#outbox.plan(pass, job, advanced)));
    for (const job of openJobs.all) if (broken.has(job.ledger.issue)) openJobs.drop(job);
    const isUnheard = (issue: number) =>
      !openJobs.unreadable.has(issue) && (broken.has(issue) || !delivered.has(issue));
    const undelivered = events.filter(({ issue }) => isUnheard(issue));
    if (!(await this.#save(pass, plans))) return { outcome: 'raced', undelivered: events, workload: 'running' };

    for (const [job, plan] of plans) {
      const { issue } = job.ledger;
      job.isFresh = false;
      await isolate(job, async () => this.#outbox.publish(pass, job, plan, jobActivity.get(issue)?.pull));
      if (!broken.has(issue) || !delivered.has(issue)) this.#faults.clear(issue);
    }
    const isSettled = broken.size === 0 && pass.unsettled.size === 0;
    await this.#tendRepository(pass, scope, activity);
    if (activity)
      this.#cursor.commit(pass, backlogOf(jobActivity, isUnheard, new Set([...pass.unsettled, ...suspended])));

    const isRunning = [...decided].some(([{ ledger }, { watching }]) => watching || ledger.open.size > 0);
    return {
      outcome: isSettled ? 'settled' : 'unsettled',
      undelivered,
      workload: isRunning ? 'running' : [...plans.values()].some(staysOpen) ? 'waiting' : 'idle',
    };
  }

  idle(): Promise<void> {
    return this.#outbox.idle();
  }

  /** Nothing, in a repository without a commit. */
  async #begin(scope: ReadScope): Promise<Pass | undefined> {
    const { client, mirror, journal } = this.#repo;
    const now = new Date();
    const remote = await client.remote();
    const defaultRef = `refs/heads/${client.info.defaultBranch}`;
    if (scope.git || !this.#refs?.has(defaultRef)) {
      this.#refs = await mirror.fetch(remote, ['refs/slipway/*', `refs/heads/${BRANCH_PREFIX}*`, defaultRef]);
      journal.moveTo(this.#refs.get(JOURNAL_REF));
    }
    const refs = this.#refs;
    const defaultHead = refs.get(defaultRef);
    if (!defaultHead && journal.tip)
      throw new Error(`${defaultRef} is gone. The default branch may have been renamed.`);
    if (!defaultHead) return undefined;

    if (this.#configuration?.defaultHead !== defaultHead)
      this.#configuration = { ...(await readConfiguration(mirror, defaultHead)), defaultHead };
    await this.#openJobs.begin({ config: this.#configuration.config, now });
    const openJobs = this.#openJobs;
    return {
      ...this.#repo,
      ...this.#configuration,
      now,
      remote,
      refs,
      openJobs,
      files: new Map(),
      tips: new Map(),
      unstorable: this.#faults.unstorable,
      unforceable: this.#faults.unforceable,
      unsettled: new Set(),
    };
  }

  /** Reads GitHub's lists, and loads each job that they or the events concern. */
  async #look(pass: Pass, scope: ReadScope, events: JobEvent[]) {
    const { openJobs, log } = pass;
    const [activity, runs] = await Promise.all([
      scope.activity ? this.#cursor.read(pass, scope.thorough ?? false) : undefined,
      scope.runs ? listRuns(pass) : undefined,
    ]);
    const jobActivity = activity ? await sortByJob(pass, activity, this.#cursor) : new Map<number, JobActivity>();
    for (const issue of [...jobActivity.keys(), ...events.map((event) => event.issue)]) await openJobs.open(issue);
    if (scope.thorough && openJobs.unreadable.size > 0) {
      log.error(
        { jobs: [...openJobs.unreadable] },
        'A newer Slipway wrote these jobs. Upgrade the App to continue them',
      );
    }
    return { activity, runs, jobActivity };
  }

  /** Duties that belong to no job, and so must not fail the pass. */
  async #tendRepository(pass: Pass, scope: ReadScope, activity: RecentActivity | undefined): Promise<void> {
    const couldNot = (what: string) => (error: unknown) => warn(pass, error, `Could not ${what}`);
    if (activity)
      await passForeignPulls(pass, activity.pulls, this.#cursor).catch(couldNot('pass another pull request'));
    if (scope.git) await this.#label.ensure(pass).catch(couldNot('create the label'));
  }

  async #save(pass: Pass, plans: Map<LoadedJob, Publication>): Promise<boolean> {
    const entries = new Map<LoadedJob, Omit<JournalEntry, 'issue' | 'facts'>>();
    for (const [job, plan] of plans) {
      if (job.unsaved.length === 0) continue;
      entries.set(job, { open: staysOpen(plan), status: job.ledger.start && statusFile(plan.context) });
    }
    if (entries.size === 0) return true;

    const outcome = await save(pass, entries);
    const isHeld = (issue: number) =>
      [...entries.keys()].some(({ ledger }) => ledger.issue === issue && holdsFor(ledger, 'push-refused').length > 0);
    if (!outcome.ok && outcome.reason === 'refused') this.#faults.refused(outcome.refs, outcome.detail, isHeld);
    return outcome.ok;
  }
}

/** What has to be told again. A job that is only unsettled or suspended has heard its commands, but not the rest. */
function backlogOf(jobActivity: Map<number, JobActivity>, isUnheard: (issue: number) => boolean, waiting: Set<number>) {
  const backlog = new Map<number, JobActivity>();
  for (const [issue, heard] of jobActivity) {
    if (isUnheard(issue)) backlog.set(issue, heard);
    else if (waiting.has(issue)) backlog.set(issue, { ...heard, commands: [] });
  }
  return backlog;
}

const NOTHING: AdvanceResult = {
  progress: { tasks: [], done: new Set(), wanted: [], steps: [], approved: false },
  requests: [],
  watching: false,
};
