import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

export interface JobControl {
  log: (line: string) => void;
  /** Asks the job to wind up. */
  cancelled: AbortSignal;
  /** Ends it at once. */
  killed: AbortSignal;
}

/** Carries out one job, given its whole environment, and resolves to its exit code. */
export type Execute = (env: Record<string, string>, control: JobControl) => Promise<number>;

const SIGTERM_AFTER_MS = 7500;
const SIGKILL_AFTER_MS = 10_000;
/** A process that escaped the group may hold the log's pipes open for ever. */
const LAST_OUTPUT_MS = 1000;

/** Waits for its input to close, which happens only if the stand-in dies, and then ends the job's process group. */
const LIFELINE = 'read -r _; kill -TERM -"$0" && sleep 2 && kill -KILL -"$0"';

/** Runs the Action as a runner does: one Node process, leading its own group. */
export const nodeAction =
  (bundle: string): Execute =>
  async (env, { log, cancelled, killed }) => {
    const cwd = env.GITHUB_WORKSPACE;
    const action = spawn(process.execPath, [bundle], { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    const { pid } = action;
    if (!pid) throw (await once(action, 'error'))[0];
    const lifeline = spawn('/bin/sh', ['-c', LIFELINE, String(pid)], {
      env: { PATH: env.PATH },
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    for (const input of [action.stdout, action.stderr]) createInterface({ input }).on('line', log);

    const killGroup = () => {
      try {
        process.kill(-pid, 'SIGKILL');
      } catch {
        // Nobody is left in it.
      }
    };
    const timers: NodeJS.Timeout[] = [];
    killed.addEventListener('abort', killGroup);
    cancelled.addEventListener('abort', () => {
      action.kill('SIGINT');
      timers.push(
        setTimeout(() => action.kill('SIGTERM'), SIGTERM_AFTER_MS),
        setTimeout(killGroup, SIGKILL_AFTER_MS),
      );
    });
    action.once('exit', () => {
      killGroup();
      lifeline.kill('SIGKILL');
      timers.push(...[action.stdout, action.stderr].map((pipe) => setTimeout(() => pipe.destroy(), LAST_OUTPUT_MS)));
    });

    await once(action, 'close');
    timers.forEach(clearTimeout);
    return action.exitCode ?? 1;
  };
