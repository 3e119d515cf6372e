import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Mirror } from '../../src/git/mirror.ts';
import { sandbox } from './sandbox.ts';

const MAIN = 'refs/heads/main';
const JOURNAL = 'refs/slipway/journal';

test('fetches exactly the refs asked for, as they are now', async () => {
  const { mirror, remote, commit, git } = await sandbox();
  expect(await mirror.fetch(remote, [MAIN])).toEqual(new Map());
  const head = commit({ a: '1' });
  git('tag', '-a', 'v1.0.0', '-m', 'Release');
  const refs = [MAIN, 'refs/heads/main-2', `refs/heads/x/${MAIN}`, 'refs/slipway/1/a'];
  git('push', '--tags', remote.url, ...refs.map((ref) => `HEAD:${ref}`));

  expect(Object.fromEntries(await mirror.fetch(remote, [MAIN, 'refs/slipway/*']))).toEqual({
    [MAIN]: head,
    'refs/slipway/1/a': head,
  });
  expect(String(await mirror.read(head, 'a'))).toBe('1');
  expect(await mirror.tags(remote)).toEqual(['v1.0.0']);
  git('push', remote.url, ':refs/slipway/1/a');
  expect(await mirror.fetch(remote, ['refs/slipway/*'])).toEqual(new Map());
});

test('fetches single commits, and names those that cannot be had', async () => {
  const { mirror, remote, commit, git } = await sandbox();
  const older = commit({ a: '1' });
  commit({ a: '2' });
  git('push', remote.url, 'main');
  expect(await mirror.fetchCommits(remote, ['1'.repeat(40), older])).toEqual(['1'.repeat(40)]);
  expect(String(await mirror.read(older, 'a'))).toBe('1');
});

test('one stale lease moves nothing', async () => {
  const { mirror, remote, publish } = await sandbox();
  const first = await publish({ a: '1' });
  const second = await publish({ a: '2' });
  const mine = await mirror.commit({ tree: first, parents: [first], message: 'Mine' });
  const journal = { ref: JOURNAL, to: mine, from: null };

  expect(await mirror.push(remote, [journal, { ref: MAIN, to: mine, from: first }])).toEqual({
    ok: false,
    reason: 'stale',
  });
  expect(await mirror.push(remote, [{ ref: MAIN, to: mine, from: null }])).toEqual({ ok: false, reason: 'stale' });
  expect(await mirror.fetch(remote, ['refs/*'])).toEqual(new Map([[MAIN, second]]));
  expect(await mirror.push(remote, [journal, { ref: MAIN, to: mine, from: second }])).toEqual({ ok: true });
  const forced = [
    { ref: MAIN, to: first },
    { ref: JOURNAL, to: null },
    { ref: 'refs/slipway/never', to: null },
  ];
  expect(await mirror.push(remote, forced)).toEqual({ ok: true });
  expect(await mirror.fetch(remote, ['refs/*'])).toEqual(new Map([[MAIN, first]]));
});

test('of two racing pushes, one wins and the other is stale', async () => {
  const { mirror, remote, publish } = await sandbox();
  const head = await publish({});
  const outcomes = await Promise.all(
    ['A', 'B'].map(async (message) => {
      const to = await mirror.commit({ tree: head, parents: [head], message });
      return mirror.push(remote, [{ ref: MAIN, to, from: head }]);
    }),
  );
  expect(outcomes).toEqual(expect.arrayContaining([{ ok: true }, { ok: false, reason: 'stale' }]));
});

