import PQueue from 'p-queue';
import { RateLimited, statusOf } from '../../github/errors.ts';
import { record } from '../../pipeline/ledger/job.ts';
import type { Effect } from '../../pipeline/output/effects.ts';
import type { PullText } from '../../views/pull/redraw.ts';
import type { Pass } from '../context.ts';
import type { EffectOutcome, JobEvent } from '../events.ts';
import { branchRefOf } from '../observe/branch.ts';
import { ageOf, backoff } from '../timing.ts';
import { warn } from '../warn.ts';
import { Dashboard, dashboardStateOf, type DashboardState } from './dashboard.ts';
import { Overtaken, Refused, type EffectHandler } from './handler.ts';
import { handlerFor } from './handlers.ts';
import type { Publication } from './publication.ts';

const REFUSALS = [403, 404, 405, 409, 410, 422];
/** A refusal is believed on the third go, since a fresh ref or pull request may be unknown to the API for a moment. */
const REFUSED_TRIES = 3;
/** After this many failures of any other kind, an effect is given up. Most get about a day. */
const TRIES: Partial<Record<Effect['kind'], number>> = { notify: 8, dispatch: 12 };
const MOST_TRIES = 300;

const isRefusal = (error: unknown) => error instanceof Refused || REFUSALS.includes(statusOf(error) ?? 0);

/** All that this process remembers of one effect, or of drawing the dashboard. */
interface Sending {
  key: string;
  /** Set while it is under way, or done and on its way to the journal. */
  busyWith?: Effect['kind'] | 'dashboard';
  /** Set if someone may have carried it out: the time until which a read could miss that. */
  doubtedUntil?: number;
  failures: number;
  refusals: number;
  notBefore: number;
  written: Set<string>;
}

const UNTRIED = { failures: 0, refusals: 0, notBefore: 0 };
const newSending = (key: string): Sending => ({ key, ...UNTRIED, written: new Set() });

export interface LoopHandle {
  post(event: JobEvent): void;
  wakeAt(time: number): void;
}

/** Carries out one job's effects, beside the loop, so that a slow or limited API never delays a decision. */
export class Publisher {
  readonly #issue: number;
  readonly #loop: LoopHandle;
  readonly #inOrder = new PQueue({ concurrency: 1 });
  readonly #atOnce = new PQueue();
  readonly #effects = new Map<string, Sending>();
  readonly #drawing = newSending('dashboard');
  #dashboard = new Dashboard();
  #state?: DashboardState;
  /** A state that has used up its tries. The next one gets another. */
  #givenUp?: DashboardState;

  constructor(issue: number, loop: LoopHandle) {
    this.#issue = issue;
    this.#loop = loop;
  }

