import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import type { CheckRun } from '../schema/check-run.ts';
import type { Api } from './api.ts';
import { checkRunBody } from './check-run-body.ts';
import { unless } from './errors.ts';
import { fields, maybe, Text, Time } from './fields.ts';
import { readTail } from './streams.ts';

const LOG_TAIL_BYTES = 24 * 1024;
const DEPLOYMENTS_TRIED = 5;

const ReportedCheck = fields({
  id: z.number(),
  name: z.string(),
  app: z.object({ id: z.number() }).nullish(),
  status: z.string(),
  conclusion: maybe(z.string()),
  external_id: Text.transform((id) => id || undefined),
  check_suite: z.object({ id: z.number() }).nullish(),
  started_at: maybe(Time),
  completed_at: maybe(Time),
  output: z.object({ title: Text, summary: Text, text: Text }),
  html_url: Text,
}).transform(({ app, output, checkSuite, ...check }) => ({
  ...check,
  ...output,
  appId: app?.id,
  suiteId: checkSuite?.id,
}));
export type ReportedCheck = z.infer<typeof ReportedCheck>;

const CommitStatus = fields({
  context: z.string(),
  state: z.string(),
  description: Text,
  target_url: Text,
  updated_at: Time,
});

const CiRun = fields({
  id: z.number(),
  name: Text,
  workflow_id: z.number(),
  check_suite_id: maybe(z.number()),
  event: z.string(),
  head_branch: Text,
  status: Text,
  conclusion: maybe(z.string()),
  created_at: Time,
  run_started_at: maybe(Time),
  updated_at: Time,
  html_url: Text,
}).transform(({ createdAt, runStartedAt, ...run }) => ({ ...run, startedAt: runStartedAt ?? createdAt }));
export type CiRun = z.infer<typeof CiRun>;

const Checks = z.object({ check_runs: z.array(ReportedCheck) }).transform(({ check_runs }) => check_runs);
const Statuses = z.object({ statuses: z.array(CommitStatus) }).transform(({ statuses }) => statuses);
const CiRuns = z.object({ workflow_runs: z.array(CiRun) }).transform(({ workflow_runs }) => workflow_runs);
const Posted = fields({ id: z.number(), html_url: Text });
const Deployments = z.array(z.object({ id: z.number() }));
const DeploymentStatuses = z.array(z.object({ state: z.string(), environment_url: Text }));

export const checks = (api: Api) => ({
  /** Newest first. `latest` leaves out those that another of the same name and suite has replaced. */
  async checkRuns(ref: string, name?: string, filter: 'latest' | 'all' = 'latest') {
    const route = 'GET /repos/{owner}/{repo}/commits/{ref}/check-runs';
    return (await api.list(route, { ref, check_name: name, filter }, Checks)).sort((a, b) => b.id - a.id);
  },

  /** The runs of every workflow on a commit. Each has a check suite of its own. */
  runsOn: (head_sha: string) => api.list('GET /repos/{owner}/{repo}/actions/runs', { head_sha }, CiRuns),

  /** The latest of each name. */
  statuses: (ref: string) => api.list('GET /repos/{owner}/{repo}/commits/{ref}/status', { ref }, Statuses),

  /** The end of the log behind a check run. Only those of Actions have one. */
  async jobLog(job_id: number): Promise<string | undefined> {
    const route = 'GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs';
    const log = await unless([403, 404, 410], api.download(route, { job_id }));
    if (!log) return undefined;
    const tail = (await readTail(log, LOG_TAIL_BYTES)).toString();
    return stripVTControlCharacters(tail).replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '') || undefined;
  },

  async previewUrl(sha: string): Promise<string | undefined> {
    const listed = api.get('GET /repos/{owner}/{repo}/deployments', { sha, per_page: DEPLOYMENTS_TRIED }, Deployments);
    for (const { id } of (await unless([403, 404], listed)) ?? []) {
      const route = 'GET /repos/{owner}/{repo}/deployments/{deployment_id}/statuses';
      const [latest] = await api.get(route, { deployment_id: id }, DeploymentStatuses);
      if (latest?.state === 'success' && /^https?:\/\//.test(latest.environment_url)) return latest.environment_url;
    }
    return undefined;
  },

  createCheck: (head_sha: string, check: CheckRun) =>
    api.write('POST /repos/{owner}/{repo}/check-runs', { head_sha, ...checkRunBody(check) }, Posted),

  /** Annotations add to those already there. A completed run does not reopen: create another. */
  updateCheck(check_run_id: number, check: CheckRun) {
    const route = 'PATCH /repos/{owner}/{repo}/check-runs/{check_run_id}';
    return api.write(route, { check_run_id, ...checkRunBody(check) }, Posted);
  },
});
