import { COPY_STEP, runNameOf, WORKFLOW_FILE } from '../../schema/names.ts';
import { timestamp, type Artifact, type Job, type Repo, type Run } from '../state/records.ts';
import type { StandInState } from '../state/state.ts';
import { dated, linked, repoShape, urlsOf, userShape } from './accounts.ts';
import { commitSummaryShape } from './commits.ts';

export const WORKFLOW = { id: 3001, name: 'Slipway', path: `.github/workflows/${WORKFLOW_FILE}` };
const RUNNER_LABELS = ['self-hosted', 'slipway'];
const RETENTION_MS = 90 * 24 * 3_600_000;

export function workflowShape(standIn: StandInState, repo: Repo) {
  const { api, web } = urlsOf(standIn, repo.id);
  return {
    ...dated('W', { ...repo, id: WORKFLOW.id }),
    ...WORKFLOW,
    state: 'active',
    url: `${api}/actions/workflows/${WORKFLOW.id}`,
    html_url: `${web}/actions/workflows/${WORKFLOW_FILE}`,
    badge_url: `${web}/actions/workflows/${WORKFLOW_FILE}/badge.svg`,
  };
}

export function runShape(standIn: StandInState, run: Run) {
  const job = standIn.db.jobs.get(run.jobId);
  const { api, web } = urlsOf(standIn, run.repoId);
  const url = `${api}/actions/runs/${run.id}`;
  const repository = repoShape(standIn, standIn.db.repos.get(run.repoId));
  return {
    ...dated('WFR', { ...run, updatedAt: job.updatedAt }),
    ...linked(url, 'jobs logs check_suite cancel rerun artifacts'),
    name: runNameOf(run.inputs.order),
    display_title: runNameOf(run.inputs.order),
    path: WORKFLOW.path,
    workflow_id: WORKFLOW.id,
    workflow_url: `${api}/actions/workflows/${WORKFLOW.id}`,
    event: 'workflow_dispatch',
    status: job.status,
    conclusion: job.conclusion ?? null,
    run_number: run.number,
    run_attempt: job.attempt,
    run_started_at: job.createdAt,
    previous_attempt_url: job.attempt > 1 ? `${url}/attempts/${job.attempt - 1}` : null,
    head_branch: run.branch,
    head_sha: run.commit.sha,
    head_commit: commitSummaryShape(run.commit),
    actor: userShape(standIn, run.author),
    triggering_actor: userShape(standIn, job.author),
    check_suite_id: run.id,
    check_suite_node_id: `CS_${run.id}`,
    url,
    html_url: `${web}/actions/runs/${run.id}`,
    repository,
    head_repository: repository,
    pull_requests: [],
  };
}

export function jobShape(standIn: StandInState, job: Job) {
  const { api, web } = urlsOf(standIn, job.repoId);
  const run = standIn.db.runs.get(job.runId);
  const progress = {
    status: job.status,
    conclusion: job.conclusion ?? null,
    started_at: job.started?.at ?? job.createdAt,
    completed_at: job.conclusion ? job.updatedAt : null,
  };
  return {
    ...dated('CR', job),
    ...progress,
    name: 'order',
    workflow_name: runNameOf(run.inputs.order),
    run_id: run.id,
    run_attempt: job.attempt,
    head_sha: run.commit.sha,
    head_branch: run.branch,
    url: `${api}/actions/jobs/${job.id}`,
    html_url: `${web}/actions/runs/${run.id}/job/${job.id}`,
    run_url: `${api}/actions/runs/${run.id}`,
    check_run_url: `${api}/check-runs/${job.id}`,
    steps: job.started ? [{ ...progress, number: 1, name: job.started.lacksAction ? COPY_STEP : 'Run Slipway' }] : [],
    labels: RUNNER_LABELS,
    runner_id: job.started?.slot ?? null,
    runner_name: job.started ? `local-${job.started.slot}` : null,
    runner_group_id: null,
    runner_group_name: null,
  };
}

export function artifactShape(standIn: StandInState, artifact: Artifact) {
  const url = `${urlsOf(standIn, artifact.repoId).api}/actions/artifacts/${artifact.id}`;
  const run = standIn.db.runs.get(artifact.runId);
  return {
    ...dated('AR', artifact),
    name: artifact.name,
    size_in_bytes: artifact.size,
    digest: artifact.digest,
    expired: artifact.expired,
    expires_at: timestamp(Date.parse(artifact.createdAt) + RETENTION_MS),
    url,
    archive_download_url: `${url}/zip`,
    workflow_run: {
      id: run.id,
      repository_id: run.repoId,
      head_repository_id: run.repoId,
      head_branch: run.branch,
      head_sha: run.commit.sha,
    },
  };
}
