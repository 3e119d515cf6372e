import { expect, test } from 'vitest';
import { ROUTES } from '../../src/local/routes/all.ts';
import { eventually, hosted, inbox, UPLOADING_ACTION } from '../local/harness.ts';
import { TEST_ROUTES } from '../support/stand-in/routes.ts';
import { audit } from './openapi.ts';

const WEBHOOKS = {
  check_run: ['created', 'completed', 'rerequested', 'requested_action'],
  installation: ['suspend', 'unsuspend', 'deleted'],
  issue_comment: ['created', 'edited', 'deleted'],
  issues: ['opened', 'edited', 'labeled', 'unlabeled', 'closed', 'reopened'],
  pull_request: [
    'opened',
    'edited',
    'labeled',
    'unlabeled',
    'closed',
    'reopened',
    'synchronize',
    'review_requested',
    'ready_for_review',
    'converted_to_draft',
  ],
  pull_request_review: ['submitted', 'dismissed'],
  pull_request_review_comment: ['created'],
  push: [''],
  repository: ['renamed', 'edited'],
  status: [''],
  workflow_run: ['requested', 'in_progress', 'completed'],
};

const get = (client, ...paths) => Promise.all(paths.map((path) => client(`GET ${path}`)));

/** Subscribes the App to every event, and keeps its permissions. */
async function registration({ standIn, as, asApp, app, owner }) {
  const manifest = JSON.stringify({
    url: standIn.serverUrl,
    redirect_url: standIn.serverUrl,
    default_permissions: (await asApp('GET /app')).body.permissions,
    default_events: Object.keys(WEBHOOKS),
  });
  const form = { method: 'POST', body: new URLSearchParams({ manifest }), redirect: 'manual' };
  const back = new URL((await fetch(`${standIn.serverUrl}/settings/apps/new`, form)).headers.get('location'));
  await as('')(`POST /app-manifests/${back.searchParams.get('code')}/conversions`);
  await inbox(standIn);
  await asApp('PATCH /app/hook/config', { secret: 'another' });
  await asApp(`POST /app/installations/${standIn.app.installationId}/access_tokens`, { repositories: ['demo'] });
  await get(asApp, '/app/installations', 'installation');
  await get(app, '/installation/repositories', '/repos/owner/demo', 'collaborators/outsider/permission');
  await get(owner, '/user');
  await owner('POST /markdown', { text: 'Hello', mode: 'gfm' });
}

async function conversation({ app, owner }, number) {
  const issue = `issues/${number}`;
  await owner(`PATCH ${issue}`, { title: 'Renamed', body: 'Edited' });
  await app(`POST ${issue}/labels`, { labels: ['extra'] });
  const { id } = (await app(`POST ${issue}/comments`, { body: 'Hello' })).body;
  await app(`PATCH issues/comments/${id}`, { body: 'Hello again' });
  for (const subject of [issue, `issues/comments/${id}`]) {
    await app(`POST ${subject}/reactions`, { content: 'eyes' });
    await app(`GET ${subject}/reactions`);
  }
  await get(
    app,
    'issues',
    issue,
    `${issue}/comments`,
    `issues/comments/${id}`,
    'issues/comments?sort=updated&direction=desc',
  );
  await app(`DELETE issues/comments/${id}`);
  await app(`DELETE ${issue}/labels/extra`);
  await app(`PUT ${issue}/labels`, { labels: ['slipway'] });
  await get(app, 'labels', `${issue}/labels`);
  await owner(`PATCH ${issue}`, { state: 'closed', state_reason: 'not_planned' });
  await owner(`PATCH ${issue}`, { state: 'open' });
}

async function issues(github) {
  const { app, outsider } = github;
  await app('POST labels', { name: 'slipway', color: '123456' });
  await app('POST labels', { name: 'slipway' });
  await outsider('POST issues', { title: 'Idea', labels: ['slipway'] });
  await conversation(github, 1);
  await get(app, 'labels/slipway', 'issues/1/events', 'issues/99');
}