  /** Before the push: claims the effects that no process holds. Only the process whose push lands may act. */
  leaseEffects({ processId, timing }: Pass, { job, effects }: Publication): void {
    if (job.isFresh) {
      // Another process has been at work, so what GitHub shows is unknown.
      this.#dashboard = new Dashboard();
      this.#state = undefined;
    }
    for (const [key, sending] of this.#effects) if (!effects.has(key)) sending.busyWith = undefined;
    const keys = [...effects.keys()].filter((key) => {
      const sending = this.#sendingOf(key);
      if (!this.#isFree(sending)) return false;
      const intent = job.ledger.intents.get(key);
      if (!intent) {
        sending.doubtedUntil = undefined;
        return true;
      }
      const isOurs = intent.by === processId;
      if (!isOurs) sending.doubtedUntil = Date.parse(intent.at) + timing.intent + timing.readLag;
      const lapsesIn = (isOurs ? timing.intent / 2 : timing.intent) - ageOf(intent.at, job.now);
      if (lapsesIn > 0 && !isOurs) this.#loop.wakeAt(Date.now() + lapsesIn);
      return lapsesIn <= 0;
    });
    if (keys.length > 0) record(job, { type: 'intended', keys, by: processId });
  }

  /** After the push: everything is rendered now, while the ledger is exactly what the journal holds. */
  publish(pass: Pass, { context, effects }: Publication, pullAsSeen: PullText | undefined): void {
    if (pullAsSeen) this.#dashboard.saw(pullAsSeen);
    const { seq, intents } = context.ledger;
    if (this.#state?.seq !== seq) this.#state = dashboardStateOf(context, pass.refs.get(branchRefOf(context)));
    const state = this.#state;

    for (const [key, effect] of effects) {
      const sending = this.#sendingOf(key);
      const intent = intents.get(key);
      const handler = intent?.by === pass.processId && this.#isFree(sending) && handlerFor(pass, context, key, effect);
      if (!handler) continue;
      const lapsesAt = Date.parse(intent.at) + pass.timing.intent / 2;
      const queue = effect.kind === 'dispatch' || effect.kind === 'notify' ? this.#atOnce : this.#inOrder;
      sending.busyWith = effect.kind;
      void queue.add(async () => {
        const outcome = await this.#drawBefore(pass, effect, state)
          .then(() => this.#send(pass, sending, handler, lapsesAt))
          .catch((error: unknown) => this.#refusalOf(pass, sending, effect, error));
        Object.assign(sending, outcome ? UNTRIED : { busyWith: undefined });
        if (outcome) this.#loop.post({ issue: this.#issue, key, ...outcome });
        else this.#loop.wakeAt(sending.notBefore);
      });
    }
    if (state) this.#redraw(pass, state);
  }

  get isIdle(): boolean {
    return [this.#inOrder, this.#atOnce].every(({ size, pending }) => size + pending === 0);
  }

  async idle(): Promise<void> {
    await Promise.all([this.#inOrder.onIdle(), this.#atOnce.onIdle()]);
  }

  #sendingOf(key: string): Sending {
    const sending = this.#effects.get(key) ?? newSending(key);
    this.#effects.set(key, sending);
    return sending;
  }

  #isFree({ busyWith, notBefore }: Sending): boolean {
    if (notBefore > Date.now()) this.#loop.wakeAt(notBefore);
    return !busyWith && notBefore <= Date.now();
  }

  /** The ship gate needs the draft lifted and the summary up, a merge the green check, and a closed job its last state. */
  async #drawBefore(pass: Pass, { kind }: Effect, state: DashboardState | undefined): Promise<void> {
    if (state?.pull && kind === 'gate') await this.#dashboard.drawPull(pass, state.pull);
    if (state && (kind === 'merge' || kind === 'tidy')) await this.#dashboard.draw(pass, state);
  }

  /** Nothing, if the effect has to wait. */
  async #send({ timing }: Pass, sending: Sending, handler: EffectHandler, lapsesAt: number) {
    const { busyWith, doubtedUntil } = sending;
    if (doubtedUntil !== undefined && handler.find) {
      // A lagging read proves nothing. Only a dispatch goes ahead regardless, since its binding makes a second harmless.
      const isTooSoon = busyWith !== 'dispatch' && Date.now() < doubtedUntil;
      const found = await handler.find();
      if (found) return found;
      if (isTooSoon) return void (sending.notBefore = doubtedUntil);
    }
    if (Date.now() > lapsesAt || !sending.busyWith) return undefined;

    // Unless GitHub plainly says no, the write may have taken effect.
    let wasNotDone = false;
    try {
      return await handler.send(sending.written);
    } catch (error) {
      wasNotDone = isRefusal(error) || error instanceof RateLimited || error instanceof Overtaken;
      throw error;
    } finally {
      sending.doubtedUntil = wasNotDone ? 0 : Date.now() + timing.readLag;
    }
  }

  /** Nothing, while the effect has tries left. */
  #refusalOf(pass: Pass, sending: Sending, effect: Effect, error: unknown): EffectOutcome | undefined {
    this.#countFailure(pass, sending, error);
    const isOutage = sending.failures >= (TRIES[effect.kind] ?? MOST_TRIES);
    if (sending.refusals < REFUSED_TRIES && !isOutage) return undefined;
    const cause = error instanceof Error ? error.message : String(error);
    const detail = isOutage ? `${sending.failures} tries failed. ${cause}` : cause;
    return { type: 'refused', effect, detail, isOutage };
  }

  /** Being rate limited is not failing. */
  #countFailure(pass: Pass, sending: Sending, error: unknown): void {
    const isLimited = error instanceof RateLimited;
    if (!isLimited) sending.failures += 1;
    if (isRefusal(error)) sending.refusals += 1;
    sending.notBefore = isLimited ? error.until : Date.now() + backoff(pass.timing, sending.failures);
    warn(pass, error, 'Could not publish; will try again', { job: this.#issue, effect: sending.key });
  }

  #redraw(pass: Pass, state: DashboardState): void {
    const drawing = this.#drawing;
    // Receipts change what is to be shown, so it waits for them, unless it has a green check to take down.
    const awaitsReceipt = [...this.#effects.values()].some(({ busyWith }) => busyWith && busyWith !== 'notify');
    if (awaitsReceipt && !this.#dashboard.isGreen) return;
    if (state === this.#givenUp || !this.#isFree(drawing) || this.#dashboard.shows(state)) return;
    drawing.busyWith = 'dashboard';
    void this.#inOrder.add(async () => {
      try {
        await this.#dashboard.draw(pass, state);
        Object.assign(drawing, UNTRIED);
      } catch (error) {
        this.#countFailure(pass, drawing, error);
        // A green check that is no longer earned must come down, however long that takes.
        if (drawing.failures >= MOST_TRIES && !this.#dashboard.isGreen) this.#givenUp = state;
      }
      drawing.busyWith = undefined;
      if (drawing.notBefore > 0 || this.#state !== state) this.#loop.wakeAt(drawing.notBefore);
    });
  }
}
