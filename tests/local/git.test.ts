import { expect, test } from 'vitest';
import { hosted } from './harness.ts';

test('pushes are atomic and leased, custom refs included, and any commit can be fetched by id', async () => {
  const { remote, tokens, work, app, hosted: server } = await hosted();
  const start = await work.run('rev-parse', 'HEAD');
  const next = await work.commit({ a: '1' });
  expect((await remote(tokens.reader, 'push', 'main')).stderr).toContain('403');
  expect((await remote(tokens.app, 'push', `${start}:refs/slipway/journal`)).code).toBe(0);

  const leased = (expected) =>
    remote(
      tokens.app,
      'push',
      '--atomic',
      `--force-with-lease=refs/slipway/journal:${expected}`,
      'HEAD:refs/slipway/journal',
      'HEAD:refs/heads/a/b',
    );
  expect((await leased('')).code).toBe(1);
  expect((await app('GET git/ref/heads%2Fa%2Fb')).status).toBe(404);
  expect((await leased(start)).code).toBe(0);
  expect((await app('GET git/ref/heads/a/b')).body.object.sha).toBe(next);

  const tree = await server('rev-parse', 'main^{tree}');
  const loose = await server('-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit-tree', tree, '-m', 'Loose');
  expect((await remote(tokens.reader, 'fetch', loose)).code).toBe(0);
});

test("without the permission, an App pushes no workflow but the default branch's, not even on a new ref", async () => {
  const { standIn, remote, tokens, work, propose, asApp } = await hosted();
  await work.commit({ '.github/workflows/ci.yml': 'on: push' });
  expect((await remote(tokens.app, 'push', 'main')).code).toBe(0);
  await propose('feature', { a: '1' });
  await work.run('switch', 'main');
  await work.commit({ '.github/workflows/ci.yml': 'on: pull_request' });

  standIn.setPermission('workflows');
  const { token } = (await asApp(`POST /app/installations/${standIn.app.installationId}/access_tokens`)).body;
  const push = (...specs) => remote(token, 'push', '--porcelain', '--atomic', ...specs);
  const refusal =
    '[remote rejected] (refusing to allow a GitHub App to create or update workflow `.github/workflows/ci.yml` without `workflows` permission)';
  expect((await push('main')).text()).toContain(refusal);
  expect((await remote(tokens.writer, 'push', 'main')).code).toBe(0);
  expect((await push('feature:refs/slipway/1/old')).text()).toContain(refusal);

  await work.run('switch', 'feature');
  await work.commit({ b: '1' });
  expect((await push('feature')).code).toBe(0);
  await work.run('merge', 'main', '-m', 'Merge');
  expect((await push('feature', 'feature:refs/slipway/1/new')).code).toBe(0);
});

test("a rule can require signatures, and only an App's commit that names nobody is signed", async () => {
  const { standIn, remote, tokens, work, propose, app, owner } = await hosted();
  await propose('feature', { a: '1' });
  standIn.setBranchRules('demo', '~ALL', [{ type: 'required_signatures' }]);
  expect((await owner('PUT pulls/1/merge')).body.message).toContain('verified signatures');
  await work.commit({ b: '1' });
  expect((await remote(tokens.app, 'push', 'HEAD:refs/slipway/1/a')).code).toBe(0);
  expect((await remote(tokens.app, 'push', 'feature')).stderr).toContain('verified signatures');

  const [tree, main] = (await work.run('rev-parse', 'HEAD^{tree}', 'main')).split('\n');
  const commit = { message: 'Both', tree, parents: [main] };
  const named = await app('POST git/commits', { ...commit, author: { name: 'A', email: 'a@example.com' } });
  expect(named.body.verification.verified).toBe(false);
  const { sha } = (await app('POST git/commits', commit)).body;
  await remote(tokens.app, 'fetch', sha);
  expect((await remote(tokens.app, 'push', `+${sha}:refs/heads/feature`)).code).toBe(0);
  expect((await owner('PUT pulls/1/merge')).status).toBe(200);
});

test('a renamed repository redirects, and pull requests follow a renamed default branch', async () => {
  const { standIn, app, remote, tokens, propose } = await hosted();
  await propose('feature', { a: '1' });
  await standIn.renameDefaultBranch('demo', 'trunk');
  expect((await app('GET pulls/1')).body.base).toMatchObject({ ref: 'trunk', repo: { default_branch: 'trunk' } });

  expect(standIn.renameRepository('owner/demo', 'renamed')).toBe('owner/renamed');
  const moved = await app('GET pulls/1');
  expect([moved.status, moved.headers.get('location')]).toEqual([301, `${standIn.apiUrl}/repos/owner/renamed/pulls/1`]);
  expect((await app('POST issues', { title: 'x' })).status).toBe(307);
  expect((await remote(tokens.app, 'fetch', 'HEAD')).code).toBe(0);
});

test('contents are read at any ref, and only a published release makes a tag', async () => {
  const { app, propose } = await hosted();
  await propose('a/b', { 'docs/é x.md': 'Hello' });
  const { body } = await app('GET contents/docs%2F%C3%A9%20x.md?ref=a/b');
  expect(Buffer.from(body.content, 'base64').toString()).toBe('Hello');
  expect((await app('GET contents/docs?ref=a/b')).body).toMatchObject([{ name: 'é x.md', type: 'file' }]);
  expect((await app('GET contents/')).body).toMatchObject([{ name: 'README.md' }]);
  expect((await app('GET contents/docs')).status).toBe(404);

  await app('POST releases', { tag_name: 'v1', draft: true });
  expect((await app('GET git/ref/tags/v1')).status).toBe(404);
  await app('POST releases', { tag_name: 'v1' });
  expect((await app('GET git/ref/tags/v1')).status).toBe(200);
  expect((await app('POST releases', { tag_name: 'v1' })).status).toBe(422);
});