async function reviews({ app, owner }, head) {
  await app('POST pulls/2/requested_reviewers', { reviewers: ['owner'] });
  await get(app, 'pulls/2/requested_reviewers', 'pulls');
  const inline = { path: 'docs/a.md', line: 1, body: 'Why?' };
  const review = (
    await owner('POST pulls/2/reviews', { event: 'REQUEST_CHANGES', commit_id: head, comments: [inline] })
  ).body;
  const { id } = (await owner('POST pulls/2/comments', { ...inline, commit_id: head })).body;
  await app(`POST pulls/2/comments/${id}/replies`, { body: 'Because.' });
  await app(`POST pulls/comments/${id}/reactions`, { content: '+1' });
  await app(`PUT pulls/2/reviews/${review.id}/dismissals`, { message: 'Revised', event: 'DISMISS' });
  await app('POST pulls/2/reviews', { event: 'APPROVE' });
  await get(app, 'pulls/2/reviews', `pulls/2/reviews/${review.id}/comments`, `pulls/comments/${id}/reactions`);
  await get(app, `pulls/2/reviews/${review.id}`, 'pulls/comments', `pulls/comments/${id}`);
}

async function pulls(github) {
  const { app, owner, propose, work, remote, tokens } = github;
  const { node_id, head } = await propose('feature', { 'docs/a.md': 'One' }, { body: 'Closes #1' });
  await app('POST pulls', { title: 'Again', head: 'feature', base: 'main' });
  await conversation(github, 2);
  await reviews(github, head.sha);
  for (const mutation of ['convertPullRequestToDraft', 'markPullRequestReadyForReview']) {
    await app('POST /graphql', {
      query: `mutation { ${mutation}(input: { pullRequestId: "${node_id}" }) { clientMutationId } }`,
    });
  }
  await work.run('switch', '-C', 'feature', 'main');
  await work.commit({ 'docs/a.md': 'Two' });
  await remote(tokens.writer, 'push', '--force', 'feature');
  await propose('other', { b: '1' });
  await owner('PUT pulls/3/merge', { merge_method: 'squash' });
  await owner('PUT pulls/2/update-branch');
  await app('GET /users/slipway%5Bbot%5D');
  const [tree, parent] = (await work.run('rev-parse', 'feature^{tree}', 'feature')).split('\n');
  await app('POST git/commits', { message: 'Signed', tree, parents: [parent] });
  await app('PATCH pulls/2', { body: 'Fixes #1' });
  await owner('PUT pulls/2/merge', { sha: head.sha });
  await owner('PUT pulls/2/merge');
  await owner('PUT pulls/2/merge');
  await app('DELETE git/refs/heads%2Ffeature');
  await get(app, 'pulls/2', 'pulls?state=all', 'pulls/2/files', 'pulls/2/comments', 'issues/2/events');
  await work.run('switch', '-c', 'with-ci', 'main');
  const sha = await work.commit({ '.github/workflows/ci.yml': 'on: push\njobs: { unit: { steps: [{ run: ls }] } }\n' });
  await remote(tokens.owner, 'push', 'with-ci');
  await github.standIn.ciIdle();
  expect((await app(`GET actions/runs?head_sha=${sha}`)).body.total_count).toBe(1);
  await propose('left-open', { c: '1' });
  await owner('PUT contents/d', { message: 'Add', content: 'MQ==', branch: 'left-open' });
  await get(app, 'pulls/2/merge', 'pulls/2/commits', 'commits', 'commits/left-open', 'compare/main...left-open');
}

