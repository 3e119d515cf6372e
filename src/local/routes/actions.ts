import { existsSync } from 'node:fs';
import { z } from 'zod';
import { WORKFLOW_FILE } from '../../schema/names.ts';
import { downloadUrl } from '../actions/downloads.ts';
import { filtered, page } from '../api/lists.ts';
import { ApiError, created, found, noContent, ok, redirect } from '../api/reply.ts';
import { authored, inRepo, named, parse, queryOf, type RepoCall } from '../api/route.ts';
import { bare } from '../git/bare.ts';
import { artifactShape, jobShape, runShape, WORKFLOW, workflowShape } from '../shapes/actions.ts';
import type { Artifact, Run } from '../state/records.ts';
import { logFileOf } from '../state/state.ts';

const Dispatch = z.object({
  ref: z.string().transform((ref) => ref.replace(/^refs\/(heads|tags)\//, '')),
  inputs: z.strictObject({ order: z.string(), hash: z.string() }),
  return_run_details: z.boolean().default(false),
});

const assertWorkflow = ({ param }: RepoCall) =>
  found([WORKFLOW_FILE, String(WORKFLOW.id)].includes(param('workflow_id')));
const runOf = (call: RepoCall) => named(call, call.standIn.db.runs, 'run_id');
const latestJob = (call: RepoCall, run = runOf(call)) => call.standIn.db.jobs.get(run.jobId);

async function dispatch(call: RepoCall) {
  const { standIn, repo, runner, actor } = call;
  assertWorkflow(call);
  const { ref: branch, inputs, return_run_details } = parse(Dispatch, call.body);
  const git = bare(standIn, repo);
  const sha = (await git.tipOf(branch)) ?? (await git.commitAt(`refs/tags/${branch}`));
  if (!sha) throw new ApiError(422, `No ref found for: ${branch}`);

  const commit = await git.describe(sha);
  const number = standIn.db.runs.where('repoId', repo.id).length + 1;
  const run = standIn.db.runs.add({ ...authored(call), number, inputs, branch, commit, jobId: 0 });
  runner.enqueue(run, actor.login);
  if (!return_run_details) return noContent;
  const { url, html_url } = runShape(standIn, run);
  return ok({ workflow_run_id: run.id, run_url: url, html_url });
}

/** Understands `>=DATE`, `>DATE` and `FROM..TO`. */
function createdWithin(range: string, { createdAt }: Run) {
  const [from = '*', to = '*'] = range.replace(/^>=?/, '').split('..');
  const at = Date.parse(createdAt) - (/^>[^=]/.test(range) ? 1 : 0);
  return (from === '*' || at >= Date.parse(from)) && (to === '*' || at <= Date.parse(to));
}

function listRuns(call: RepoCall) {
  const { created: range = '*' } = queryOf(call);
  const runs = filtered(call, call.standIn.db.runs.where('repoId', call.repo.id), {
    status: (run) => [latestJob(call, run).status, latestJob(call, run).conclusion],
    event: () => 'workflow_dispatch',
    actor: ({ author }) => author,
    branch: ({ branch }) => branch,
    head_sha: ({ commit }) => commit.sha,
  });
  return page(call, runs.filter((run) => createdWithin(range, run)).reverse(), runShape, 'workflow_runs');
}

const cancel = (force: boolean) => (call: RepoCall) => {
  const job = latestJob(call);
  if (job.conclusion) throw new ApiError(409, 'Cannot cancel a workflow run that is completed.');
  call.runner.stop(job, 'cancelled', force);
  return { status: 202, body: {} };
};

function rerun(call: RepoCall) {
  if (!latestJob(call).conclusion) throw new ApiError(403, 'This workflow is already running');
  call.runner.enqueue(runOf(call), call.actor.login);
  return created({});
}

function listJobs(call: RepoCall) {
  const jobs = queryOf(call).filter === 'all' ? call.standIn.db.jobs.where('runId', runOf(call).id) : [latestJob(call)];
  return page(call, jobs, jobShape, 'jobs');
}

function downloadLog(call: RepoCall) {
  const { standIn, repo } = call;
  const id = Number(call.param('job_id'));
  // To GitHub, a job and its check run are one thing with one id.
  found(
    (standIn.db.jobs.find(id) ?? standIn.db.checkRuns.find(id))?.repoId === repo.id &&
      existsSync(logFileOf(standIn, id)),
  );
  return redirect(downloadUrl(standIn, 'log', id));
}

const listArtifacts = (call: RepoCall, artifacts: Artifact[]) =>
  page(call, filtered(call, artifacts, { name: ({ name }) => name }).reverse(), artifactShape, 'artifacts');

function downloadArtifact(call: RepoCall) {
  const artifact = named(call, call.standIn.db.artifacts, 'artifact_id');
  found(call.param('archive_format') === 'zip');
  if (artifact.expired) throw new ApiError(410, 'Artifact has expired');
  return redirect(downloadUrl(call.standIn, 'artifact', artifact.id));
}

/** Its file stays in the state folder, as a job's log does. */
function deleteArtifact(call: RepoCall) {
  call.standIn.db.artifacts.remove(named(call, call.standIn.db.artifacts, 'artifact_id'));
  return noContent;
}

export const actionRoutes = inRepo({
  'GET /actions/workflows/{workflow_id}': [
    'actions:read',
    (call) => ok(assertWorkflow(call) && workflowShape(call.standIn, call.repo)),
  ],
  'POST /actions/workflows/{workflow_id}/dispatches': ['actions:write', dispatch],
  'GET /actions/workflows/{workflow_id}/runs': ['actions:read', (call) => assertWorkflow(call) && listRuns(call)],
  'GET /actions/runs': ['actions:read', listRuns],
  'GET /actions/runs/{run_id}': ['actions:read', (call) => ok(runShape(call.standIn, runOf(call)))],
  'POST /actions/runs/{run_id}/cancel': ['actions:write', cancel(false)],
  'POST /actions/runs/{run_id}/force-cancel': ['actions:write', cancel(true)],
  'POST /actions/runs/{run_id}/rerun': ['actions:write', rerun],
  'GET /actions/runs/{run_id}/jobs': ['actions:read', listJobs],
  'GET /actions/jobs/{job_id}/logs': ['actions:read', downloadLog],
  'GET /actions/runs/{run_id}/artifacts': [
    'actions:read',
    (call) => listArtifacts(call, call.standIn.db.artifacts.where('runId', runOf(call).id)),
  ],
  'GET /actions/artifacts/{artifact_id}/{archive_format}': ['actions:read', downloadArtifact],
  'DELETE /actions/artifacts/{artifact_id}': ['actions:write', deleteArtifact],
});
