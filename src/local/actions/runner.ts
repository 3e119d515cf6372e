import { rm } from 'node:fs/promises';
import type { Actor } from '../api/actor.ts';
import { runShape, workflowShape } from '../shapes/actions.ts';
import { fresh, timestamp, type Job, type Login, type Run } from '../state/records.ts';
import { logFileOf, type StandInState } from '../state/state.ts';
import { openJobLog } from './job-log.ts';
import { credentialsFor, environmentFor, type Credentials, type JobSettings } from './job-setup.ts';
import type { Execute } from './process.ts';

type Conclusion = NonNullable<Job['conclusion']>;

interface Running extends Credentials {
  job: Job;
  slot: number;
  cancel: AbortController;
  kill: AbortController;
  /** Set once something other than the job's exit code has decided how it ends. */
  fate?: Conclusion;
}

/** Self-hosted runners: each slot takes the oldest queued job of any repository. */
export function startRunner(standIn: StandInState, options: JobSettings & { slots: number; execute: Execute }) {
  const { db } = standIn;
  let { slots } = options;
  let isClosed = false;
  const queued = new Set<Job>();
  const running = new Map<Running, Promise<void>>();
  const findRunning = (matches: (entry: Running) => boolean) => [...running.keys()].find(matches);

  function advance(job: Job, action: string, changes: Partial<Job> = {}) {
    db.jobs.update(job, { ...changes, updatedAt: timestamp() });
    standIn.announce(`workflow_run.${action}`, job.author, job.repoId, () => ({
      workflow: workflowShape(standIn, db.repos.get(job.repoId)),
      workflow_run: runShape(standIn, db.runs.get(job.runId)),
    }));
  }

  function conclude(job: Job, conclusion: Conclusion) {
    queued.delete(job);
    advance(job, 'completed', { status: 'completed', conclusion });
  }

  function pickUp() {
    for (const job of queued) {
      if (running.size >= slots || isClosed) return;
      queued.delete(job);
      if (standIn.faults.strikes('dropQueuedJobs')) conclude(job, 'cancelled');
      else start(job);
    }
  }

  function start(job: Job) {
    let slot = 1;
    while (findRunning((it) => it.slot === slot)) slot++;
    const entry: Running = {
      job,
      slot,
      cancel: new AbortController(),
      kill: new AbortController(),
      ...credentialsFor(job),
    };
    advance(job, 'in_progress', {
      status: 'in_progress',
      started: { at: timestamp(), slot, lacksAction: standIn.faults.strikes('actionMissing') },
    });
    const finished = runJob(entry).then((code) => {
      running.delete(entry);
      conclude(job, entry.fate ?? (code === 0 ? 'success' : 'failure'));
      pickUp();
    });
    running.set(entry, finished);
  }

  async function runJob(entry: Running) {
    const { job, slot, token, runtimeToken } = entry;
    const secrets = [token, runtimeToken, ...Object.values(options.secrets ?? {})];
    const { log, keepSummary } = openJobLog(logFileOf(standIn, job.id), secrets);
    try {
      const env = environmentFor(standIn, job, slot, entry, options);
      // An executor may use its token at once, so the job must be on the books first.
      await Promise.resolve();
      if (job.started?.lacksAction) throw new Error('This runner lacks the Action.');
      const code = await options.execute(env, { log, cancelled: entry.cancel.signal, killed: entry.kill.signal });
      await keepSummary(env.GITHUB_STEP_SUMMARY).catch((error) => log(String(error)));
      await rm(env.RUNNER_TEMP, { recursive: true, force: true, maxRetries: 3 }).catch((error) => log(String(error)));
      return code;
    } catch (error) {
      log(String(error));
      return 1;
    }
  }

  /** Ends an unfinished job as `fate`. Unless forced, a running one is given time to wind up. */
  function stop(job: Job, fate: Conclusion, force: boolean) {
    const entry = findRunning((it) => it.job === job);
    if (!entry) return conclude(job, fate);
    entry.fate ??= fate;
    (force ? entry.kill : entry.cancel).abort();
  }

  function offer(job: Job) {
    setTimeout(() => {
      if (job.status === 'queued') queued.add(job);
      pickUp();
    }, standIn.faults.pickUpDelayMs()).unref();
  }

  for (const job of db.jobs.all()) {
    if (job.status === 'in_progress') conclude(job, 'failure');
    if (job.status === 'queued') offer(job);
  }

  return {
    /** Queues the run's next attempt. */
    enqueue(run: Run, author: Login) {
      const attempt = db.jobs.where('runId', run.id).length + 1;
      const job = db.jobs.add({ ...fresh(), repoId: run.repoId, runId: run.id, author, attempt, status: 'queued' });
      db.runs.update(run, { jobId: job.id });
      // A re-run is not announced until it starts.
      if (attempt === 1) advance(job, 'requested');
      offer(job);
    },

    stop,

    /** With none, running jobs finish and queued ones wait. */
    setSlots(count: number) {
      slots = count;
      pickUp();
    },

    /** A job's tokens last as long as it runs. */
    jobOf: (runtimeToken: string) => findRunning((entry) => entry.runtimeToken === runtimeToken)?.job,
    actorOf: (token: string): Actor | undefined => {
      const job = findRunning((entry) => entry.token === token)?.job;
      const permissions = { contents: 'read', metadata: 'read' } as const;
      return job && { login: 'github-actions[bot]', kind: 'run', permissions, repoIds: [job.repoId] };
    },

    async close() {
      isClosed = true;
      for (const { job } of running.keys()) stop(job, 'failure', false);
      await Promise.all(running.values());
    },
  };
}
export type Runner = ReturnType<typeof startRunner>;
