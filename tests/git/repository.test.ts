import { execFileSync } from 'node:child_process';
import { chmodSync, symlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { sandbox } from './sandbox.ts';

const lines = (count, word = 'line') => Array.from({ length: count }, (_, n) => `${word} ${n}\n`).join('');
const files = (record) => new Map<string, string | null>(Object.entries(record));

test('reads files, folders and ids', async () => {
  const { mirror, publish, git } = await sandbox();
  const big = lines(50_000);
  const head = await publish({ 'a.txt': 'hello', 'dir/é "q".txt': 'odd', 'dir/sub/big': big, empty: '' });

  expect(String(await mirror.read(head, 'dir/é "q".txt'))).toBe('odd');
  expect(String(await mirror.read(head, 'dir/sub/big', 3))).toBe('line');
  expect(String(await mirror.read(head, 'dir/sub/big'))).toBe(big);
  expect(String(await mirror.read(head, 'empty'))).toBe('');
  for (const path of ['dir', 'nope', 'a.txt/x', '../a.txt']) expect(await mirror.read(head, path)).toBeUndefined();
  expect(await mirror.list(head, 'dir/')).toEqual(['dir/sub/big', 'dir/é "q".txt']);
  expect(await mirror.list(head, 'nope')).toEqual([]);
  expect(await mirror.idsOf(head, ['dir', 'nope'])).toEqual([git('rev-parse', 'HEAD:dir'), undefined]);
  const snapshot = await mirror.snapshot(head);
  expect([snapshot.files.size, snapshot.files.get('a.txt'), await snapshot.read('a.txt')]).toEqual([
    4,
    '100644',
    'hello',
  ]);
});

test('a commit that is not there is an error, not a missing file', async () => {
  const { mirror } = await sandbox();
  await expect(mirror.read('1'.repeat(40), 'a')).rejects.toThrow('has not been fetched');
  await expect(mirror.mergeBase('--help', 'main')).rejects.toThrow('not a git object id');
});

test('an edit gives the tree that git itself would', async () => {
  const { mirror, publish, commit, git, gitIn, clone } = await sandbox();
  commit({ run: 'old' });
  chmodSync(join(clone, 'run'), 0o755);
  const head = await publish({ 'a.b': '1', 'gone/x/y': '2', 'lone/file': '3', 'was-file': '4', 'redo/old': '5' });
  const edits = { gone: null, 'lone/file': null, 'a/é': 'new', a0: '', run: 'new', redo: null, 'redo/new': '6' };

  const tree = await mirror.edit(head, files({ ...edits, 'was-file/now': 'x', 'a.b/none': null }));
  commit({ 'was-file': null });
  commit({ ...edits, 'was-file/now': 'x' });

  expect(tree).toBe(git('rev-parse', 'HEAD^{tree}'));
  const made = await mirror.commit({ tree, parents: [head], message: 'Edit' });
  expect(gitIn(mirror.dir, ['log', '-1', '--format=%an %P %s', made])).toBe(`Slipway ${head} Edit`);
  expect(gitIn(mirror.dir, ['fsck', '--strict', '--no-dangling', made])).toBe('');
  await expect(mirror.edit(head, files({ 'x/.GIT/config': '' }))).rejects.toThrow('not a path');
});

test('records change neither the code nor the changes', async () => {
  const { mirror, publish } = await sandbox();
  const before = await publish({ a: '1' });
  const after = await publish({ '.slipway/1/prd.md': 'PRD' });
  expect(await mirror.codeTreeOf(after)).toBe(await mirror.treeOf(before));
  expect(await mirror.changes(before, after)).toEqual([]);
  expect(await mirror.changedPaths(before, after)).toEqual(['.slipway/1/prd.md']);
});

test('changes carry lines, renames and modes, whatever .gitattributes says', async () => {
  const { mirror, publish, clone } = await sandbox();
  const before = await publish({
    '.gitattributes': '* -diff\n',
    edit: 'a\n-- b\nc\n',
    old: lines(20),
    gone: 'x\n',
    link: 'y\n',
  });
  rmSync(join(clone, 'link'));
  symlinkSync('edit', join(clone, 'link'));
  const after = await publish({
    edit: 'a\n++ B\r\nc\nd',
    old: null,
    'new\nname': `${lines(20)}end\n`,
    gone: null,
    bin: 'a\0b',
  });

  const plain = { mode: '100644', binary: false, added: [], removed: [] };
  const edited = [
    { line: 2, text: '++ B' },
    { line: 4, text: 'd' },
  ];
  expect(await mirror.changes(before, after)).toEqual([
    { ...plain, path: 'bin', status: 'added', binary: true },
    { ...plain, path: 'edit', status: 'modified', added: edited, removed: ['-- b'] },
    { ...plain, path: 'gone', status: 'deleted', mode: '000000', removed: ['x'] },
    { ...plain, path: 'link', status: 'modified', mode: '120000', added: [{ line: 1, text: 'edit' }], removed: ['y'] },
    { ...plain, path: 'new\nname', status: 'renamed', from: 'old', added: [{ line: 21, text: 'end' }] },
  ]);
});

test('a huge file cannot crowd out the lines of a small one', async () => {
  const { mirror, publish } = await sandbox();
  const before = await publish({});
  const after = await publish({ huge: '\n'.repeat(600_000), small: 'it.skip()\n' });
  expect(await mirror.changes(before, after)).toMatchObject([
    { path: 'huge', binary: true, added: [] },
    { path: 'small', binary: false, added: [{ text: 'it.skip()' }] },
  ]);
});

test('restores paths, and offers them as a patch', async () => {
  const { mirror, publish, git, gitIn, clone } = await sandbox();
  const before = await publish({ 'AGENTS.md': 'old\n', code: '1\n' });
  const after = await publish({ 'AGENTS.md': 'new\n', '.github/x': 'x\n', code: '2\n' });
  const paths = ['AGENTS.md', '.github/x'];

  expect(await mirror.changedPaths(before, await mirror.restore(after, before, paths))).toEqual(['code']);
  expect(await mirror.patch(before, after, [])).toBe('');
  git('checkout', before);
  gitIn(clone, ['apply', '--index'], await mirror.patch(before, after, paths));
  expect(git('diff', '--cached', '--name-only')).toBe('.github/x\nAGENTS.md');
});

test('merges by history or from a given base, and leaves markers in conflicts', async () => {
  const { mirror, publish } = await sandbox();
  const base = await publish({ a: 'a\n', b: 'b\n' });
  const child = async (edits, parents = [base]) =>
    mirror.commit({ tree: await mirror.edit(base, files(edits)), parents, message: 'Child' });
  const [ours, theirs, rival] = [await child({ a: 'A\n' }), await child({ b: 'B\n' }), await child({ a: 'Z\n' })];
  const orphan = await child({ b: 'B\n' }, []);
  const clean = { tree: await mirror.edit(base, files({ a: 'A\n', b: 'B\n' })), conflicts: [] };

  expect(await mirror.merge({ ours, theirs })).toEqual(clean);
  expect(await mirror.merge({ ours, theirs: orphan, base })).toEqual(clean);
  const clash = await mirror.merge({ ours, theirs: rival });
  expect(clash.conflicts).toEqual(['a']);
  expect(String(await mirror.read(clash.tree, 'a'))).toMatch(/^<{7} .*\nA\n={7}\nZ\n>{7} /);
  expect([await mirror.mergeBase(ours, theirs), await mirror.mergeBase(ours, orphan)]).toEqual([base, undefined]);
  expect([await mirror.isAncestor(base, ours), await mirror.isAncestor(ours, base)]).toEqual([true, false]);
});

test('a reader that dies fails its reads, and is replaced', async () => {
  const { mirror, publish, intercept } = await sandbox();
  const head = await publish({ a: '1' });
  mirror.objects.release();
  const restore = intercept('cat-file', 'kill -KILL $$');
  await expect(mirror.read(head, 'a')).rejects.toThrow('SIGKILL');
  restore();
  expect(String(await mirror.read(head, 'a'))).toBe('1');
});

test('running out of file descriptors fails a read, not the process', async () => {
  const { mirror, root } = await sandbox();
  const contents = `
    import { openSync } from 'node:fs';
    import { ObjectStore } from '../../src/git/object-store.ts';
    try { for (;;) openSync('/dev/null'); } catch {}
    await new ObjectStore(process.argv[2]).has('1'.repeat(40)).catch((error) => console.log(error.message));`;
  const outfile = join(root, 'starved.mjs');
  const stdin = { contents, resolveDir: import.meta.dirname };
  await build({ stdin, outfile, bundle: true, platform: 'node', format: 'esm' });
  const starved = ['-c', 'ulimit -n 64 && exec "$@"', 'sh', process.execPath, outfile, mirror.dir];
  expect(String(execFileSync('sh', starved, { stdio: 'pipe' }))).toContain('EMFILE');
});

test('a submodule is a line to compare and a conflict to report, never a file to read', async () => {
  const { mirror, remote, git } = await sandbox();
  async function pointAt(digit, ...parents) {
    git('update-index', '--add', '--cacheinfo', `160000,${digit.repeat(40)},-lib`);
    const id = git('commit-tree', git('write-tree'), '-m', 'Point', ...parents.flatMap((parent) => ['-p', parent]));
    git('push', remote.url, `${id}:refs/heads/${digit}`);
    await mirror.fetchCommits(remote, [id]);
    return id;
  }
  const base = await pointAt('1');
  const [ours, theirs] = [await pointAt('2', base), await pointAt('3', base)];
  expect(await mirror.read(ours, '-lib')).toBeUndefined();
  expect(await mirror.changes(base, ours)).toMatchObject([{ path: '-lib', mode: '160000', added: { length: 1 } }]);
  expect((await mirror.merge({ ours, theirs })).conflicts).toEqual(['-lib']);
});
