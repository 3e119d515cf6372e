import { expect, test } from 'vitest';
import { hosted } from './harness.ts';

const messages = (commits) => commits.map(({ commit }) => commit.message);
const base64 = (text) => Buffer.from(text).toString('base64');

test("a pull request's files have patches and renames, and its commits can be listed and compared", async () => {
  const { owner, propose, work, remote, tokens } = await hosted();
  await propose('a/b', { 'notes é.md': 'diff --git a b\n', 'logo.png': '\0' });
  await work.run('mv', 'README.md', 'ABOUT.md');
  const sha = await work.commit({ 'z.txt': 'last\n' }, 'Move');
  await remote(tokens.writer, 'push', 'a/b');
  const get = async (path, headers?) => (await owner(`GET ${path}`, undefined, headers)).body;

  const files = await get('pulls/1/files');
  expect(files.map((file) => [file.filename, file.status, file.previous_filename, file.patch])).toEqual([
    ['ABOUT.md', 'renamed', 'README.md', undefined],
    ['logo.png', 'added', undefined, undefined],
    ['notes é.md', 'added', undefined, '@@ -0,0 +1 @@\n+diff --git a b'],
    ['z.txt', 'added', undefined, '@@ -0,0 +1 @@\n+last'],
  ]);
  expect(await get('pulls/1', { accept: 'application/vnd.github.diff' })).toMatch(/^diff --git[^]*\+last\n$/);
  expect(await get('pulls/1')).toMatchObject({ changed_files: 4, additions: 2, deletions: 0, commits: 2 });
  expect(messages(await get('pulls/1/commits'))).toEqual(['Change', 'Move']);
  expect(messages(await get('commits?sha=a/b&per_page=2'))).toEqual(['Move', 'Change']);
  expect(messages(await get('commits?sha=a/b&path=logo.png'))).toEqual(['Change']);
  expect(await get('commits/a/b')).toMatchObject({ sha, files: [{ filename: 'ABOUT.md' }, { additions: 1 }] });
  expect(await get('commits/main')).toMatchObject({ parents: [], files: [{ filename: 'README.md', additions: 3 }] });
  expect(await get('compare/main...a/b')).toMatchObject({ status: 'ahead', ahead_by: 2, behind_by: 0, files });
  expect(await get('compare/a/b...main')).toMatchObject({ status: 'behind', behind_by: 2, files: [] });
  expect(await get('branches')).toMatchObject([{ name: 'a/b', commit: { sha } }, { name: 'main' }]);

  expect((await owner('GET pulls/1/merge')).status).toBe(404);
  await owner('PUT pulls/1/merge');
  expect((await owner('GET pulls/1/merge')).status).toBe(204);
  expect(messages(await get('pulls/1/commits'))).toEqual(['Change', 'Move']);
});

test('a tag is listed with its commit, even when it is annotated', async () => {
  const { owner, work, remote, tokens } = await hosted();
  await work.run('tag', '--annotate', '--message=One', 'v1');
  await remote(tokens.writer, 'push', 'v1');
  const sha = await work.run('rev-parse', 'HEAD');
  expect((await owner('GET tags')).body).toMatchObject([{ name: 'v1', commit: { sha } }]);
});

test('a file is edited through the API by someone who has seen it, and the pull request follows', async () => {
  const { writer, reader, propose, hosted: server } = await hosted();
  await propose('feature', { 'docs/a.md': 'One' });
  const change = { message: 'Edit', content: base64('Two'), branch: 'feature' };
  const { sha } = (await writer('GET contents/docs/a.md?ref=feature')).body;

  expect((await writer('PUT contents/docs/a.md', change)).status).toBe(422);
  expect((await writer('PUT contents/docs/a.md', { ...change, sha: 'f'.repeat(40) })).status).toBe(409);
  expect((await writer('PUT contents/docs', change)).status).toBe(422);
  expect((await reader('PUT contents/docs/a.md', { ...change, sha })).status).toBe(403);
  expect((await writer('PUT contents/docs/a.md', { ...change, sha })).status).toBe(200);
  const { status, body } = await writer('PUT contents/b.md', change);

  expect([status, await server('show', 'feature:docs/a.md')]).toEqual([201, 'Two']);
  expect((await writer('GET pulls/1')).body).toMatchObject({ head: { sha: body.commit.sha }, commits: 3 });
});

test('a branch with no history in common opens no pull request, and closes its own', async () => {
  const { owner, propose, work, remote, tokens } = await hosted();
  const { head } = await propose('feature', { a: '1' });
  await work.run('switch', '--orphan', 'apart');
  await work.commit({ b: '1' });
  await remote(tokens.writer, 'push', '--force', 'apart', 'apart:feature');

  expect((await owner('POST pulls', { title: 'Apart', head: 'apart', base: 'main' })).status).toBe(422);
  expect((await owner('GET pulls/1')).body).toMatchObject({ state: 'closed', merged: false, head: { sha: head.sha } });
});

test('a revision is no branch, a stray % is no crash, and a missing route says whose fault that is', async () => {
  const { owner } = await hosted();
  expect((await owner('GET branches/main~0')).status).toBe(404);
  expect((await owner('GET contents/100%.md')).status).toBe(404);
  expect(await owner('GET milestones')).toMatchObject({
    status: 404,
    body: { message: 'Not Found: the stand-in does not serve GET /repos/owner/demo/milestones' },
  });
});

test('labels, reviews and their comments can be read back one by one', async () => {
  const { owner, propose } = await hosted();
  await propose('feature', { a: '1' });
  const names = async (...request) => (await owner(...request)).body.map(({ name }) => name);
  await owner('POST issues/1/labels', { labels: ['a', 'b'] });
  expect(await names('PUT issues/1/labels', { labels: ['B', 'c'] })).toEqual(['b', 'c']);
  expect([await names('GET issues/1/labels'), await names('GET labels')]).toEqual([
    ['b', 'c'],
    ['a', 'b', 'c'],
  ]);

  const comments = [{ path: 'a', line: 1, body: 'Why?' }];
  const { body: review } = await owner('POST pulls/1/reviews', { event: 'COMMENT', comments });
  expect((await owner(`GET pulls/1/reviews/${review.id}`)).body).toEqual(review);
  const [comment] = (await owner('GET pulls/comments')).body;
  expect((await owner(`GET pulls/comments/${comment.id}`)).body).toMatchObject({ body: 'Why?' });
});