async function commits({ standIn, app, bot, owner }) {
  const sha = (await app('GET git/ref/heads/main')).body.object.sha;
  const { id } = (await app('POST check-runs', { name: 'Slipway', head_sha: sha, status: 'in_progress' })).body;
  const annotations = [{ path: 'b', start_line: 1, end_line: 1, annotation_level: 'failure', message: 'Wrong' }];
  const actions = [{ label: 'Retry', description: 'Again', identifier: 'retry' }];
  await app(`PATCH check-runs/${id}`, {
    conclusion: 'failure',
    output: { title: 't', summary: 's', annotations },
    actions,
  });
  await owner(`POST check-runs/${id}/rerequest`);
  standIn.pressButton(id, 'retry');
  await bot(`POST statuses/${sha}`, { state: 'success', context: 'ci' });
  await app('GET commits/main/statuses');
  await get(app, `check-runs/${id}`, `check-runs/${id}/annotations`, 'commits/main/check-runs', 'commits/main/status');

  const deployment = (await bot('POST deployments', { ref: 'main', environment: 'preview' })).body;
  await bot(`POST deployments/${deployment.id}/statuses`, {
    state: 'success',
    environment_url: 'https://preview.invalid/',
  });
  await app('POST releases', { tag_name: 'v1.0.0', target_commitish: sha });
  await app('POST releases', { tag_name: 'v1.1.0', draft: true });
  await get(
    app,
    `deployments?sha=${sha}`,
    `deployments/${deployment.id}/statuses`,
    'releases',
    'tags',
    'branches',
    'contents/docs',
    'contents/docs/a.md',
  );

  for (const check of [undefined, 'Slipway']) {
    standIn.requireCheck('demo', check);
    await get(owner, 'branches/main', 'branches/main/protection', 'rules/branches/main');
  }
}

async function actions({ standIn, app, owner, dispatch, runReaches }) {
  const id = await dispatch();
  const run = `actions/runs/${id}`;
  await runReaches(id, 'completed');
  const [job] = (await app(`GET ${run}/jobs`)).body.jobs;
  const [artifact] = (await app(`GET ${run}/artifacts`)).body.artifacts;
  await get(app, `actions/jobs/${job.id}/logs`, `actions/artifacts/${artifact.id}/zip`);
  standIn.runner.expireArtifacts();
  standIn.runner.takeOffline();
  for (const cancel of ['cancel', 'force-cancel']) {
    await owner(`POST ${run}/rerun`);
    await app(`GET ${run}/jobs`);
    await app(`POST ${run}/${cancel}`);
    await app(`POST ${run}/${cancel}`);
  }
  const workflow = 'actions/workflows/slipway.yml';
  await app(`POST ${workflow}/dispatches`, { ref: 'main', inputs: { order: '1-2', hash: 'abc' } });
  await get(app, workflow, `${workflow}/runs`, 'actions/runs', `actions/artifacts/${artifact.id}/zip`);
  await app(`DELETE actions/artifacts/${artifact.id}`);
}

async function upheavals({ standIn, app }) {
  await standIn.renameDefaultBranch('demo', 'trunk');
  standIn.renameRepository('demo', 'renamed');
  await app('GET issues');
  standIn.suspendInstallation();
  standIn.unsuspendInstallation();
  standIn.removeInstallation();
}

test("every route and webhook of the stand-in agrees with GitHub's description", async () => {
  const github = await hosted({ action: UPLOADING_ACTION });
  const { exchanges, problems } = audit(github.standIn);
  for (const tour of [registration, issues, pulls, commits, actions, upheavals]) await tour(github);

  const succeeded = (kind) =>
    new Set(exchanges.filter((it) => it.kind === kind && it.status < 400).map(({ route }) => route));
  const webhooks = Object.entries(WEBHOOKS).flatMap(([event, names]) =>
    names.map((name) => (name ? `${event}.${name}` : event)),
  );
  await eventually(() => expect(succeeded('webhook')).toEqual(new Set(webhooks)));
  expect(succeeded('rest')).toEqual(
    new Set([...Object.keys({ ...ROUTES, ...TEST_ROUTES }), 'POST /app-manifests/{code}/conversions']),
  );
  expect(problems()).toEqual([]);
});
