import type { JournalEntry } from '../journal/journal.ts';
import type { Advanced } from '../pipeline/advance.ts';
import type { Effect } from '../pipeline/effects.ts';
import { record } from '../pipeline/job.ts';
import { outlook } from '../pipeline/outlook.ts';
import { hold, holdsFor } from '../pipeline/waits.ts';
import { BRANCH_PREFIX, JOURNAL_REF } from '../schema/names.ts';
import type { Scene } from '../views/scene.ts';
import { statusOf } from '../views/status.ts';
import { readConfiguration, type Configuration } from './configuration.ts';
import { decide, placeOrders, type Isolate } from './decide.ts';
import { Docket, type Case } from './docket.ts';
import { Faults } from './faults.ts';
import { branchRefOf } from './observe/branch.ts';
import { isSuspended, observe } from './observe/observe.ts';
import { listRuns } from './observe/runs.ts';
import { sortByJob, type Tidings } from './observe/sort.ts';
import { Listener } from './observe/talk.ts';
import { agendaOf } from './publish/agenda.ts';
import { passForeignPulls } from './publish/foreign.ts';
import { Publisher, type Courier } from './publish/publisher.ts';
import { save } from './save.ts';
import type { Letter, Pass, Site } from './site.ts';

/** What a pass reads before it decides. With none of these, it only takes in its letters. */
export interface Looks {
  git?: boolean;
  runs?: boolean;
  talk?: boolean;
  thorough?: boolean;
}

export interface Report {
  /** `raced`: another push came first, and nothing was saved. `unsettled`: some job must be looked at again soon. */
  outcome: 'settled' | 'unsettled' | 'raced';
  /** Letters that did not reach the journal. */
  undelivered: Letter[];
  activity: 'running' | 'waiting' | 'idle';
}

interface Plan {
  scene: Scene;
  agenda: Map<string, Effect>;
}

/** observe → fold → decide → one push → publish, for one repository. All that it keeps between passes is a cache. */
export class Passes {
  readonly #site: Site;
  readonly #courier: Courier;
  readonly #docket: Docket;
  readonly #listener = new Listener();
  readonly #faults = new Faults();
  readonly #publishers = new Map<number, Publisher>();
  #refs?: Map<string, string>;
  #configuration?: Configuration & { trunk: string };

  constructor(site: Site, courier: Courier) {
    this.#site = site;
    this.#courier = courier;
    this.#docket = new Docket(site.journal);
  }

