import type { Run } from '../github/runs.ts';
import { record } from '../pipeline/ledger/job.ts';
import { hold, holdWhile } from '../pipeline/ledger/waits.ts';
import type { AdvanceResult } from '../pipeline/steps/advance.ts';
import { BRANCH_PREFIX, JOURNAL_REF } from '../schema/names.ts';
import { readConfiguration, type Configuration } from './configuration.ts';
import type { Pass, RepoContext } from './context.ts';
import { decide, placeOrders } from './decide.ts';
import { applyEvent, type JobEvent } from './events.ts';
import { JobFaults } from './faults.ts';
import { sortByJob } from './observe/activity-by-job.ts';
import { ActivityCursor, type JobActivity, type RecentActivity } from './observe/activity.ts';
import { observeCi } from './observe/ci.ts';
import { isSuspended, observe } from './observe/observe.ts';
import { observeQueue } from './observe/pull.ts';
import { observeDismissal } from './observe/reviews.ts';
import { listRuns } from './observe/runs.ts';
import { OpenJobs, type LoadedJob } from './open-jobs.ts';
import { passForeignPulls } from './publish/foreign.ts';
import { Label } from './publish/label.ts';
import { checkQueuedCommits, QUEUE_REFS } from './publish/merge-queue.ts';
import { publicationOf, type Publication } from './publish/publication.ts';
import { Publisher, type LoopHandle } from './publish/publisher.ts';
import { Refusals } from './refusals.ts';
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

/** One job's way through a pass. */
interface Visit {
  job: LoadedJob;
  events: JobEvent[];
  activity: JobActivity | undefined;
  advanced: AdvanceResult;
  /** It was given a hold for a fault, and none of its events or activity. */
  wasSkipped?: boolean;
  wasSuspended?: boolean;
  /** Absent if the job broke, or could not be saved. */
  publication?: Publication;
}

/** observe → fold → decide → one push → publish, for one repository. All that it keeps between passes is a cache. */
export class Passes {
  readonly #repo: RepoContext;
  readonly #loop: LoopHandle;
  readonly #openJobs: OpenJobs;
  readonly #publishers = new Map<number, Publisher>();
  readonly #cursor = new ActivityCursor();
  readonly #faults = new JobFaults();
  readonly #refusals = new Refusals();
  readonly #label = new Label();
  #author?: string;
  #refs?: Map<string, string>;
  #configuration?: Configuration & { defaultHead: string };

  constructor(repo: RepoContext, loop: LoopHandle) {
    this.#repo = repo;
    this.#loop = loop;
    this.#openJobs = new OpenJobs(repo.journal);
  }

