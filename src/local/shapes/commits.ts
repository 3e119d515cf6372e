import type { ChangedFile } from '../git/diff.ts';
import type { StandInState } from '../state/state.ts';
import { appOf, appShape, dated, identified, linked, urlsOf, userShape } from './accounts.ts';
import type * as records from '../state/records.ts';

/** A commit as webhooks and workflow runs show it. */
export const commitSummaryShape = ({ sha, tree, name, email, date, message }: records.Commit) => ({
  id: sha,
  tree_id: tree,
  message,
  timestamp: date,
  author: { name, email },
  committer: { name, email },
});

export function commitShape(standIn: StandInState, repoId: number, commit: records.Commit) {
  const { api, web } = urlsOf(standIn, repoId);
  const { name, email, date, message } = commit;
  const pointer = (sha: string) => ({ sha, url: `${api}/commits/${sha}`, html_url: `${web}/commit/${sha}` });
  return {
    ...pointer(commit.sha),
    node_id: `C_${commit.sha}`,
    comments_url: `${api}/commits/${commit.sha}/comments`,
    author: null,
    committer: null,
    parents: commit.parents.map(pointer),
    commit: {
      url: `${api}/git/commits/${commit.sha}`,
      message,
      author: { name, email, date },
      committer: { name, email, date },
      tree: { sha: commit.tree, url: `${api}/git/trees/${commit.tree}` },
      comment_count: 0,
      verification: { verified: false, reason: 'unsigned', signature: null, payload: null, verified_at: null },
    },
  };
}

export function fileShape(standIn: StandInState, repoId: number, commit: string, file: ChangedFile) {
  const { api, web } = urlsOf(standIn, repoId);
  const path = encodeURIComponent(file.filename);
  return {
    ...file,
    changes: file.additions + file.deletions,
    blob_url: `${web}/blob/${commit}/${path}`,
    raw_url: `${web}/raw/${commit}/${path}`,
    contents_url: `${api}/contents/${path}?ref=${commit}`,
  };
}

export function checkRunShape(standIn: StandInState, run: records.CheckRun) {
  const { api, web } = urlsOf(standIn, run.repoId);
  const url = `${api}/check-runs/${run.id}`;
  return {
    ...identified('CR', run.id),
    name: run.name,
    head_sha: run.sha,
    status: run.status,
    conclusion: run.conclusion ?? null,
    started_at: run.startedAt,
    completed_at: run.completedAt ?? null,
    external_id: run.externalId ?? '',
    url,
    html_url: `${web}/runs/${run.id}`,
    details_url: run.detailsUrl ?? `${web}/runs/${run.id}`,
    output: {
      title: run.output?.title ?? null,
      summary: run.output?.summary ?? null,
      text: run.output?.text ?? null,
      annotations_count: run.annotations.length,
      annotations_url: `${url}/annotations`,
    },
    app: appShape(standIn, run.author),
    check_suite: { id: run.suiteId ?? Number.parseInt(run.sha.slice(0, 8), 16) + appOf(run.author).id },
    pull_requests: [],
  };
}

export const annotationShape = (standIn: StandInState, run: records.CheckRun, annotation: records.Annotation) => ({
  title: null,
  raw_details: null,
  start_column: null,
  end_column: null,
  ...annotation,
  blob_href: `${urlsOf(standIn, run.repoId).web}/blob/${run.sha}/${encodeURI(annotation.path)}`,
});

export const statusShape = (standIn: StandInState, status: records.CommitStatus) => ({
  ...dated('SC', status),
  url: `${urlsOf(standIn, status.repoId).api}/statuses/${status.sha}`,
  state: status.state,
  context: status.context,
  description: status.description,
  target_url: status.targetUrl,
  avatar_url: null,
  creator: userShape(standIn, status.author),
});

export function deploymentShape(standIn: StandInState, deployment: records.Deployment) {
  const { api } = urlsOf(standIn, deployment.repoId);
  const url = `${api}/deployments/${deployment.id}`;
  const { sha, ref, task, environment } = deployment;
  return {
    ...dated('DE', deployment),
    ...linked(url, 'statuses'),
    sha,
    ref,
    task,
    environment,
    url,
    repository_url: api,
    payload: {},
    description: null,
    creator: userShape(standIn, deployment.author),
  };
}

export function deploymentStatusShape(standIn: StandInState, status: records.DeploymentStatus) {
  const deployment = deploymentShape(standIn, standIn.db.deployments.get(status.deploymentId));
  const log = status.targetUrl ?? deployment.url;
  return {
    ...dated('DES', status),
    state: status.state,
    description: status.description,
    environment: deployment.environment,
    environment_url: status.environmentUrl,
    target_url: log,
    log_url: log,
    url: `${deployment.url}/statuses/${status.id}`,
    deployment_url: deployment.url,
    repository_url: deployment.repository_url,
    creator: userShape(standIn, status.author),
  };
}

export function releaseShape(standIn: StandInState, release: records.Release) {
  const { api, web } = urlsOf(standIn, release.repoId);
  const url = `${api}/releases/${release.id}`;
  return {
    ...dated('RE', release),
    ...linked(url, 'assets upload tarball zipball'),
    url,
    html_url: `${web}/releases/tag/${encodeURIComponent(release.tag)}`,
    tag_name: release.tag,
    target_commitish: release.target,
    name: release.name,
    body: release.body,
    draft: release.draft,
    prerelease: release.prerelease,
    published_at: release.draft ? null : release.createdAt,
    author: userShape(standIn, release.author),
    assets: [],
  };
}
