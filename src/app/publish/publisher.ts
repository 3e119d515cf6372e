import PQueue from 'p-queue';
import { RateLimited, statusOf } from '../../github/errors.ts';
import type { Effect } from '../../pipeline/effects.ts';
import { record, type Draft } from '../../pipeline/job.ts';
import type { Scene } from '../../views/scene.ts';
import type { Letter, Pass, Site } from '../site.ts';
import { ageOf, backoff } from '../timing.ts';
import { warn } from '../warn.ts';
import { Dashboard, pictureOf, type Picture } from './dashboard.ts';
import { Overtaken, Refused, type Errand, type Once, type Receipt } from './errand.ts';
import { errandFor } from './errands.ts';

const REFUSALS = [403, 404, 405, 409, 410, 422];
/** A refusal is believed on the third go, since a fresh ref or pull request may be unknown to the API for a moment. */
const REFUSED_TRIES = 3;
const DASHBOARD = 'dashboard';
/** After this many failures of any other kind, an effect is given up. Most get about a day. */
const TRIES: Partial<Record<Effect['kind'] | typeof DASHBOARD, number>> = { notify: 8, dispatch: 12 };
const MOST_TRIES = 300;

const isRefusal = (error: unknown) => error instanceof Refused || REFUSALS.includes(statusOf(error) ?? 0);

const receiptOf =
  (key: string, receipt: Receipt): Letter['deliver'] =>
  (_pass, job) => {
    if (!job.ledger.published.has(key)) record(job, { type: 'published', key, ...receipt });
  };

const NO_SETBACK = { count: 0, refusals: 0, notBefore: 0 };
type Setback = typeof NO_SETBACK;

export interface Courier {
  post(letter: Letter): void;
  wakeAt(time: number): void;
}

/** Carries out one job's effects, beside the loop, so that a slow or limited API never delays a decision. */
export class Publisher {
  dashboard = new Dashboard();
  readonly #issue: number;
  readonly #courier: Courier;
  readonly #queue = new PQueue({ concurrency: 1 });
  readonly #aside = new PQueue();
  /** Keys under way, or done and on their way to the journal. */
  readonly #busy = new Map<string, Effect['kind'] | typeof DASHBOARD>();
  /** Keys that someone may have acted on, each with the time until which a read could miss that. */
  readonly #doubts = new Map<string, number>();
  readonly #setbacks = new Map<string, Setback>();
  /** The writes that effects have made on their way to their last. */
  readonly #written = new Set<string>();
  #picture?: Picture;
  /** A picture that has used up its tries. The next one gets another. */
  #givenUp?: Picture;

  constructor(issue: number, courier: Courier) {
    this.#issue = issue;
    this.#courier = courier;
  }

