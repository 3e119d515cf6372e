import { setMaxListeners } from 'node:events';
import { Halt } from '../result/halt.ts';

const WRAP_UP_MS = 30_000;
/** In an order that names no time for commands, one that hangs must leave time for saying that it failed. */
const COMMAND_SHARE = 2 / 3;

/** The order's time. It runs out a little early, so that the result is uploaded before the App gives up on the run. */
export class Deadline {
  /** Aborts when time is up or the run is cancelled. */
  readonly signal: AbortSignal;
  readonly #endsAt: number;
  readonly #minutes: number;
  readonly #cancelled: AbortSignal;
  readonly #commandMinutes: number | undefined;

  constructor(minutes: number, cancelled: AbortSignal, commandMinutes?: number) {
    const ms = minutes * 60_000;
    this.#endsAt = Date.now() + ms - Math.min(WRAP_UP_MS, ms / 10);
    this.#minutes = minutes;
    this.#cancelled = cancelled;
    this.#commandMinutes = commandMinutes;
    this.signal = after(this.remainingMs, cancelled).signal;
  }

  get remainingMs() {
    return Math.max(0, this.#endsAt - Date.now());
  }

  /** Why the signal aborted. Being cancelled is not the agent's doing. */
  get halt() {
    return this.#cancelled.aborted
      ? new Halt('lost', 'The run was cancelled.')
      : new Halt('timeout', `The order ran past its ${this.#minutes} minutes.`);
  }

  /** A signal for one step, which aborts once it has used this part of the time that is left. */
  share(part: number) {
    return after(this.remainingMs * part, this.signal).signal;
  }

  /** A signal for one of the project's commands. */
  forCommand(mostMs = Infinity) {
    const ms = this.#commandMinutes ? this.#commandMinutes * 60_000 : this.remainingMs * COMMAND_SHARE;
    return after(Math.min(ms, mostMs, this.remainingMs + WRAP_UP_MS), this.signal).signal;
  }

  /** A deadline that is no more than these minutes from now. */
  within(minutes = Infinity) {
    return minutes * 60_000 < this.remainingMs ? new Deadline(minutes, this.#cancelled) : this;
  }

  enforce() {
    if (this.signal.aborted) throw this.halt;
  }
}

/** On Node 20, AbortSignal.any() lets a timeout be collected before it fires. */
function after(ms: number, parent: AbortSignal) {
  const controller = new AbortController();
  // Every command listens, and Node would warn of a leak after ten.
  setMaxListeners(0, controller.signal);
  setTimeout(() => controller.abort(), ms).unref();
  if (parent.aborted) controller.abort();
  parent.addEventListener('abort', () => controller.abort(), { once: true });
  return controller;
}
