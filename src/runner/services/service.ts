import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { orNothing } from '../../schema/or-nothing.ts';
import type { Check } from '../../schema/order.ts';
import { marking, shell, type Launcher, type ProcessOutcome, type Running } from '../processes/launcher.ts';
import { tailOf } from '../processes/tail.ts';
import { canForward, isListeningOnHost, sharingPorts, type Forwards } from '../sandbox/forwarding.ts';
import { listenersAmong } from './listeners.ts';

const READY_MS = 60_000;
/** A service without `ready` need not listen at all. */
const LISTEN_MS = 10_000;
const POLL_MS = 100;
const SHUTDOWN_MS = 3000;
const OUTPUT_BYTES = 256 * 1024;

/** One of `services`, or a server that set-up started, in a launch of its own. Its ports are passed on to every later launch. */
export class Service {
  readonly #launcher: Launcher;
  readonly #running: Running;
  /** The ports that were passed in to it, and the folder in which it passes on its own. */
  readonly #given: Forwards;
  readonly #sockets: string;
  readonly #output: () => string;
  #code: number | undefined;

  private constructor(launcher: Launcher, running: Running, given: Forwards, sockets: string) {
    this.#launcher = launcher;
    this.#running = running;
    this.#given = given;
    this.#sockets = sockets;
    this.#output = tailOf([running.child.stdout, running.child.stderr], OUTPUT_BYTES);
    void running.exited.then((code) => (this.#code = code));
  }

  static async start(command: string[], launcher: Launcher) {
    const { sandbox, paths } = launcher;
    const sockets = await mkdtemp(`${paths.tmp}-`);
    const forwards = new Map(launcher.forwards);
    // `sandbox.network` may well list the very port that this service is about to take.
    for (const port of sandbox.hostPorts.keys())
      if (!launcher.servicePorts.has(port) && !(await isListeningOnHost(port))) forwards.delete(port);
    const argv = sandbox.isolatesLoopback ? sharingPorts(command, sockets) : command;
    return new Service(launcher, await launcher.start({ argv, forwards, writable: [sockets] }), forwards, sockets);
  }

  /** Runs set-up in a launch that stays open afterwards, so that a server which it started can go on. */
  static async fromSetup(run: string, launcher: Launcher, signal: AbortSignal) {
    const end = randomUUID();
    const service = await Service.start(
      ['bash', '-c', `${marking} "$@" </dev/null 2>&1; echo "$0 $?"; exec sleep 86400`, end, ...shell(run)],
      launcher,
    );
    const ending = new RegExp(`${end} (\\d+)\n`);
    let found = null;
    while (!(found = ending.exec(service.#output())) && service.#code === undefined && !signal.aborted)
      await sleep(POLL_MS / 10);

    const output = service.#output().slice(0, found?.index);
    const code = found ? Number(found[1]) : service.#code || 1;
    const wasAborted = !found && signal.aborted;
    const outcome: ProcessOutcome = { code, stdout: '', output, stopped: wasAborted ? 'aborted' : undefined };
    if (code === 0 && (await service.#comesToListen(signal))) return { outcome, service };
    await service.stop();
    if (!found && !signal.aborted) await launcher.proveSandbox();
    return { outcome };
  }

  /** What was started in the background may need a moment. */
  async #comesToListen(signal: AbortSignal) {
    const giveUpAt = Date.now() + LISTEN_MS;
    while (!(await this.sharePorts())) {
      if (this.#running.markedPids().length === 0 || Date.now() > giveUpAt || signal.aborted) return false;
      await sleep(POLL_MS);
    }
    return true;
  }

  /** Says whether it came up. Without `ready`, it is up once it listens. */
  async untilReady({ ready }: Check, signal: AbortSignal): Promise<ProcessOutcome> {
    const startedAt = Date.now();
    const limit = new AbortController();
    const giveUp = () => limit.abort();
    const timer = setTimeout(giveUp, ready ? READY_MS : LISTEN_MS);
    signal.addEventListener('abort', giveUp);
    void this.#running.exited.then(giveUp);

    const argv = ready ? this.#launcher.sandbox.withoutOwnPort(shell(ready)) : undefined;
    let probe: ProcessOutcome | undefined;
    let isUp = false;
    while (!isUp && !limit.signal.aborted) {
      await sleep(POLL_MS);
      const isListening = await this.sharePorts();
      const latest = argv && (await this.#launcher.run({ argv, signal: limit.signal }));
      if (!latest?.stopped) probe = latest;
      isUp = latest ? latest.code === 0 : isListening;
      if (probe?.code === 126 || probe?.code === 127) break;
    }
    clearTimeout(timer);
    await this.sharePorts();

    if (this.ending) return this.ending;
    if (isUp || !ready) return this.#outcome(0);
    const seconds = Math.round((Date.now() - startedAt) / 1000);
    const note = `The service was not ready after ${seconds} seconds.\n$ ${ready}\n${probe?.output ?? ''}`;
    return limit.signal.aborted ? { ...this.#outcome(1, note), stopped: 'aborted' } : this.#outcome(127, note);
  }

  /** How it ended, if it has. */
  get ending(): ProcessOutcome | undefined {
    if (this.#code === undefined) return undefined;
    const advice = this.#code === 0 ? ' It must stay in the foreground.' : '';
    return this.#outcome(this.#code || 1, `The service exited with code ${this.#code}.${advice}`);
  }

  /** Passes on the ports that it has opened so far. Says whether there are any. */
  async sharePorts() {
    const { sandbox, servicePorts } = this.#launcher;
    const listeners = await this.#listeners();
    for (const { port, address } of sandbox.isolatesLoopback ? listeners : []) {
      if (servicePorts.has(port)) continue;
      const socket = join(this.#sockets, String(port));
      this.#running.child.stdin.write(`${port} ${address}\n`);
      for (let tries = 0; tries < 500 && !existsSync(socket) && !this.ending; tries++) await sleep(10);
      servicePorts.set(port, socket);
    }
    return listeners.length > 0;
  }

  signal(signal: 'SIGSTOP' | 'SIGCONT') {
    if (this.#code === undefined) this.#running.signalAll(signal);
  }

  /** A database that is killed outright leaves its shared memory behind, so it is asked first. */
  async stop() {
    const { servicePorts } = this.#launcher;
    this.signal('SIGCONT');
    for (const [port, socket] of servicePorts) if (socket.startsWith(this.#sockets)) servicePorts.delete(port);
    const pids = new Set((await this.#listeners()).map(({ pid }) => pid));
    for (const pid of pids) orNothing(() => process.kill(pid, 'SIGTERM'));
    if (pids.size > 0) await Promise.race([this.#running.exited, sleep(SHUTDOWN_MS, undefined, { ref: false })]);
    await this.#running.stop();
  }

  async #listeners() {
    const all = this.#code === undefined ? await listenersAmong(this.#running.pids()) : [];
    return this.#launcher.sandbox.isolatesLoopback
      ? all.filter(({ port }) => canForward(port) && !this.#given.has(port))
      : all;
  }

  #outcome(code: number, note = ''): ProcessOutcome {
    return { code, stdout: '', output: `${this.#output().trimEnd()}\n${note}`.trim() };
  }
}
