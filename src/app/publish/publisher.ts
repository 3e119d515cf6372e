import PQueue from 'p-queue';
import { RateLimited, statusOf } from '../../github/errors.ts';
import { record, type MutableJob } from '../../pipeline/ledger/job.ts';
import type { Effect } from '../../pipeline/output/effects.ts';
import type { ViewContext } from '../../views/context.ts';
import type { JobEvent, Pass, RepoContext } from '../context.ts';
import { ageOf, backoff } from '../timing.ts';
import { warn } from '../warn.ts';
import { Dashboard, dashboardStateOf, type DashboardState } from './dashboard.ts';
import { Overtaken, Refused, type EffectHandler, type Once, type Receipt } from './handler.ts';
import { handlerFor } from './handlers.ts';

const REFUSALS = [403, 404, 405, 409, 410, 422];
/** A refusal is believed on the third go, since a fresh ref or pull request may be unknown to the API for a moment. */
const REFUSED_TRIES = 3;
const DASHBOARD = 'dashboard';
/** After this many failures of any other kind, an effect is given up. Most get about a day. */
const TRIES: Partial<Record<Effect['kind'] | typeof DASHBOARD, number>> = { notify: 8, dispatch: 12 };
const MOST_TRIES = 300;

const isRefusal = (error: unknown) => error instanceof Refused || REFUSALS.includes(statusOf(error) ?? 0);

const receiptOf =
  (key: string, receipt: Receipt): JobEvent['deliver'] =>
  (_pass, job) => {
    if (!job.ledger.published.has(key)) record(job, { type: 'published', key, ...receipt });
  };

const FIRST_TRY = { count: 0, refusals: 0, notBefore: 0 };
type RetryState = typeof FIRST_TRY;

export interface LoopHandle {
  post(event: JobEvent): void;
  wakeAt(time: number): void;
}

/** Carries out one job's effects, beside the loop, so that a slow or limited API never delays a decision. */
export class Publisher {
  dashboard = new Dashboard();
  readonly #issue: number;
  readonly #loop: LoopHandle;
  readonly #queue = new PQueue({ concurrency: 1 });
  readonly #aside = new PQueue();
  /** Keys under way, or done and on their way to the journal. */
  readonly #busy = new Map<string, Effect['kind'] | typeof DASHBOARD>();
  /** Keys that someone may have acted on, each with the time until which a read could miss that. */
  readonly #doubts = new Map<string, number>();
  readonly #retries = new Map<string, RetryState>();
  /** The writes that effects have made on their way to their last. */
  readonly #written = new Set<string>();
  #state?: DashboardState;
  /** A picture that has used up its tries. The next one gets another. */
  #givenUp?: DashboardState;

  constructor(issue: number, loop: LoopHandle) {
    this.#issue = issue;
    this.#loop = loop;
  }

