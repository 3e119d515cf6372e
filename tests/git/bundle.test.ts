import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { importWork } from '../../src/git/bundle.ts';
import { BUNDLE_REF } from '../../src/schema/result.ts';
import { sandbox } from './sandbox.ts';

const TEXT = Array.from({ length: 500 }, (_, n) => `line ${n}\n`).join('');

async function runner() {
  const world = await sandbox();
  const { git, gitIn, clone, root, mirror } = world;
  const parent = await world.publish({ text: TEXT });
  const object = (type, bytes) => gitIn(clone, ['hash-object', '-w', '--literally', '-t', type, '--stdin'], bytes);
  const tree = (entries) =>
    object(
      'tree',
      Buffer.concat(entries.flatMap(([label, id]) => [Buffer.from(`${label}\0`, 'latin1'), Buffer.from(id, 'hex')])),
    );
  function bundle(commit, ...extra) {
    git('update-ref', BUNDLE_REF, commit);
    git('bundle', 'create', join(root, 'work.bundle'), BUNDLE_REF, `^${parent}`, ...extra);
    return readFileSync(join(root, 'work.bundle'));
  }
  async function refusalOf(bytes) {
    const outcome = await importWork(mirror, bytes, parent);
    return outcome.ok ? 'accepted' : outcome.detail;
  }
  const refusalOfTree = (id) => refusalOf(bundle(git('commit-tree', id, '-p', parent, '-m', 'Work')));
  return { ...world, parent, object, tree, bundle, refusalOf, refusalOfTree };
}

const numbered = (count, mode, id) =>
  Array.from({ length: count }, (_, n) => [`${mode} ${String(n).padStart(5, '0')}`, id]);

test('imports one commit, twice over, and writes no ref', async () => {
  const { mirror, parent, commit, bundle, gitIn } = await runner();
  const refs = gitIn(mirror.dir, ['for-each-ref']);
  const work = commit({ text: `${TEXT}more\n`, 'dir/new': 'new', empty: '' });
  const bytes = bundle(work);
  expect(await importWork(mirror, bytes, parent)).toEqual({ ok: true, commit: work });
  expect(await importWork(mirror, bytes, parent)).toEqual({ ok: true, commit: work });
  expect(String(await mirror.read(work, 'text'))).toBe(`${TEXT}more\n`);
  expect(gitIn(mirror.dir, ['for-each-ref'])).toBe(refs);
});

test('refuses any other history, and lets none of it in', async () => {
  const { mirror, parent, commit, bundle, git, refusalOf } = await runner();
  const first = commit({ a: '1' });
  expect(await refusalOf(bundle(first, 'main'))).toContain('no other ref');
  expect(await refusalOf(bundle(commit({ a: '2' })))).toContain('exactly one commit');
  expect(await refusalOf(bundle(git('commit-tree', `${parent}^{tree}`, '-m', 'Orphan')))).toContain('only parent');
  expect(await mirror.objects.has(first)).toBe(false);
});

test('refuses bytes that are no bundle, or half of one', async () => {
  const { commit, bundle, refusalOf } = await runner();
  const bytes = bundle(commit({ a: TEXT.toUpperCase() }));
  expect(await refusalOf(Buffer.alloc(0))).toContain('not a git bundle');
  expect(await refusalOf(bytes.subarray(0, -100))).toContain('malformed');
  expect(await refusalOf(bytes.subarray(0, -5))).toContain('Git rejects');
});

test.each([
  ['index-pack', 'kill -KILL $$', 'SIGKILL'],
  ['index-pack', 'echo "fatal: Too many open files" >&2; exit 128', 'Too many open files'],
  ['cat-file --batch-all-objects', 'kill -TERM $$', 'SIGTERM'],
])('trouble on the host is never blamed on the work: %s, %s', async (command, script, cause) => {
  const { mirror, parent, commit, bundle, intercept } = await runner();
  const work = commit({ a: '1' });
  const bytes = bundle(work);
  const restore = intercept(command, script);
  await expect(importWork(mirror, bytes, parent)).rejects.toThrow(cause);
  restore();
  expect(await importWork(mirror, bytes, parent)).toEqual({ ok: true, commit: work });
});

test('refuses paths that no checkout should have', async () => {
  const { object, tree, refusalOfTree } = await runner();
  const blob = object('blob', 'x');
  for (const name of ['.git', '.GiT', 'git~1', '..', 'a/b']) {
    expect(await refusalOfTree(tree([['40000 dir', tree([[`100644 ${name}`, blob]])]]))).toContain('Git rejects');
  }
  expect(
    await refusalOfTree(
      tree([
        ['100644 a', blob],
        ['100644 a', blob],
      ]),
    ),
  ).toContain('Git rejects');
  expect(await refusalOfTree(tree([['100644 \xff', blob]]))).toContain('not UTF-8');
});

test('counts files and bytes as a checkout would', async () => {
  const { object, tree, refusalOfTree } = await runner();
  const blob = object('blob', 'x');
  // Each tree also deletes the one file there was.
  expect(await refusalOfTree(tree(numbered(4999, '100644', blob)))).toBe('accepted');
  expect(await refusalOfTree(tree(numbered(5000, '100644', blob)))).toContain('5000 changed files');
  expect(await refusalOfTree(tree(numbered(101, '100644', object('blob', Buffer.alloc(2 ** 20)))))).toContain('100 MB');

  let folders = tree([]);
  for (let depth = 0; depth < 5; depth++) folders = tree(numbered(10, '40000', folders));
  expect(await refusalOfTree(folders)).toContain('5000 changed files');
});

test('refuses a small delta that asks for gigabytes', async () => {
  const { parent, refusalOf } = await runner();
  const delta = Buffer.from([1, 0x80, 0x80, 0x80, 0x80, 0x10]);
  const entry = [Buffer.from([0x70 | delta.length]), Buffer.from(parent, 'hex'), deflateSync(delta)];
  const pack = Buffer.concat([Buffer.from('PACK\0\0\0\x02\0\0\0\x01'), ...entry]);
  const header = Buffer.from(`# v2 git bundle\n${parent} ${BUNDLE_REF}\n\n`);
  expect(await refusalOf(Buffer.concat([header, pack, createHash('sha1').update(pack).digest()]))).toContain('100 MB');
});
