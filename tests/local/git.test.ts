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

test('the App cannot bring in a change to a workflow, even by merging one that is already there', async () => {
  const { remote, tokens, work, propose, app, owner } = await hosted();
  await propose('feature', { a: '1' });
  await work.run('switch', 'main');
  await work.commit({ '.github/workflows/ci.yml': 'on: push' });
  const refusal =
    '[remote rejected] (refusing to allow a GitHub App to create or update workflow `.github/workflows/ci.yml` without `workflows` permission)';
  expect((await remote(tokens.app, 'push', '--porcelain', 'main')).text()).toContain(refusal);
  expect((await remote(tokens.writer, 'push', 'main')).code).toBe(0);

  await work.commit({ b: '1' });
  expect((await remote(tokens.app, 'push', 'HEAD:refs/heads/after')).code).toBe(0);

  await work.run('switch', 'feature');
  await work.run('merge', 'main~1', '-m', 'Merge');
  expect(
    (await remote(tokens.app, 'push', '--porcelain', '--atomic', 'feature', 'main:refs/slipway/journal')).text(),
  ).toContain(refusal);
  expect((await app('GET git/ref/slipway/journal')).status).toBe(404);
  expect((await app('PUT pulls/1/update-branch')).status).toBe(403);
  expect((await owner('PUT pulls/1/update-branch')).status).toBe(202);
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
