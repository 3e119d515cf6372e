import { z } from 'zod';
import { WORKFLOW_PATH } from '../schema/installed.ts';
import { COPY_STEP, WORKFLOW_FILE } from '../schema/names.ts';
import type { Api, Since } from './api.ts';
import { unless } from './errors.ts';
import { fields, Found, Ignored, maybe, Text, Time, User } from './fields.ts';
import type { RepositoryInfo } from './repositories.ts';

export const Run = fields({
  id: z.number(),
  run_attempt: z.number().default(1),
  display_title: Text,
  status: Text,
  conclusion: maybe(z.string()),
  // GitHub may append `@ref`.
  path: z.string().transform((path) => path.replace(/(?<=\.ya?ml)@.*/, '')),
  event: z.string(),
  head_branch: Text,
  actor: User,
  created_at: Time,
  updated_at: Time,
  html_url: z.string(),
}).transform(({ runAttempt, displayTitle, ...run }) => ({ ...run, attempt: runAttempt, title: displayTitle }));
export type Run = z.infer<typeof Run>;

const Runs = z.object({ workflow_runs: z.array(Run) }).transform(({ workflow_runs }) => workflow_runs);

const OWN_STEPS = [COPY_STEP, 'Carry out the order'];

const Step = z.object({ name: z.string(), conclusion: z.string().nullish(), started_at: z.string().nullish() });

const Job = fields({
  id: z.number(),
  run_attempt: z.number().default(1),
  completed_at: maybe(Time),
  steps: z.array(Step).default([]),
});

const Jobs = z.object({ jobs: z.array(Job) }).transform(({ jobs }) => jobs);

/** A 200 with the run's id, or an empty 204. */
const Dispatched = z.union([
  z.object({ workflow_run_id: z.number() }).transform(({ workflow_run_id }) => workflow_run_id),
  z.literal('').transform(() => undefined),
]);

export const runs = (api: Api, { defaultBranch }: RepositoryInfo) => ({
  /** Slipway's runs created since then, newest first. None if the workflow is missing. */
  async runs(since: Since): Promise<Run[]> {
    const params = { workflow_id: WORKFLOW_FILE, per_page: 30 };
    const route = 'GET /repos/{owner}/{repo}/actions/workflows/{workflow_id}/runs';
    return (await unless([404], api.recent(route, params, Runs, since, 'createdAt'))) ?? [];
  },

  run: (run_id: number) => unless([404], api.get('GET /repos/{owner}/{repo}/actions/runs/{run_id}', { run_id }, Run)),

  /** The job of one attempt, with the steps that ran. It counts as completed only with any that a person has added. */
  async jobOf(run_id: number, attempt: number) {
    const route = 'GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs';
    const listed = await api.list(route, { run_id, filter: 'all' }, Jobs);
    const jobs = listed.filter(({ runAttempt }) => runAttempt === attempt);
    // A person may have added jobs of their own to the workflow.
    const job = jobs.find(({ steps }) => steps.some(({ name }) => OWN_STEPS.includes(name))) ?? jobs[0];
    if (!job) return undefined;
    const ends = jobs.flatMap(({ completedAt }) => completedAt ?? []).toSorted();
    return {
      id: job.id,
      completedAt: ends.length === jobs.length ? ends.at(-1) : undefined,
      steps: job.steps.filter((step) => step.started_at && step.conclusion !== 'skipped'),
    };
  },

  /** Whether the file is on the default branch. GitHub may not have registered it. */
  async hasWorkflow(): Promise<boolean> {
    const route = 'GET /repos/{owner}/{repo}/contents/{path}';
    return (await unless([404], api.get(route, { path: WORKFLOW_PATH }, Found))) ?? false;
  },

  /** The run's id, if GitHub tells it. After an error, a run may have started all the same. */
  dispatch({ order, hash }: { order: string; hash: string }): Promise<number | undefined> {
    const route = 'POST /repos/{owner}/{repo}/actions/workflows/{workflow_id}/dispatches';
    const body = { ref: defaultBranch, inputs: { order, hash }, return_run_details: true };
    return api.write(route, { workflow_id: WORKFLOW_FILE, ...body }, Dispatched, 'dispatch');
  },

  /** Does nothing if the run is already over, or gone. */
  async cancelRun(run_id: number, force = false): Promise<void> {
    const route = `POST /repos/{owner}/{repo}/actions/runs/{run_id}/${force ? 'force-cancel' : 'cancel'}` as const;
    await unless([404, 409], api.write(route, { run_id }, Ignored, 'update'));
  },
});
