import type { Check } from '../../schema/order.ts';
import type { Deadline } from '../processes/deadline.ts';
import { shell, type Launcher, type ProcessOutcome } from '../processes/launcher.ts';
import type { Cache } from '../workspace/cache.ts';
import { Service } from './service.ts';
import { takeTurn } from './turn.ts';

/** How much of the order's time may go on waiting for another order's services. */
const WAITING_SHARE = 1 / 2;

/** One of the project's commands. */
export type Step = Pick<Check, 'run'> & { kind: Check['kind'] | 'format' };

/** The services that run beside one workspace. */
export class Services {
  readonly #launcher: Launcher;
  readonly #cache: Cache;
  readonly #started = new Map<string, Service>();
  #endTurn: (() => Promise<void>) | undefined;

  constructor(launcher: Launcher, cache: Cache) {
    this.#launcher = launcher;
    this.#cache = cache;
  }

  /** Starts a service unless it runs already, and waits until it is ready. */
  async start(check: Check, deadline: Deadline): Promise<ProcessOutcome> {
    if (!this.#launcher.sandbox.isolatesLoopback)
      this.#endTurn ??= await takeTurn(this.#cache, deadline.share(WAITING_SHARE));
    const command = this.#launcher.sandbox.withoutOwnPort(shell(check.run));
    const service = this.#started.get(check.run) ?? (await Service.start(command, this.#launcher));
    this.#started.set(check.run, service);
    const outcome = await service.untilReady(check, deadline.forCommand());
    if (outcome.code !== 0) {
      await service.stop();
      this.#started.delete(check.run);
    }
    return outcome;
  }

  /** Runs one of the project's commands beside the services. */
  async run({ kind, run }: Step, signal: AbortSignal): Promise<ProcessOutcome> {
    if (kind !== 'setup') return this.#launcher.run({ argv: shell(run), signal });
    // As in a CI job, a server that set-up leaves listening runs on, until set-up is run again.
    await this.#started.get(run)?.stop();
    this.#started.delete(run);
    const { outcome, service } = await Service.fromSetup(run, this.#launcher, signal);
    if (service) this.#started.set(run, service);
    return outcome;
  }

  /** How a service that had been ready has ended since, if it has. */
  endingOf({ run }: Check) {
    return this.#started.get(run)?.ending;
  }

  /** A service may open another port after it is ready. */
  async sharePorts() {
    for (const service of this.#started.values()) await service.sharePorts();
  }

  /** While Slipway reads or writes the workspace from outside the sandbox, nothing may swap a folder in it for a link. */
  pause() {
    for (const service of this.#started.values()) service.signal('SIGSTOP');
  }

  resume() {
    for (const service of this.#started.values()) service.signal('SIGCONT');
  }

  async stop() {
    for (const service of [...this.#started.values()].toReversed()) await service.stop();
    this.#started.clear();
    await this.#endTurn?.();
    this.#endTurn = undefined;
  }
}