test.each([
  ['update', `[ "$1" != refs/heads/pr ] || { echo "no workflows permission"; exit 1; }`],
  ['pre-receive', 'echo "no workflows permission for refs/heads/pr."; exit 1'],
])('a refusal by the %s hook names only the culprit', async (hook, script) => {
  const { mirror, remote, publish } = await sandbox();
  const to = await publish({});
  mkdirSync(join(remote.url, 'hooks'));
  writeFileSync(join(remote.url, 'hooks', hook), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  expect(
    await mirror.push(remote, [
      { ref: JOURNAL, to },
      { ref: 'refs/heads/pr', to },
    ]),
  ).toEqual({
    ok: false,
    reason: 'refused',
    refs: ['refs/heads/pr'],
    detail: expect.stringContaining('no workflows permission'),
  });
});

test('a branch whose name is in the way is a refusal, not a race to run again', async () => {
  const { mirror, remote, publish, git } = await sandbox();
  const to = await publish({});
  git('push', remote.url, 'HEAD:refs/heads/slipway');
  const branch = 'refs/heads/slipway/issue-1';
  expect(
    await mirror.push(
      remote,
      [JOURNAL, branch].map((ref) => ({ ref, to, from: null })),
    ),
  ).toEqual({
    ok: false,
    reason: 'refused',
    refs: [branch],
    detail: expect.stringContaining("'refs/heads/slipway' exists"),
  });
});

test('a remote that cannot be reached throws', async () => {
  const { mirror, remote, publish } = await sandbox();
  const to = await publish({});
  rmSync(remote.url, { recursive: true });
  await expect(mirror.push(remote, [{ ref: JOURNAL, to }])).rejects.toThrow('git push failed');
  await expect(mirror.fetchCommits(remote, ['1'.repeat(40)])).rejects.toThrow('git fetch failed');
});

test('carries on after being deleted', async () => {
  const { mirror, remote, publish } = await sandbox();
  const head = await publish({ a: '1' });
  rmSync(mirror.dir, { recursive: true });
  await mirror.fetch(remote, [MAIN]);
  expect(String(await mirror.read(head, 'a'))).toBe('1');
});

test('carries on after a power cut left an empty object', async () => {
  const { mirror, remote, publish } = await sandbox();
  const head = await publish({ a: '1' });
  const to = await mirror.commit({ tree: head, parents: [head], message: 'Cut' });
  await mirror.push(remote, [{ ref: MAIN, to }]);
  writeFileSync(join(mirror.dir, 'objects', to.slice(0, 2), to.slice(2)), '');

  const restarted = await Mirror.open(mirror.dir);
  await restarted.fetch(remote, [MAIN]).catch(() => restarted.fetch(remote, [MAIN]));
  expect(String(await restarted.read(to, 'a'))).toBe('1');
});

test('carries on after an object is spoilt while it runs', async () => {
  const { mirror, remote, publish } = await sandbox();
  const head = await publish({ a: '1' });
  const to = await mirror.commit({ tree: head, parents: [head], message: 'Spoilt' });
  writeFileSync(join(mirror.dir, 'objects', to.slice(0, 2), to.slice(2)), '');
  await expect(mirror.push(remote, [{ ref: JOURNAL, to }])).rejects.toThrow('is empty');
  expect(await mirror.objects.has(head)).toBe(false);
  await mirror.fetch(remote, [MAIN]);
  expect(String(await mirror.read(head, 'a'))).toBe('1');
});

test.each([
  ['empty', (bytes) => bytes.subarray(0, 0)],
  ['zeroed', (bytes) => bytes.fill(0)],
  ['cut short', (bytes) => bytes.subarray(0, -8)],
])('carries on after a power cut left a file %s under a whole commit', async (_, damage) => {
  const { mirror, remote, publish } = await sandbox();
  const head = await publish({});
  const tree = await mirror.edit(head, new Map([['a', 'a line that was being written']]));
  const to = await mirror.commit({ tree, parents: [head], message: 'Cut' });
  await mirror.push(remote, [{ ref: MAIN, to }]);
  const [blob] = await mirror.idsOf(to, ['a']);
  const file = join(mirror.dir, 'objects', blob.slice(0, 2), blob.slice(2));
  writeFileSync(file, damage(readFileSync(file)));

  const restarted = await Mirror.open(mirror.dir);
  await restarted.fetch(remote, [MAIN]);
  expect(String(await restarted.read(to, 'a'))).toBe('a line that was being written');
});

test('a restart keeps a mirror that is whole', async () => {
  const { mirror, publish } = await sandbox();
  const head = await publish({});
  const unpushed = await mirror.commit({ tree: head, parents: [head], message: 'Kept' });
  expect(await (await Mirror.open(mirror.dir)).objects.has(unpushed)).toBe(true);
});

test('tidying drops what is long unused and what a crash left, and keeps the rest', async () => {
  const { mirror, remote, publish, git } = await sandbox();
  const abandoned = await publish({ a: '1' });
  await mirror.fetchCommits(remote, [abandoned]);
  git('checkout', '--orphan', 'fresh');
  const head = await publish({ a: '2' });
  const litter = ['packed-refs.lock', 'gc.pid', 'objects/pack/tmp_pack_x', 'scratch/x'].map((path) =>
    join(mirror.dir, path),
  );
  for (const path of litter) writeFileSync(path, '');
  for (const path of readdirSync(mirror.dir, { recursive: true }))
    utimesSync(join(mirror.dir, String(path)), 1000, 1000);

  const restarted = await Mirror.open(mirror.dir);
  await restarted.fetch(remote, [MAIN]);
  await restarted.tidy();

  expect(litter.filter(existsSync)).toEqual([]);
  expect([await restarted.objects.has(abandoned), await restarted.objects.has(head)]).toEqual([false, true]);
});

test("git reaches GitHub through the machine's proxy", async () => {
  const { mirror } = await sandbox();
  const tunnels = [];
  const proxy = createServer().on('connect', ({ url }, socket) => tunnels.push(url) && socket.destroy());
  const port = await listening(proxy);
  for (const name of ['HTTPS_PROXY', 'https_proxy']) vi.stubEnv(name, `http://127.0.0.1:${port}`);
  for (const name of ['NO_PROXY', 'no_proxy']) vi.stubEnv(name, '');
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(mirror.fetch({ url: `https://127.0.0.1:${port}/a.git`, token: 'unused' }, [MAIN])).rejects.toThrow(
    'unable',
  );
  expect(tunnels).toEqual([`127.0.0.1:${port}`]);
});

test('a large push is sent whole, and not in chunks', async () => {
  const { mirror } = await sandbox();
  const posts = [];
  const offer = `${'0'.repeat(40)} capabilities^{}\0report-status atomic\n`;
  const server = createServer((request, response) => {
    if (request.method === 'POST') posts.push(request.headers);
    response.writeHead(posts.length > 0 ? 400 : 200, {
      'content-type': 'application/x-git-receive-pack-advertisement',
    });
    const refs = `001f# service=git-receive-pack\n0000${(offer.length + 4).toString(16).padStart(4, '0')}${offer}0000`;
    request.resume().on('end', () => response.end(refs));
  });
  const remote = { url: `http://127.0.0.1:${await listening(server)}/a.git`, token: 'unused' };
  const tree = await mirror.edit(undefined, new Map([['picture', randomBytes(2_000_000)]]));
  const to = await mirror.commit({ tree, parents: [], message: 'Large' });
  await expect(mirror.push(remote, [{ ref: JOURNAL, to }])).rejects.toThrow('HTTP 400');
  expect(Number(posts[0]['content-length'])).toBeGreaterThan(2_000_000);
});

async function listening(server) {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return server.address().port;
}
