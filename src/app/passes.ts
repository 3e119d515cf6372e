import type { JournalEntry } from '../journal/journal.ts';
import type { Advanced } from '../pipeline/advance.ts';
import { record } from '../pipeline/job.ts';
import { hold, holdsFor } from '../pipeline/waits.ts';
import { BRANCH_PREFIX, JOURNAL_REF } from '../schema/names.ts';
import { statusOf } from '../views/status.ts';
import { readConfiguration, type Configuration } from './configuration.ts';
import { decide, placeOrders } from './decide.ts';
import { Docket, type Case } from './docket.ts';
import { Faults } from './faults.ts';
import { observeCi } from './observe/ci.ts';
import { isSuspended, observe } from './observe/observe.ts';
import { listRuns } from './observe/runs.ts';
import { sortByJob } from './observe/sort.ts';
import { Listener, type Talk, type Tidings } from './observe/talk.ts';
import { passForeignPulls } from './publish/foreign.ts';
import { Label } from './publish/label.ts';
import { isOpen, Outbox, type Plan } from './publish/outbox.ts';
import type { Courier } from './publish/publisher.ts';
import { save } from './save.ts';
import type { Letter, Pass, Site } from './site.ts';
import { warn } from './warn.ts';

/** What a pass reads before it decides. With none of these, it only takes in its letters. */
export interface Looks {
  git?: boolean;
  runs?: boolean;
  talk?: boolean;
  /** The checks of jobs that CI has already passed. */
  ci?: boolean;
  thorough?: boolean;
}

export interface Report {
  /** `raced`: another push came first, and nothing was saved. `unsettled`: some job must be looked at again soon. */
  outcome: 'settled' | 'unsettled' | 'raced';
  /** Letters that did not reach the journal. */
  undelivered: Letter[];
  activity: 'running' | 'waiting' | 'idle';
}

/** observe → fold → decide → one push → publish, for one repository. All that it keeps between passes is a cache. */
export class Passes {
  readonly #site: Site;
  readonly #outbox: Outbox;
  readonly #docket: Docket;
  readonly #listener = new Listener();
  readonly #faults = new Faults();
  readonly #label = new Label();
  #refs?: Map<string, string>;
  #configuration?: Configuration & { trunk: string };

  constructor(site: Site, courier: Courier) {
    this.#site = site;
    this.#outbox = new Outbox(courier);
    this.#docket = new Docket(site.journal);
  }

