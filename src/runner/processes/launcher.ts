import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { Unequipped } from '../result/halt.ts';
import type { Forwards } from '../sandbox/forwarding.ts';
import type { Access, Sandbox } from '../sandbox/sandbox.ts';
import { MARK, signalTree, treeOf } from './process-tree.ts';
import { killStrays } from './strays.ts';
import { tailOf } from './tail.ts';

const OUTPUT_BYTES = 16 * 1024 * 1024;
const GRACE_MS = 2000;

/** The folders of one workspace. Its commands may write the first three and read the rest. */
interface SandboxPaths {
  workspace: string;
  home: string;
  tmp: string;
  readable: string[];
}

interface Launch extends Partial<Access> {
  /** Starts in the workspace. On Linux each launch has its own loopback: a server and its client share one launch. */
  argv: string[];
  env?: Record<string, string>;
  /** Pipes beyond the standard three, from descriptor 3 on. */
  pipes?: number;
  signal?: AbortSignal;
  /** The program sandboxes its own tools, and is interrupted before it is killed so that it can report its cost. */
  selfConfined?: boolean;
}

export type Running = ReturnType<typeof supervise>;

interface ProcessOptions extends Launch {
  input?: string | Readable;
  /** Stop the program once it has printed nothing for this long. */
  silenceMs?: number;
  onStart?: (running: Running) => void;
}

export interface ProcessOutcome {
  code: number;
  /** The end of standard output, and of both streams together. */
  stdout: string;
  output: string;
  stopped?: 'silent' | 'aborted';
}

/** A command as people write it. Several lines stop at the first failure, as in a workflow; one line may inspect `$?`. */
export const shell = (command: string) => ['bash', command.trim().includes('\n') ? '-ec' : '-c', command];

/** Shell words that tell what a program starts from the sandbox's own processes. The launch's mark stays part of theirs. */
export const marking = `${MARK}="$${MARK}+"`;

/** Starts everything that comes from a repository or a model: confined, with a clean environment, leaving nothing running. */
export class Launcher {
  readonly sandbox: Sandbox;
  readonly paths: SandboxPaths;
  /** The ports of this workspace's services, where each launch has its own loopback. */
  readonly servicePorts = new Map<number, string>();
  readonly #live = new Set<Running>();

  constructor(paths: SandboxPaths, sandbox: Sandbox) {
    this.sandbox = sandbox;
    this.paths = paths;
    for (const folder of [paths.workspace, paths.home, paths.tmp]) mkdirSync(folder, { recursive: true });
  }

  get forwards(): Forwards {
    return new Map([...this.sandbox.hostPorts, ...this.servicePorts]);
  }

  /** What a launch may touch: the workspace's folders, and what it asks for. */
  access({ readable = [], writable = [], reachable = [], forwards = this.forwards }: Partial<Access> = {}): Access {
    const { workspace, home, tmp } = this.paths;
    return {
      // The sockets' folders, since a service could swap a socket for a link to something private.
      readable: [...this.paths.readable, ...readable, ...new Set([...forwards.values()].map(dirname))],
      writable: [workspace, home, tmp, ...this.sandbox.appleFolders.of(home), ...writable],
      reachable,
      forwards,
    };
  }