  /** Before the push: claims the effects that no process holds. Only the process whose push lands may act. */
  leaseEffects({ processId, timing }: RepoContext, job: MutableJob, pendingEffects: Map<string, Effect>): void {
    for (const key of this.#busy.keys()) if (key !== DASHBOARD && !pendingEffects.has(key)) this.#busy.delete(key);
    const keys = [...pendingEffects.keys()].filter((key) => {
      if (!this.#isFree(key)) return false;
      const intent = job.ledger.intents.get(key);
      if (!intent) {
        this.#doubts.delete(key);
        return true;
      }
      const isOurs = intent.by === processId;
      if (!isOurs) this.#doubts.set(key, Date.parse(intent.at) + timing.intent + timing.readLag);
      const lapsesIn = (isOurs ? timing.intent / 2 : timing.intent) - ageOf(intent.at, job.now);
      if (lapsesIn > 0 && !isOurs) this.#loop.wakeAt(Date.now() + lapsesIn);
      return lapsesIn <= 0;
    });
    if (keys.length > 0) record(job, { type: 'intended', keys, by: processId });
  }

  /** After the push: everything is rendered now, while the ledger is exactly what the journal holds. */
  publish(repo: Pass, context: ViewContext, pendingEffects: Map<string, Effect>, branch: string | undefined): void {
    const { ledger } = context;
    if (this.#state?.seq !== ledger.seq) this.#state = dashboardStateOf(context, branch);
    const state = this.#state;
    const draw = async () => state && this.dashboard.draw(repo, state);
    const drawPull = async () => state?.pull && this.dashboard.drawPull(repo, state.pull);

    for (const [key, effect] of pendingEffects) {
      const intent = ledger.intents.get(key);
      const handler =
        intent?.by === repo.processId && this.#isFree(key) && handlerFor(repo, context, key, effect, this.dashboard);
      if (!handler) continue;
      // The ship gate needs the draft lifted and the summary up, a merge the green check, and a job is not put away before its last picture is up.
      const prepare =
        effect.kind === 'merge' || effect.kind === 'tidy' ? draw : effect.kind === 'gate' ? drawPull : undefined;
      const isAside = effect.kind === 'dispatch' || effect.kind === 'notify';
      const lapsesAt = Date.parse(intent.at) + repo.timing.intent / 2;
      this.#busy.set(key, effect.kind);
      void (isAside ? this.#aside : this.#queue).add(() => this.#carryOut(repo, key, handler, lapsesAt, prepare));
    }

    // Receipts change the picture, so it waits for them, unless it has a green check to take down.
    const isInFlux = [...this.#busy.values()].some((kind) => kind !== 'notify') && !this.dashboard.isGreen;
    if (!state || state === this.#givenUp || isInFlux || !this.#isFree(DASHBOARD) || this.dashboard.shows(state))
      return;
    const dueAt = this.dashboard.dueAt(state, repo.timing);
    if (dueAt > Date.now()) return this.#loop.wakeAt(dueAt);
    this.#busy.set(DASHBOARD, DASHBOARD);
    void this.#queue.add(async () => {
      await draw().then(
        () => this.#retries.delete(DASHBOARD),
        (error: unknown) => {
          // A green check that is no longer earned must come down, however long that takes.
          if (this.#failed(repo, DASHBOARD, error).count >= MOST_TRIES && !this.dashboard.isGreen)
            this.#givenUp = state;
        },
      );
      this.#busy.delete(DASHBOARD);
      if (this.#state !== state) this.#loop.wakeAt(Date.now());
    });
  }

  /** Another process has been at work, so nothing remembered holds. */
  forget(): void {
    this.dashboard = new Dashboard();
    this.#state = undefined;
  }

  get isIdle(): boolean {
    return [this.#queue, this.#aside].every(({ size, pending }) => size + pending === 0);
  }

  async idle(): Promise<void> {
    await Promise.all([this.#queue.onIdle(), this.#aside.onIdle()]);
  }

  #isFree(key: string): boolean {
    const notBefore = this.#retries.get(key)?.notBefore ?? 0;
    if (notBefore > Date.now()) this.#loop.wakeAt(notBefore);
    return !this.#busy.has(key) && notBefore <= Date.now();
  }

  async #carryOut(
    repo: RepoContext,
    key: string,
    handler: EffectHandler,
    lapsesAt: number,
    prepare?: () => Promise<void>,
  ) {
    const kind = this.#busy.get(key);
    try {
      await prepare?.();
      const lookedAt = Date.now();
      const doubtedUntil = this.#doubts.get(key);
      const found = doubtedUntil === undefined ? undefined : await handler.find?.();
      if (found) return this.#report(key, found);

      // A lagging read proves nothing. Only a dispatch goes ahead regardless, since its binding makes a second harmless.
      const isInDoubt = handler.find && kind !== 'dispatch' && lookedAt < (doubtedUntil ?? 0);
      if (isInDoubt) return this.#putOff(key, doubtedUntil ?? 0);
      if (Date.now() > lapsesAt || !kind) return this.#putOff(key, Date.now());
      this.#report(key, await this.#run(repo, key, handler));
    } catch (error) {
      const { count, refusals } = this.#failed(repo, key, error);
      const isWornOut = count >= ((kind && TRIES[kind]) ?? MOST_TRIES);
      if (refusals < REFUSED_TRIES && !isWornOut) return void this.#busy.delete(key);
      const cause = error instanceof Error ? error.message : String(error);
      const detail = isWornOut ? `${count} tries failed. ${cause}` : cause;
      this.#report(key, (isWornOut ? handler.wornOut?.(detail) : undefined) ?? handler.refused?.(detail) ?? {});
    }
  }

  /** Unless GitHub plainly says no, the write may have taken effect. */
  async #run({ timing }: RepoContext, key: string, handler: EffectHandler) {
    const doubt = () => this.#doubts.set(key, Date.now() + timing.readLag);
    const once: Once = async (name, write) => {
      if (!this.#written.has(`${key} ${name}`)) await write();
      this.#written.add(`${key} ${name}`);
    };
    try {
      const outcome = await handler.run(once);
      doubt();
      return outcome;
    } catch (error) {
      if (isRefusal(error) || error instanceof RateLimited || error instanceof Overtaken) this.#doubts.set(key, 0);
      else doubt();
      throw error;
    }
  }

  #putOff(key: string, notBefore: number): void {
    this.#retries.set(key, { ...FIRST_TRY, ...this.#retries.get(key), notBefore });
    this.#busy.delete(key);
    this.#loop.wakeAt(notBefore);
  }

  #report(key: string, outcome: Receipt | JobEvent['deliver']): void {
    this.#retries.delete(key);
    this.#loop.post({ issue: this.#issue, deliver: typeof outcome === 'function' ? outcome : receiptOf(key, outcome) });
  }

  /** Being rate limited is not failing. */
  #failed(repo: RepoContext, key: string, error: unknown): RetryState {
    const isLimited = error instanceof RateLimited;
    const before = this.#retries.get(key) ?? FIRST_TRY;
    const count = before.count + (isLimited ? 0 : 1);
    const notBefore = isLimited ? error.until : Date.now() + backoff(repo.timing, count);
    const retry = { count, refusals: before.refusals + (isRefusal(error) ? 1 : 0), notBefore };
    this.#retries.set(key, retry);
    this.#loop.wakeAt(notBefore);
    warn(repo, error, 'Could not publish; will try again', { job: this.#issue, effect: key });
    return retry;
  }
}