  async run(scope: ReadScope, events: JobEvent[]): Promise<PassReport> {
    const pass = await this.#begin(scope);
    if (!pass) return { outcome: 'settled', undelivered: events, workload: 'idle' };
    const { activity, runs, visits } = await this.#look(pass, scope, events);

    const isolate = this.#faults.isolator(pass, this.#refusals);
    // A refused job waits for a pass that reads comments: the `retry` that led to the refusal must be heard before its hold.
    if (!activity) for (const issue of pass.refused.keys()) pass.broken.add(issue);
    await Promise.all(visits.map((visit) => isolate(visit.job, () => this.#decide(pass, visit, scope, runs))));
    const decided = new Map(visits.map(({ job, advanced }) => [job, advanced]));
    await placeOrders(pass, decided, isolate);
    for (const visit of visits) await isolate(visit.job, async () => this.#plan(pass, visit));
    if (!(await this.#save(pass, visits))) return { outcome: 'raced', undelivered: events, workload: 'running' };
    for (const visit of visits) await isolate(visit.job, async () => this.#publish(pass, visit));

    await this.#tendRepository(pass, scope, activity);
    if (activity) this.#cursor.commit(pass, backlogOf(pass, visits));
    return {
      outcome: pass.broken.size + pass.unsettled.size === 0 ? 'settled' : 'unsettled',
      undelivered: visits.filter(isUnheard).flatMap((visit) => visit.events),
      workload: workloadOf(visits),
    };
  }

  async idle(): Promise<void> {
    await Promise.all([...this.#publishers.values()].map((publisher) => publisher.idle()));
  }

  /** Nothing, in a repository without a commit. */
  async #begin(scope: ReadScope): Promise<Pass | undefined> {
    const { client, mirror, journal } = this.#repo;
    const now = new Date();
    const remote = await client.remote();
    const defaultRef = `refs/heads/${client.info.defaultBranch}`;
    if (scope.git || !this.#refs?.has(defaultRef)) {
      this.#refs = await mirror.fetch(remote, [
        'refs/slipway/*',
        `refs/heads/${BRANCH_PREFIX}*`,
        `${QUEUE_REFS}*`,
        defaultRef,
      ]);
      journal.moveTo(this.#refs.get(JOURNAL_REF));
    }
    const refs = this.#refs;
    const defaultHead = refs.get(defaultRef);
    if (!defaultHead && journal.tip)
      throw new Error(`${defaultRef} is gone. The default branch may have been renamed.`);
    if (!defaultHead) return undefined;

    if (this.#configuration?.defaultHead !== defaultHead)
      this.#configuration = { ...(await readConfiguration(mirror, defaultHead)), defaultHead };
    const author = (this.#author ??= await client.authorOf(this.#repo.identity.login));
    mirror.objects.author = author;
    const openJobs = this.#openJobs;
    await openJobs.begin({ config: this.#configuration.config, now });
    for (const [issue, { isIdle }] of this.#publishers)
      if (isIdle && !openJobs.loaded(issue)) this.#publishers.delete(issue);
    return {
      ...this.#repo,
      ...this.#configuration,
      now,
      remote,
      refs,
      openJobs,
      files: new Map(),
      author,
      refused: new Map(this.#refusals.pending),
      unforceable: this.#refusals.unforceable,
      unsettled: new Set(),
      broken: new Set(),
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
    const visits = openJobs.all.map((job): Visit => {
      const own = events.filter(({ issue }) => issue === job.ledger.issue);
      return { job, events: own, activity: jobActivity.get(job.ledger.issue), advanced: UNDECIDED };
    });
    return { activity, runs, visits };
  }

  async #decide(pass: Pass, visit: Visit, scope: ReadScope, runs: Run[] | undefined): Promise<void> {
    const { job } = visit;
    // A job that is freed in this pass has still missed what came before the command that freed it.
    visit.wasSuspended = isSuspended(pass, job);
    const fault = this.#faults.holdFor(job.ledger.issue);
    if (fault) {
      record(job, ...hold(job.ledger, fault));
      pass.unsettled.add(job.ledger.issue);
      visit.wasSkipped = true;
    } else {
      for (const event of visit.events) await applyEvent(pass, job, event);
      await observe(pass, job, visit.activity, runs);
      if (scope.ci) await observeCi(pass, job);
      if (scope.activity) await observeDismissal(pass, job);
      if (scope.activity) await observeQueue(pass, job);
    }
    const refusal = pass.refused.get(job.ledger.issue);
    if (refusal !== undefined) {
      // A cancelled job's open orders wait under the hold too, since it can come back.
      const { end, open } = job.ledger;
      if (!end || (end.how === 'cancelled' && open.size > 0))
        record(job, ...holdWhile(job.ledger, 'push-refused', refusal));
      pass.unsettled.add(job.ledger.issue);
    }
    visit.wasSuspended ||= isSuspended(pass, job);
    visit.advanced = await decide(pass, job);
  }

  /** Works out what the job owes GitHub, and records the intent to do it. */
  #plan(pass: Pass, visit: Visit): void {
    const { job, advanced } = visit;
    const publication = publicationOf(pass, job, advanced);
    const publisher = this.#publishers.get(job.ledger.issue) ?? new Publisher(job.ledger.issue, this.#loop);
    this.#publishers.set(job.ledger.issue, publisher);
    publisher.leaseEffects(pass, publication);
    // CI is looked for only once the head is on GitHub.
    if (advanced.watching && job.unsaved.some(({ type }) => type === 'moved')) this.#loop.wakeAt(Date.now());
    visit.publication = publication;
  }

  #publish(pass: Pass, { job, activity, publication, wasSkipped }: Visit): void {
    const { issue } = job.ledger;
    job.isFresh = false;
    // Its hold is saved, so it must not be skipped again even if publishing throws.
    if (wasSkipped) this.#faults.clear(issue);
    if (publication?.staysOpen) this.#publishers.get(issue)?.publish(pass, publication, activity?.pull);
    this.#faults.clear(issue);
  }

  /** Duties that belong to no job, and so must not fail the pass. */
  async #tendRepository(pass: Pass, scope: ReadScope, activity: RecentActivity | undefined): Promise<void> {
    const couldNot = (what: string) => (error: unknown) => warn(pass, error, `Could not ${what}`);
    if (activity)
      await passForeignPulls(pass, activity.pulls, this.#cursor).catch(couldNot('pass another pull request'));
    if (scope.git) await checkQueuedCommits(pass).catch(couldNot('check the merge queue'));
    if (scope.git) await this.#label.ensure(pass).catch(couldNot('create the label'));
  }

  async #save(pass: Pass, visits: Visit[]): Promise<boolean> {
    const publications = visits.flatMap(({ publication }) => publication ?? []);
    const isSaved = await save(pass, publications, this.#refusals);
    for (const visit of visits) {
      if (pass.broken.has(visit.job.ledger.issue)) visit.publication = undefined;
      if (!visit.publication) pass.openJobs.drop(visit.job);
    }
    if (isSaved)
      for (const issue of pass.refused.keys()) if (!pass.broken.has(issue)) this.#refusals.pending.delete(issue);
    return isSaved;
  }
}

const isUnheard = ({ wasSkipped, publication }: Visit) => wasSkipped || !publication;

/** What has to be told again. A job that is only unsettled or suspended has heard its commands, but not the rest. */
function backlogOf({ unsettled }: Pass, visits: Visit[]) {
  const backlog = new Map<number, JobActivity>();
  for (const visit of visits) {
    const { job, activity, wasSuspended } = visit;
    const { issue } = job.ledger;
    if (activity && isUnheard(visit)) backlog.set(issue, activity);
    else if (activity && (wasSuspended || unsettled.has(issue))) backlog.set(issue, { ...activity, commands: [] });
  }
  return backlog;
}

function workloadOf(visits: Visit[]): PassReport['workload'] {
  if (visits.some(({ job, advanced }) => advanced.watching || job.ledger.open.size > 0)) return 'running';
  return visits.some(({ publication }) => publication?.staysOpen) ? 'waiting' : 'idle';
}

/** A broken job asks for nothing, but its orders still take up runners. */
const UNDECIDED: AdvanceResult = {
  progress: { tasks: [], done: new Set(), wanted: [], steps: [], approved: false },
  requests: [],
  watching: false,
};
