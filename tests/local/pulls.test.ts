import { expect, test } from 'vitest';
import { eventually, hosted, inbox } from './harness.ts';

test.each([
  ['merge', ['Merge pull request #2 from owner/feature', 'Theirs', 'Start']],
  ['squash', ['feature (#2)', 'Theirs', 'Start']],
  ['rebase', ['Change', 'Theirs', 'Start']],
])('merging by %s keeps both sides and closes the issue', async (merge_method, history) => {
  const { owner, propose, work, remote, tokens, hosted: server } = await hosted();
  await owner('POST issues', { title: 'Idea' });
  await propose('feature', { a: '1' }, { body: 'Closes #1' });
  await work.run('switch', 'main');
  await work.commit({ b: '1' }, 'Theirs');
  await remote(tokens.writer, 'push', 'main');

  expect((await owner('PUT pulls/2/merge', { merge_method, sha: 'f'.repeat(40) })).status).toBe(409);
  const { sha } = (await owner('PUT pulls/2/merge', { merge_method })).body;
  expect((await server('log', '--first-parent', '--format=%s', 'main')).split('\n')).toEqual(history);
  expect(await server('ls-tree', '--name-only', 'main')).toBe('README.md\na\nb');
  expect((await owner('GET pulls/2')).body).toMatchObject({
    merged: true,
    merge_commit_sha: sha,
    merged_by: { login: 'owner' },
    changed_files: 1,
  });
  expect((await owner('GET issues/1')).body.state).toBe('closed');
});

test('a draft, a missing required check and a conflict each stop a merge', async () => {
  const { standIn, owner, app, propose } = await hosted();
  const { node_id, head } = await propose('first', { 'README.md': 'first' }, { draft: true });
  await propose('second', { 'README.md': 'second' });
  expect((await app('POST pulls', { title: 'Again', head: 'first', base: 'main' })).status).toBe(422);
  expect((await owner('PUT pulls/1/merge')).body.message).toContain('draft');
  const query =
    'mutation($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }';
  await app('POST /graphql', { query, variables: { id: node_id } });

  expect((await app('GET rules/branches/main')).body.message).toContain('Upgrade to GitHub Pro');
  standIn.requireCheck('demo', 'Slipway');
  expect((await owner('PUT pulls/1/merge')).body.message).toContain('"Slipway" is expected');
  await app('POST check-runs', { name: 'Slipway', head_sha: head.sha, conclusion: 'neutral' });
  expect((await owner('PUT pulls/1/merge')).status).toBe(200);

  standIn.requireCheck('demo', undefined);
  expect((await app('GET pulls/2')).body).toMatchObject({ mergeable: false, mergeable_state: 'dirty' });
  expect((await owner('PUT pulls/2/merge')).status).toBe(405);
});

test('pushes move, close and merge pull requests', async () => {
  const { standIn, owner, propose, work, remote, tokens } = await hosted();
  await propose('feature', { a: '1' });
  const { names } = await inbox(standIn);
  const pull = async () => (await owner('GET pulls/1')).body;

  const sha = await work.commit({ a: '2' });
  await remote(tokens.writer, 'push', 'feature', 'HEAD:refs/slipway/quiet');
  expect((await pull()).head.sha).toBe(sha);
  await remote(tokens.writer, 'push', ':feature');
  expect(await pull()).toMatchObject({ state: 'closed', merged: false });
  expect((await owner('PATCH pulls/1', { state: 'open' })).status).toBe(422);
  await remote(tokens.writer, 'push', 'feature');
  await owner('PATCH pulls/1', { state: 'open' });
  await remote(tokens.writer, 'push', 'feature:main');
  expect(await pull()).toMatchObject({ merged: true, merged_by: { login: 'writer' } });

  const actions = ['synchronize', 'closed', 'reopened', 'closed'];
  await eventually(() => expect(names()).toEqual(actions.flatMap((action) => ['push', `pull_request.${action}`])));
});

test('reviews start threads on lines of the diff, which can be answered and resolved', async () => {
  const { app, reader, propose } = await hosted();
  await propose('feature', { 'README.md': 'one\n2\nthree\n' });
  const review = (line) =>
    reader('POST pulls/1/reviews', {
      event: 'REQUEST_CHANGES',
      comments: [1, line].map((at) => ({ path: 'README.md', line: at, body: 'Why?' })),
    });
  expect((await app('POST pulls/1/reviews', { event: 'APPROVE' })).status).toBe(422);
  expect((await review(9)).status).toBe(422);
  const { id } = (await review(2)).body;
  const [, comment] = (await app(`GET pulls/1/reviews/${id}/comments`)).body;
  expect(comment.diff_hunk).toMatch(/-two\n\+2$/);
  await app(`POST pulls/1/comments/${comment.id}/replies`, { body: 'Because.' });

  const query = `query($after: String) { repository(owner: "owner", name: "demo") { pullRequest(number: 1) {
    reviewThreads(first: 1, after: $after) { nodes { id isResolved comments(first: 100) { nodes { body } } } } } } }`;
  const threads = async (after) =>
    (await app('POST /graphql', { query, variables: { after } })).body.data.repository.pullRequest.reviewThreads;
  const { pageInfo } = await threads(null);
  expect(pageInfo.hasNextPage).toBe(true);
  const [thread] = (await threads(pageInfo.endCursor)).nodes;
  expect(thread.comments.nodes).toMatchObject([
    { line: 2, databaseId: comment.id },
    { author: { login: 'slipway', __typename: 'Bot' } },
  ]);

  const resolve = {
    query: 'mutation($input: ResolveReviewThreadInput!) { resolveReviewThread(input: $input) { thread { id } } }',
    variables: { input: { threadId: thread.id } },
  };
  expect((await reader('POST /graphql', resolve)).body.errors).toMatchObject([{ type: 'FORBIDDEN' }]);
  await app('POST /graphql', resolve);
  expect((await threads(pageInfo.endCursor)).nodes[0].isResolved).toBe(true);
  expect((await app(`PUT pulls/1/reviews/${id}/dismissals`, { message: 'Revised' })).body.state).toBe('DISMISSED');
});