  /** The processes of every launch that is still running. */
  pids() {
    return [...this.#live].flatMap((running) => running.pids());
  }

  async start(launch: Launch): Promise<Running> {
    const { workspace, home, tmp } = this.paths;
    const mark = randomUUID();
    await this.sandbox.appleFolders.make(home);
    const env = { ...this.sandbox.env, HOME: home, TMPDIR: tmp, ...launch.env, [MARK]: mark };
    const argv = launch.selfConfined
      ? launch.argv
      : await this.sandbox.wrap(launch.argv, this.access(launch), { home, tmp: env.TMPDIR });
    // Through env(1), a missing program is exit 127 with or without the sandbox.
    const child = spawn('/usr/bin/env', argv, {
      cwd: workspace,
      env,
      detached: true,
      stdio: Array<'pipe'>(3 + (launch.pipes ?? 0)).fill('pipe'),
    }) as ChildProcessWithoutNullStreams;
    await once(child, 'spawn');
    // A program need not read what it is sent.
    for (const stream of child.stdio) stream?.on('error', () => {});

    const running: Running = supervise(child, mark, launch.selfConfined ? GRACE_MS : 0, async () => {
      this.#live.delete(running);
      // Until then, a stray could be part of a service.
      if (process.platform === 'darwin' && this.#live.size === 0) await killStrays(workspace);
    });
    this.#live.add(running);
    const stop = () => void running.stop();
    if (launch.signal?.aborted) stop();
    launch.signal?.addEventListener('abort', stop);
    child.once('exit', () => launch.signal?.removeEventListener('abort', stop));
    return running;
  }

  /** Runs a program to its end. */
  async run(options: ProcessOptions): Promise<ProcessOutcome> {
    const outcome = await this.#collect(options);
    // A sandbox that cannot start looks like a failing command, and must not be blamed on the work.
    if (outcome.code !== 0 && /^(bwrap|sandbox-exec): /.test(outcome.output)) await this.proveSandbox();
    return outcome;
  }

  async proveSandbox() {
    const { code, output } = await this.#collect({ argv: ['true'] });
    if (code !== 0) throw new Unequipped(`The sandbox does not start: ${output.trim()}\n${this.sandbox.remedy}`);
  }

  async #collect({ input, silenceMs, onStart, ...launch }: ProcessOptions): Promise<ProcessOutcome> {
    const running = await this.start(launch);
    const { stdin, stdout, stderr } = running.child;
    const tails = { stdout: tailOf([stdout], OUTPUT_BYTES), output: tailOf([stdout, stderr], OUTPUT_BYTES) };
    let stopped: ProcessOutcome['stopped'];
    const onSilence = () => {
      stopped = 'silent';
      void running.stop();
    };
    const silence = silenceMs === undefined ? undefined : setTimeout(onSilence, silenceMs);
    for (const stream of [stdout, stderr]) stream.on('data', () => silence?.refresh());
    onStart?.(running);
    if (typeof input === 'object') input.pipe(stdin);
    else stdin.end(input);

    const code = await running.exited;
    clearTimeout(silence);
    if (launch.signal?.aborted) stopped ??= 'aborted';
    return { code, stdout: tails.stdout(), output: tails.output(), stopped };
  }
}

function supervise(
  child: ChildProcessWithoutNullStreams,
  mark: string,
  graceMs: number,
  afterExit: () => Promise<void>,
) {
  const signalAll = (signal: NodeJS.Signals) => child.pid && signalTree(child.pid, mark, signal);
  const kill = () => signalAll('SIGKILL');
  const closed = new Promise((resolve) => child.once('close', resolve));
  const exited = new Promise<number>((resolve) => {
    child.once('exit', (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  }).then(async (code) => {
    kill();
    await afterExit();
    // Something that escaped may hold the pipes open for ever.
    await Promise.race([closed, sleep(GRACE_MS, undefined, { ref: false })]);
    for (const stream of child.stdio) stream?.destroy();
    return code;
  });

  async function stop() {
    if (graceMs > 0 && child.kill('SIGINT')) await Promise.race([exited, sleep(graceMs, undefined, { ref: false })]);
    if (child.exitCode === null && child.signalCode === null) kill();
    return exited;
  }
  return {
    child,
    /** The exit code, once the whole tree is dead and its output is read. */
    exited,
    stop,
    signalAll,
    pids: () => (child.pid ? treeOf(child.pid, mark) : []),
    /** The processes that the command's `marking` started. */
    markedPids: () => treeOf(-1, `${mark}+`),
  };
}