  /** Before the push: claims the effects that no process holds. Only the process whose push lands may act. */
  claim({ processId, timing }: Site, job: Draft, agenda: Map<string, Effect>): void {
    for (const key of this.#busy.keys()) if (key !== DASHBOARD && !agenda.has(key)) this.#busy.delete(key);
    const keys = [...agenda.keys()].filter((key) => {
      if (!this.#isFree(key)) return false;
      const intent = job.ledger.intents.get(key);
      if (!intent) {
        this.#doubts.delete(key);
        return true;
      }
      const isOurs = intent.by === processId;
      if (!isOurs) this.#doubts.set(key, Date.parse(intent.at) + timing.intent + timing.readLag);
      const lapsesIn = (isOurs ? timing.intent / 2 : timing.intent) - ageOf(intent.at, job.now);
      if (lapsesIn > 0 && !isOurs) this.#courier.wakeAt(Date.now() + lapsesIn);
      return lapsesIn <= 0;
    });
    if (keys.length > 0) record(job, { type: 'intended', keys, by: processId });
  }

  /** After the push: everything is rendered now, while the ledger is exactly what the journal holds. */
  publish(site: Pass, scene: Scene, agenda: Map<string, Effect>, branch: string | undefined): void {
    const { ledger } = scene;
    if (this.#picture?.seq !== ledger.seq) this.#picture = pictureOf(scene, branch);
    const picture = this.#picture;
    const draw = async () => picture && this.dashboard.draw(site, picture);
    const drawPull = async () => picture?.pull && this.dashboard.drawPull(site, picture.pull);

    for (const [key, effect] of agenda) {
      const intent = ledger.intents.get(key);
      const errand =
        intent?.by === site.processId && this.#isFree(key) && errandFor(site, scene, key, effect, this.dashboard);
      if (!errand) continue;
      // The ship gate needs the draft lifted and the summary up, a merge the green check, and a job is not put away before its last picture is up.
      const prepare =
        effect.kind === 'merge' || effect.kind === 'tidy' ? draw : effect.kind === 'gate' ? drawPull : undefined;
      const isAside = effect.kind === 'dispatch' || effect.kind === 'notify';
      const lapsesAt = Date.parse(intent.at) + site.timing.intent / 2;
      this.#busy.set(key, effect.kind);
      void (isAside ? this.#aside : this.#queue).add(() => this.#carryOut(site, key, errand, lapsesAt, prepare));
    }

    // Receipts change the picture, so it waits for them, unless it has a green check to take down.
    const isInFlux = [...this.#busy.values()].some((kind) => kind !== 'notify') && !this.dashboard.isGreen;
    if (!picture || picture === this.#givenUp || isInFlux || !this.#isFree(DASHBOARD) || this.dashboard.shows(picture))
      return;
    const dueAt = this.dashboard.dueAt(picture, site.timing);
    if (dueAt > Date.now()) return this.#courier.wakeAt(dueAt);
    this.#busy.set(DASHBOARD, DASHBOARD);
    void this.#queue.add(async () => {
      await draw().then(
        () => this.#setbacks.delete(DASHBOARD),
        (error: unknown) => {
          // A green check that is no longer earned must come down, however long that takes.
          if (this.#failed(site, DASHBOARD, error).count >= MOST_TRIES && !this.dashboard.isGreen)
            this.#givenUp = picture;
        },
      );
      this.#busy.delete(DASHBOARD);
      if (this.#picture !== picture) this.#courier.wakeAt(Date.now());
    });
  }

  /** Another process has been at work, so nothing remembered holds. */
  forget(): void {
    this.dashboard = new Dashboard();
    this.#picture = undefined;
  }

  get isIdle(): boolean {
    return [this.#queue, this.#aside].every(({ size, pending }) => size + pending === 0);
  }

  async idle(): Promise<void> {
    await Promise.all([this.#queue.onIdle(), this.#aside.onIdle()]);
  }

  #isFree(key: string): boolean {
    const notBefore = this.#setbacks.get(key)?.notBefore ?? 0;
    if (notBefore > Date.now()) this.#courier.wakeAt(notBefore);
    return !this.#busy.has(key) && notBefore <= Date.now();
  }

  async #carryOut(site: Site, key: string, errand: Errand, lapsesAt: number, prepare?: () => Promise<void>) {
    const kind = this.#busy.get(key);
    try {
      await prepare?.();
      const lookedAt = Date.now();
      const doubtedUntil = this.#doubts.get(key);
      const found = doubtedUntil === undefined ? undefined : await errand.find?.();
      if (found) return this.#report(key, found);

      // A lagging read proves nothing. Only a dispatch goes ahead regardless, since its binding makes a second harmless.
      const isInDoubt = errand.find && kind !== 'dispatch' && lookedAt < (doubtedUntil ?? 0);
      if (isInDoubt) return this.#putOff(key, doubtedUntil ?? 0);
      if (Date.now() > lapsesAt || !kind) return this.#putOff(key, Date.now());
      this.#report(key, await this.#run(site, key, errand));
    } catch (error) {
      const { count, refusals } = this.#failed(site, key, error);
      const isWornOut = count >= ((kind && TRIES[kind]) ?? MOST_TRIES);
      if (refusals < REFUSED_TRIES && !isWornOut) return void this.#busy.delete(key);
      const cause = error instanceof Error ? error.message : String(error);
      const detail = isWornOut ? `${count} tries failed. ${cause}` : cause;
      this.#report(key, (isWornOut ? errand.wornOut?.(detail) : undefined) ?? errand.refused?.(detail) ?? {});
    }
  }

  /** Unless GitHub plainly says no, the write may have taken effect. */
  async #run({ timing }: Site, key: string, errand: Errand) {
    const doubt = () => this.#doubts.set(key, Date.now() + timing.readLag);
    const once: Once = async (name, write) => {
      if (!this.#written.has(`${key} ${name}`)) await write();
      this.#written.add(`${key} ${name}`);
    };
    try {
      const outcome = await errand.run(once);
      doubt();
      return outcome;
    } catch (error) {
      if (isRefusal(error) || error instanceof RateLimited || error instanceof Overtaken) this.#doubts.set(key, 0);
      else doubt();
      throw error;
    }
  }

  #putOff(key: string, notBefore: number): void {
    this.#setbacks.set(key, { ...NO_SETBACK, ...this.#setbacks.get(key), notBefore });
    this.#busy.delete(key);
    this.#courier.wakeAt(notBefore);
  }

  #report(key: string, outcome: Receipt | Letter['deliver']): void {
    this.#setbacks.delete(key);
    this.#courier.post({
      issue: this.#issue,
      deliver: typeof outcome === 'function' ? outcome : receiptOf(key, outcome),
    });
  }

  /** Being rate limited is not failing. */
  #failed(site: Site, key: string, error: unknown): Setback {
    const isLimited = error instanceof RateLimited;
    const before = this.#setbacks.get(key) ?? NO_SETBACK;
    const count = before.count + (isLimited ? 0 : 1);
    const notBefore = isLimited ? error.until : Date.now() + backoff(site.timing, count);
    const setback = { count, refusals: before.refusals + (isRefusal(error) ? 1 : 0), notBefore };
    this.#setbacks.set(key, setback);
    this.#courier.wakeAt(notBefore);
    warn(site, error, 'Could not publish; will try again', { job: this.#issue, effect: key });
    return setback;
  }
}
