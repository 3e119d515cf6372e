import { RateLimited } from '../github/errors.ts';
import type { RepoContext } from './context.ts';
import type { JobEvent } from './events.ts';
import { Passes, type PassReport, type ReadScope } from './passes.ts';
import type { LoopHandle } from './publish/publisher.ts';
import { backoff } from './timing.ts';
import { warn } from './warn.ts';

const EVERYTHING: ReadScope = { git: true, runs: true, activity: true, ci: true };
/** Losing a push now and then is the price of a second process. Losing this many in a row is worth a pause. */
const RACES = 4;
const TIDY_MS = 6 * 3_600_000;

export interface Health {
  /** When a pass last got through, and why the ones since have not. */
  lastPassAt?: string;
  failing?: string;
}

/** Runs one repository's passes, one at a time. It is level-triggered: a webhook only makes the next pass come sooner. */
export class Loop implements LoopHandle {
  readonly repo: RepoContext;
  readonly health: Health = {};
  readonly #passes: Passes;
  #wanted?: ReadScope;
  #events: JobEvent[] = [];
  #running?: Promise<void>;
  #timer?: { at: number; handle: NodeJS.Timeout };
  #failures = 0;
  #races = 0;
  #unsettled = 0;
  #notBefore = 0;
  #workload: PassReport['workload'] = 'idle';
  #isStopped = false;
  /** When each kind of look was last taken. */
  readonly #looked = { runs: 0, activity: 0, thorough: 0, tidy: Date.now() };

  constructor(repo: RepoContext) {
    this.repo = repo;
    this.#passes = new Passes(repo, this);
  }

  wake(scope: ReadScope = EVERYTHING): void {
    this.#wanted = { ...this.#wanted, ...scope };
    if (Date.now() < this.#notBefore) return this.wakeAt(this.#notBefore);
    if (!this.#isStopped) this.#running ??= this.#drain();
  }

  post(event: JobEvent): void {
    this.repo.log.debug({ job: event.issue, event }, 'Event');
    this.#events.push(event);
    this.wake({});
  }

  wakeAt(time: number): void {
    if (this.#isStopped || (this.#timer && this.#timer.at <= time)) return;
    clearTimeout(this.#timer?.handle);
    const onTime = () => {
      this.#timer = undefined;
      // Whatever is tried again, it is after a fetch has shown that the repository is still within reach.
      this.wake({ git: true });
    };
    this.#timer = { at: time, handle: setTimeout(onTime, Math.max(0, time - Date.now()) + 1) };
  }

  /** Finishes what is under way, and journals its receipts, so that the next process has nothing to doubt. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer?.handle);
    await this.#running;
    for (let round = 0; round < 3; round += 1) {
      await this.#passes.idle();
      if (this.#events.length === 0 || this.#failures > 0) break;
      await this.#pass({ git: this.#races > 0 });
    }
    await this.#passes.idle();
    this.repo.mirror.objects.release();
  }

  async #drain(): Promise<void> {
    // Lets the caller finish, so that wakes which arrive together share a pass.
    await new Promise(setImmediate);
    while (this.#wanted && !this.#isStopped && Date.now() >= this.#notBefore) {
      const scope = { ...this.#due(), ...this.#wanted };
      this.#wanted = undefined;
      await this.#pass(scope);
    }
    this.#running = undefined;
    this.wakeAt(this.#wanted ? this.#notBefore : Math.min(...Object.values(this.#dueTimes())));
  }

  async #pass(scope: ReadScope): Promise<void> {
    const { timing, mirror } = this.repo;
    const startedAt = Date.now();
    const events = this.#events.splice(0);
    try {
      const { outcome, undelivered, workload } = await this.#passes.run(scope, events);
      this.#events.unshift(...undelivered);
      this.#races = outcome === 'raced' ? this.#races + 1 : 0;
      if (this.#races > RACES) this.#notBefore = Date.now() + backoff(timing, this.#races - RACES);
      if (outcome === 'raced') return void (this.#wanted = { ...this.#wanted, ...scope, git: true });

      for (const look of ['runs', 'activity', 'thorough'] as const) if (scope[look]) this.#looked[look] = startedAt;
      if (outcome === 'unsettled') this.#unsettled += 1;
      else if (scope.activity) this.#unsettled = 0;
      this.#workload = workload;
      this.#failures = 0;
      Object.assign(this.health, { lastPassAt: new Date().toISOString(), failing: undefined });
      if (workload !== 'running' && startedAt - this.#looked.tidy > TIDY_MS) {
        this.#looked.tidy = startedAt;
        await mirror.tidy();
      }
    } catch (error) {
      this.#events = [...new Set([...events, ...this.#events])];
      this.#failures += 1;
      this.#notBefore = error instanceof RateLimited ? error.until : Date.now() + backoff(timing, this.#failures);
      this.#wanted = { ...this.#wanted, ...scope, ...EVERYTHING };
      this.health.failing = String(error);
      warn(this.repo, error, 'The pass failed; will try again');
    }
  }

  /** Quick while orders run, slow while idle. With webhooks, only a sweep for those that were lost. */
  #dueTimes() {
    const { timing, settings } = this.repo;
    const polled = { running: timing.pollPeople, waiting: timing.pollPeople, idle: timing.pollIdle }[this.#workload];
    const isRunning = this.#workload === 'running';
    const usual = settings.webhookSecret ? timing.sweep : polled;
    const activity = this.#unsettled > 0 ? Math.min(usual, backoff(timing, this.#unsettled)) : usual;
    const runs = isRunning && !settings.webhookSecret ? Math.min(activity, timing.pollRuns) : activity;
    const looked = this.#looked;
    return {
      runs: looked.runs + runs,
      activity: looked.activity + activity,
      thorough: looked.thorough + timing.fullSweep,
    };
  }

  #due(): ReadScope {
    const due = this.#dueTimes();
    const now = Date.now();
    if (now >= due.thorough) return { ...EVERYTHING, thorough: true };
    if (now >= due.activity) return EVERYTHING;
    return now >= due.runs ? { git: true, runs: true } : {};
  }
}
