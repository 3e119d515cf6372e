import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sha256 } from '../../src/schema/hash.ts';
import { formatPointer } from '../../src/schema/lfs.ts';
import { has } from '../support/needs.ts';
import { addSubmodules, build, library, outputs, serveGit } from './checkout.ts';
import { World } from './world.ts';

const PATTERN = '*.bin filter=lfs diff=lfs merge=lfs -text\n';
const KEY = `AIza${'Sy7pQ'.repeat(7)}`;
const pointerTo = (content) => formatPointer({ oid: sha256(content), size: Buffer.byteLength(content) });

async function withLfs(large, files = {}) {
  const pointers = Object.entries(large).map(([path, content]) => [path, pointerTo(content)]);
  const world = new World({ '.gitattributes': PATTERN, ...Object.fromEntries(pointers), ...files });
  const github = await serveGit(world.root, Object.values(large));
  world.env.GITHUB_SERVER_URL = github.url;
  return Object.assign(world, { github });
}

function withoutGitLfs(world) {
  const bin = join(world.root, 'bin');
  mkdirSync(bin);
  for (const name of ['git', 'find', 'du', 'ps'])
    symlinkSync(execFileSync('which', [name]).toString().trim(), join(bin, name));
  vi.stubEnv('PATH', bin);
  onTestFinished(() => void vi.unstubAllEnvs());
  return world;
}

test('without git-lfs, a repository that uses it stops before any agent', async () => {
  const world = withoutGitLfs(new World({ 'art/.gitattributes': PATTERN }));
  const detail = expect.stringContaining('git-lfs is not on');
  expect(await build(world, 'touch work')).toMatchObject({ ending: 'environment', costUsd: 0, detail });
});

test('without git-lfs, any other repository works, even if the work brings its first pattern', async () => {
  const world = withoutGitLfs(new World({ '.gitattributes': `# ${PATTERN}` }));
  const { work } = await build(world, `printf '${PATTERN}' > .gitattributes; printf first > a.bin`);
  expect(world.git('show', `${work}:a.bin`)).toBe(pointerTo('first').trim());
});

describe.skipIf(!has('git-lfs'))('with git-lfs', () => {
  test('a workspace has the content, and its own git takes that for unchanged', async () => {
    const commands = ['cat a.bin', 'touch a.bin; git status --short', 'rm a.bin; git checkout -q a.bin; cat a.bin'];
    expect(await outputs(await withLfs({ 'a.bin': 'content' }), commands)).toEqual(['content', '', 'content']);
  });

  test('new and changed files leave as pointers with their objects, and untouched ones stay as they are', async () => {
    const world = await withLfs({ 'same.bin': 'same', 'changed.bin': 'old' }, { 'raw.bin': 'committed raw' });
    const script =
      'touch -t 203001010000 *.bin; printf new > changed.bin; printf added > größe.bin; ln -s same.bin link.bin';
    const { order, work, changes } = await build(world, script);
    expect(changes).toEqual(['M changed.bin', 'A größe.bin', 'A link.bin']);
    expect(world.git('show', `${work}:link.bin`)).toBe('same.bin');
    for (const [path, content] of Object.entries({ 'changed.bin': 'new', 'größe.bin': 'added' })) {
      expect(world.git('show', `${work}:${path}`)).toBe(pointerTo(content).trim());
      expect(readFileSync(join(world.root, 'uploads', order, 'lfs', sha256(content)), 'utf8')).toBe(content);
    }
  });

  test('the secret scan and the size limit apply to the content', async () => {
    const world = await withLfs({ 'old.bin': `${KEY}\n` });
    const leaked = await build(world, `echo more rows >> old.bin; echo ${KEY} > new.bin`);
    expect(leaked.secrets).toEqual([{ file: 'new.bin', line: 1, rule: 'google' }]);
    expect(leaked.everything).not.toContain(KEY);
    expect((await build(world, 'dd if=/dev/null of=old.bin bs=1 seek=200000000')).ending).toBe('oversized');
  });

  test('a missing object stops the order, unless `.lfsconfig` leaves it out', async () => {
    const world = await withLfs({}, { 'lost.bin': pointerTo('lost') });
    const detail = expect.stringContaining(sha256('lost'));
    expect(await build(world, 'true')).toMatchObject({ ending: 'environment', costUsd: 0, detail });
    world.commit({ '.lfsconfig': '[lfs]\nfetchexclude = lost.bin\n' });
    expect(await outputs(world, ['cat lost.bin'])).toEqual([pointerTo('lost').trim()]);
  });

  test('a server that `.lfsconfig` names hears nothing', async () => {
    const world = await withLfs({ 'a.bin': 'content' });
    const other = await serveGit(world.home);
    world.commit({ '.lfsconfig': `[lfs]\nurl = ${other.url}/lfs\n[remote "origin"]\nlfsurl = ${other.url}/lfs\n` });
    const { changes } = await build(world, 'cp a.bin copy.txt; echo more >> a.bin');
    expect([changes, other.requests]).toEqual([['M a.bin', 'A copy.txt'], []]);
  });

  test('objects are downloaded once, and the token goes to the batch API alone', async () => {
    const world = await withLfs({ 'a.bin': 'content' });
    for (const _ of ['cold', 'warm']) await outputs(world, ['grep content a.bin']);
    expect(world.github.requests.filter(({ path }) => /lfs|large/.test(path))).toEqual([
      { path: '/acme/app.git/info/lfs/objects/batch', authorization: expect.stringMatching(/^Basic /) },
      { path: `/large/${sha256('content')}`, authorization: undefined },
    ]);
  });

  test("a submodule's files have their content too", async () => {
    const world = await withLfs({ 'a.bin': 'content' });
    const { head } = await library(world.root, 'lib', { '.gitattributes': PATTERN, 'b.bin': pointerTo('content') });
    const modules = { lib: { url: '../lib', commit: head } };
    const commit = await addSubmodules(world.git.bind(world), world.commit.bind(world), modules);
    expect(await outputs(world, ['cat lib/b.bin'], { commit })).toEqual(['content']);
  });
});