  async run(looks: Looks, letters: Letter[]): Promise<Report> {
    const pass = await this.#begin(looks);
    if (!pass) return { outcome: 'settled', undelivered: letters, activity: 'idle' };
    const { docket } = pass;
    this.#outbox.prune(pass);
    const { talk, runs, tidings } = await this.#look(pass, looks, letters);

    const broken = new Set<number>();
    const isolate = this.#faults.isolator(pass, broken);
    const decided = new Map<Case, Advanced>();
    const delivered = new Set<number>();
    const suspended = new Set<number>();
    const visit = async (job: Case) => {
      const { issue } = job.ledger;
      // A job that is freed in this pass has still missed what came before the command that freed it.
      if (isSuspended(pass, job)) suspended.add(issue);
      const fault = this.#faults.holdFor(issue);
      if (fault) {
        record(job, ...hold(job.ledger, fault));
        pass.unsettled.add(issue);
      } else {
        for (const letter of letters) if (letter.issue === issue) await letter.deliver(pass, job);
        delivered.add(issue);
        await observe(pass, job, tidings.get(issue), runs);
        if (looks.ci) await observeCi(pass, job);
      }
      if (isSuspended(pass, job)) suspended.add(issue);
      decided.set(job, await decide(pass, job));
    };
    await Promise.all(docket.all.map((job) => isolate(job, () => visit(job))));
    // A broken job's orders still take up runners.
    for (const job of docket.all) if (broken.has(job.ledger.issue)) decided.set(job, NOTHING);
    await placeOrders(pass, decided, isolate);

    const plans = new Map<Case, Plan>();
    for (const [job, advanced] of decided)
      await isolate(job, async () => void plans.set(job, this.#outbox.plan(pass, job, advanced)));
    for (const job of docket.all) if (broken.has(job.ledger.issue)) docket.drop(job);
    const isUnheard = (issue: number) => !docket.unreadable.has(issue) && (broken.has(issue) || !delivered.has(issue));
    const undelivered = letters.filter(({ issue }) => isUnheard(issue));
    if (!(await this.#save(pass, plans))) return { outcome: 'raced', undelivered: letters, activity: 'running' };

    for (const [job, plan] of plans) {
      const { issue } = job.ledger;
      job.isFresh = false;
      await isolate(job, async () => this.#outbox.publish(pass, job, plan, tidings.get(issue)?.pull));
      if (!broken.has(issue) || !delivered.has(issue)) this.#faults.clear(issue);
    }
    const isSettled = broken.size === 0 && pass.unsettled.size === 0;
    await this.#tendRepository(pass, looks, talk);
    if (talk) this.#listener.commit(pass, backlogOf(tidings, isUnheard, new Set([...pass.unsettled, ...suspended])));

    const isRunning = [...decided].some(([{ ledger }, { watching }]) => watching || ledger.open.size > 0);
    return {
      outcome: isSettled ? 'settled' : 'unsettled',
      undelivered,
      activity: isRunning ? 'running' : [...plans.values()].some(isOpen) ? 'waiting' : 'idle',
    };
  }

  idle(): Promise<void> {
    return this.#outbox.idle();
  }

  /** Nothing, in a repository without a commit. */
  async #begin(looks: Looks): Promise<Pass | undefined> {
    const { client, mirror, journal } = this.#site;
    const now = new Date();
    const remote = await client.remote();
    const trunkRef = `refs/heads/${client.info.defaultBranch}`;
    if (looks.git || !this.#refs?.has(trunkRef)) {
      this.#refs = await mirror.fetch(remote, ['refs/slipway/*', `refs/heads/${BRANCH_PREFIX}*`, trunkRef]);
      journal.moveTo(this.#refs.get(JOURNAL_REF));
    }
    const refs = this.#refs;
    const trunk = refs.get(trunkRef);
    if (!trunk && journal.tip) throw new Error(`${trunkRef} is gone. The default branch may have been renamed.`);
    if (!trunk) return undefined;

    if (this.#configuration?.trunk !== trunk)
      this.#configuration = { ...(await readConfiguration(mirror, trunk)), trunk };
    await this.#docket.begin({ config: this.#configuration.config, now });
    const docket = this.#docket;
    return {
      ...this.#site,
      ...this.#configuration,
      now,
      remote,
      refs,
      docket,
      files: new Map(),
      tips: new Map(),
      unstorable: this.#faults.unstorable,
      unforceable: this.#faults.unforceable,
      unsettled: new Set(),
    };
  }

  /** Reads GitHub's lists, and loads each job that they or the letters concern. */
  async #look(pass: Pass, looks: Looks, letters: Letter[]) {
    const { docket, log } = pass;
    const [talk, runs] = await Promise.all([
      looks.talk ? this.#listener.listen(pass, looks.thorough ?? false) : undefined,
      looks.runs ? listRuns(pass) : undefined,
    ]);
    const tidings = talk ? await sortByJob(pass, talk, this.#listener) : new Map<number, Tidings>();
    for (const issue of [...tidings.keys(), ...letters.map((letter) => letter.issue)]) await docket.open(issue);
    if (looks.thorough && docket.unreadable.size > 0) {
      log.error({ jobs: [...docket.unreadable] }, 'A newer Slipway wrote these jobs. Upgrade the App to continue them');
    }
    return { talk, runs, tidings };
  }

  /** Duties that belong to no job, and so must not fail the pass. */
  async #tendRepository(pass: Pass, looks: Looks, talk: Talk | undefined): Promise<void> {
    const couldNot = (what: string) => (error: unknown) => warn(pass, error, `Could not ${what}`);
    if (talk) await passForeignPulls(pass, talk.pulls, this.#listener).catch(couldNot('pass another pull request'));
    if (looks.git) await this.#label.ensure(pass).catch(couldNot('create the label'));
  }

  async #save(pass: Pass, plans: Map<Case, Plan>): Promise<boolean> {
    const entries = new Map<Case, Omit<JournalEntry, 'issue' | 'facts'>>();
    for (const [job, plan] of plans) {
      if (job.unsaved.length === 0) continue;
      entries.set(job, { open: isOpen(plan), status: job.ledger.start && statusOf(plan.scene) });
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
function backlogOf(tidings: Map<number, Tidings>, isUnheard: (issue: number) => boolean, waiting: Set<number>) {
  const backlog = new Map<number, Tidings>();
  for (const [issue, heard] of tidings) {
    if (isUnheard(issue)) backlog.set(issue, heard);
    else if (waiting.has(issue)) backlog.set(issue, { ...heard, commands: [] });
  }
  return backlog;
}

const NOTHING: Advanced = {
  outlook: { tasks: [], done: new Set(), wanted: [], steps: [], approved: false },
  requests: [],
  watching: false,
};
