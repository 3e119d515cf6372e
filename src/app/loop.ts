import { RateLimited } from '../github/errors.ts';
import { Passes, type Looks, type Report } from './passes.ts';
import type { Courier } from './publish/publisher.ts';
import type { Letter, Site } from './site.ts';
import { backoff } from './timing.ts';
import { warn } from './warn.ts';

const EVERYTHING: Looks = { git: true, runs: true, talk: true, ci: true };
/** Losing a push now and then is the price of a second process. Losing this many in a row is worth a pause. */
const RACES = 4;
const TIDY_MS = 6 * 3_600_000;

export interface Health {
  /** When a pass last got through, and why the ones since have not. */
  lastPassAt?: string;
  failing?: string;
}

/** Runs one repository's passes, one at a time. It is level-triggered: a webhook only makes the next pass come sooner. */
export class Loop implements Courier {
  readonly site: Site;
  readonly health: Health = {};
  readonly #passes: Passes;
  #wanted?: Looks;
  #letters: Letter[] = [];
  #running?: Promise<void>;
  #timer?: { at: number; handle: NodeJS.Timeout };
  #failures = 0;
  #races = 0;
  #unsettled = 0;
  #notBefore = 0;
  #activity: Report['activity'] = 'idle';
  #isStopped = false;
  /** When each kind of look was last taken. */
  readonly #looked = { runs: 0, talk: 0, thorough: 0, tidy: Date.now() };

  constructor(site: Site) {
    this.site = site;
    this.#passes = new Passes(site, this);
  }

  wake(looks: Looks = EVERYTHING): void {
    this.#wanted = { ...this.#wanted, ...looks };
    if (Date.now() < this.#notBefore) return this.wakeAt(this.#notBefore);
    if (!this.#isStopped) this.#running ??= this.#drain();
  }

  post(letter: Letter): void {
    this.#letters.push(letter);
    this.wake({});
  }

  wakeAt(time: number): void {
    if (this.#isStopped || (this.#timer && this.#timer.at <= time)) return;
    clearTimeout(this.#timer?.handle);
    const ring = () => {
      this.#timer = undefined;
      // Whatever is tried again, it is after a fetch has shown that the repository is still within reach.
      this.wake({ git: true });
    };
    this.#timer = { at: time, handle: setTimeout(ring, Math.max(0, time - Date.now()) + 1) };
  }

  /** Finishes what is under way, and journals its receipts, so that the next process has nothing to doubt. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer?.handle);
    await this.#running;
    for (let round = 0; round < 3; round += 1) {
      await this.#passes.idle();
      if (this.#letters.length === 0 || this.#failures > 0) break;
      await this.#pass({ git: this.#races > 0 });
    }
    await this.#passes.idle();
    this.site.mirror.objects.release();
  }

  async #drain(): Promise<void> {
    // Lets the caller finish, so that wakes which arrive together share a pass.
    await new Promise(setImmediate);
    while (this.#wanted && !this.#isStopped && Date.now() >= this.#notBefore) {
      const looks = { ...this.#due(), ...this.#wanted };
      this.#wanted = undefined;
      await this.#pass(looks);
    }
    this.#running = undefined;
    this.wakeAt(this.#wanted ? this.#notBefore : Math.min(...Object.values(this.#dueTimes())));
  }

  async #pass(looks: Looks): Promise<void> {
    const { timing, mirror } = this.site;
    const startedAt = Date.now();
    const letters = this.#letters.splice(0);
    try {
      const { outcome, undelivered, activity } = await this.#passes.run(looks, letters);
      this.#letters.unshift(...undelivered);
      this.#races = outcome === 'raced' ? this.#races + 1 : 0;
      if (this.#races > RACES) this.#notBefore = Date.now() + backoff(timing, this.#races - RACES);
      if (outcome === 'raced') return void (this.#wanted = { ...this.#wanted, ...looks, git: true });

      for (const look of ['runs', 'talk', 'thorough'] as const) if (looks[look]) this.#looked[look] = startedAt;
      if (outcome === 'unsettled') this.#unsettled += 1;
      else if (looks.talk) this.#unsettled = 0;
      this.#activity = activity;
      this.#failures = 0;
      Object.assign(this.health, { lastPassAt: new Date().toISOString(), failing: undefined });
      if (activity !== 'running' && startedAt - this.#looked.tidy > TIDY_MS) {
        this.#looked.tidy = startedAt;
        await mirror.tidy();
      }
    } catch (error) {
      this.#letters = [...new Set([...letters, ...this.#letters])];
      this.#failures += 1;
      this.#notBefore = error instanceof RateLimited ? error.until : Date.now() + backoff(timing, this.#failures);
      this.#wanted = { ...this.#wanted, ...looks, ...EVERYTHING };
      this.health.failing = String(error);
      warn(this.site, error, 'The pass failed; will try again');
    }
  }

  /** Quick while orders run, slow while idle. With webhooks, only a sweep for those that were lost. */
  #dueTimes() {
    const { timing, settings } = this.site;
    const polled = { running: timing.pollPeople, waiting: timing.pollPeople, idle: timing.pollIdle }[this.#activity];
    const isRunning = this.#activity === 'running';
    const swept = isRunning ? timing.busySweep : timing.sweep;
    const usual = settings.webhookSecret ? swept : polled;
    const talk = this.#unsettled > 0 ? Math.min(usual, backoff(timing, this.#unsettled)) : usual;
    const runs = isRunning && !settings.webhookSecret ? Math.min(talk, timing.pollRuns) : talk;
    const looked = this.#looked;
    return { runs: looked.runs + runs, talk: looked.talk + talk, thorough: looked.thorough + timing.fullSweep };
  }

  #due(): Looks {
    const due = this.#dueTimes();
    const now = Date.now();
    if (now >= due.thorough) return { ...EVERYTHING, thorough: true };
    if (now >= due.talk) return EVERYTHING;
    return now >= due.runs ? { git: true, runs: true } : {};
  }
}