  async run(looks: Looks, letters: Letter[]): Promise<Report> {
    const pass = await this.#begin(looks);
    if (!pass) return { outcome: 'settled', undelivered: [], activity: 'idle' };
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

    // One broken job never stalls another: it is put back as the journal has it, and tried again.
    const broken = new Set<number>();
    const isolate: Isolate = async (job, work) => {
      const { issue } = job.ledger;
      if (broken.has(issue)) return;
      await work().catch((error: unknown) => {
        broken.add(issue);
        this.#faults.threw(issue, error);
        log.warn({ job: issue, err: error }, 'Could not take the job further; will try again');
      });
    };

    const decided = new Map<Case, Advanced>();
    const visit = async (job: Case) => {
      const { issue } = job.ledger;
      const fault = this.#faults.holdFor(issue);
      for (const letter of letters) if (letter.issue === issue) await letter.deliver(pass, job);
      if (fault) {
        record(job, ...hold(job.ledger, fault));
        pass.unsettled.add(issue);
      } else {
        await observe(pass, job, tidings.get(issue), runs);
      }
      decided.set(job, await decide(pass, job));
    };
    await Promise.all(docket.all.map((job) => isolate(job, () => visit(job))));
    // A broken job's orders still take up runners.
    for (const job of docket.all) if (broken.has(job.ledger.issue)) decided.set(job, NOTHING);
    await placeOrders(pass, decided, isolate);

    const plans = new Map<Case, Plan>();
    for (const [job, advanced] of decided)
      await isolate(job, async () => void plans.set(job, this.#plan(pass, job, advanced)));
    for (const job of docket.all) if (broken.has(job.ledger.issue)) docket.drop(job);
    if (!(await this.#save(pass, plans))) return { outcome: 'raced', undelivered: letters, activity: 'running' };

    for (const [job, plan] of plans) await isolate(job, async () => this.#publish(pass, job, plan, tidings));
    const isSettled = broken.size === 0 && pass.unsettled.size === 0;
    if (talk)
      await passForeignPulls(pass, talk.pulls, this.#listener).catch((err: unknown) =>
        log.warn({ err }, 'Could not pass another pull request'),
      );
    if (talk && isSettled && !docket.all.some((job) => isSuspended(pass, job))) this.#listener.commit(pass);

    const isRunning = [...decided].some(([{ ledger }, { watching }]) => watching || ledger.open.size > 0);
    return {
      outcome: isSettled ? 'settled' : 'unsettled',
      undelivered: letters.filter(({ issue }) => broken.has(issue) && !plans.has(docket.loaded(issue) as Case)),
      activity: isRunning ? 'running' : [...plans.values()].some(isOpen) ? 'waiting' : 'idle',
    };
  }

  async idle(): Promise<void> {
    await Promise.all([...this.#publishers.values()].map((publisher) => publisher.idle()));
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
    if (!trunk) return undefined;

    if (this.#configuration?.trunk !== trunk)
      this.#configuration = { ...(await readConfiguration(mirror, trunk)), trunk };
    await this.#docket.begin({ config: this.#configuration.config, now });
    const docket = this.#docket;
    return { ...this.#site, ...this.#configuration, now, remote, refs, docket, files: new Map(), unsettled: new Set() };
  }

  #plan(pass: Pass, job: Case, advanced: Advanced): Plan {
    const { ledger, config, now, unsaved } = job;
    const hasOrdered = unsaved.some(({ type }) => type === 'ordered');
    const scene = {
      ledger,
      config,
      now,
      outlook: hasOrdered ? outlook(job) : advanced.outlook,
      repoUrl: pass.client.info.url,
    };
    const agenda = agendaOf(pass, scene);
    const publisher = this.#publishers.get(ledger.issue) ?? new Publisher(ledger.issue, this.#courier);
    this.#publishers.set(ledger.issue, publisher);
    if (job.isFresh) publisher.forget();
    publisher.claim(pass, job, agenda);
    // CI is looked for only once the head is on GitHub.
    if (advanced.watching && unsaved.some(({ type }) => type === 'moved')) this.#courier.wakeAt(Date.now());
    return { scene, agenda };
  }

  async #save(pass: Pass, plans: Map<Case, Plan>): Promise<boolean> {
    const entries = new Map<Case, Omit<JournalEntry, 'issue' | 'facts'>>();
    for (const [job, plan] of plans) {
      if (job.unsaved.length === 0) continue;
      entries.set(job, { open: isOpen(plan), status: job.ledger.start && statusOf(plan.scene) });
    }
    if (entries.size === 0) return true;

    const outcome = await save(pass, entries);
    if (outcome.ok || outcome.reason === 'stale') return outcome.ok;
    const issues = outcome.refs.flatMap((ref) => Number(/slipway\/(?:issue-)?(\d+)/.exec(ref)?.[1]) || []);
    if (issues.length === 0) throw new Error(`GitHub refuses the journal: ${outcome.detail}`);
    for (const issue of issues) this.#faults.refused(issue, outcome.detail);
    return false;
  }

  #publish(pass: Pass, job: Case, plan: Plan, tidings: Map<number, Tidings>): void {
    const { issue } = job.ledger;
    const publisher = this.#publishers.get(issue);
    const pull = tidings.get(issue)?.pull;
    job.isFresh = false;
    this.#faults.clear(issue);
    if (!isOpen(plan)) return void this.#publishers.delete(issue);
    if (pull) publisher?.dashboard.saw(pull);
    publisher?.publish(pass, plan.scene, plan.agenda, pass.refs.get(branchRefOf(job)));
  }
}

const NOTHING: Advanced = {
  outlook: { tasks: [], done: new Set(), wanted: [], steps: [], approved: false },
  requests: [],
  watching: false,
};

/** A job stays open, and so is loaded in every pass, until nothing more is owed to it or by it. */
const isOpen = ({ scene: { ledger, outlook: view }, agenda }: Plan) =>
  (ledger.start !== undefined && !ledger.end) ||
  ledger.open.size + agenda.size + view.steps.length + holdsFor(ledger, 'journal').length > 0;
