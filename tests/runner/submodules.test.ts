import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../local/harness.ts';
import { addSubmodules, build, gitmodules, library, outputs, serveGit } from './checkout.ts';
import { answering, check, GITHUB_TOKEN, World, writeFiles } from './world.ts';

async function served() {
  const world = new World();
  const github = await serveGit(world.root);
  world.env.GITHUB_SERVER_URL = github.url;
  async function add(modules) {
    const write = (files) => world.commit(files);
    world.head = await addSubmodules((...args) => world.git(...args), write, modules);
  }
  return { world, github, add };
}

async function withLibrary() {
  const { world, add } = await served();
  const inner = await library(world.root, 'inner', { 'inner.txt': 'inner' });
  const nested = { inner: { url: '../inner.git', commit: inner.head } };
  const lib = await library(world.root, 'lib', { 'lib.txt': 'lib', '.gitignore': '*.o\n' }, nested);
  await lib.commit({ 'lib.txt': 'newer' });
  await add({
    'vendor/lib': { url: '../lib.git', commit: lib.head },
    big: { url: '../big', commit: lib.head, update: 'none' },
  });
  return world;
}

test('submodules are checked out at their commits, at any depth, unless `update = none`', async () => {
  const commands = [
    'cat vendor/lib/lib.txt vendor/lib/inner/inner.txt; ls -A big',
    'git submodule update --quiet --init --recursive vendor && git status --short',
    'git submodule status --recursive vendor/lib | cut -c1,43- | cut -d"(" -f1',
  ];
  expect(await outputs(await withLibrary(), commands)).toEqual(['libinner', '', ' vendor/lib \n vendor/lib/inner']);
});

test('a check that is tried again has its submodules afresh', async () => {
  const world = await withLibrary();
  const spoil = `cat vendor/lib/inner/inner.txt >> ${world.root}/seen; rm -r vendor/lib/inner; false`;
  await world.run({ checks: [check(spoil)] });
  expect(readFileSync(join(world.root, 'seen'), 'utf8')).toBe('inner'.repeat(3));
});

test("the token goes to the repository's own host, also for an SSH URL, and neither elsewhere nor into the workspace", async () => {
  const { world, github, add } = await served();
  const elsewhere = scratch();
  const other = await serveGit(elsewhere);
  const [ours, theirs] = [
    await library(world.root, 'ours', { a: 'ours' }),
    await library(elsewhere, 'theirs', { a: 'theirs' }),
  ];
  await add({
    scp: { url: 'git@127.0.0.1:acme/ours.git', commit: ours.head },
    ssh: { url: 'ssh://git@127.0.0.1:22/acme/ours.git', commit: ours.head },
    other: { url: `${other.url}/acme/theirs.git`, commit: theirs.head },
  });
  const encoded = btoa(`x-access-token:${GITHUB_TOKEN}`);
  const commands = ['cat scp/a ssh/a other/a', `! grep -rl -e ${GITHUB_TOKEN} -e ${encoded} .`];
  expect(await outputs(world, commands)).toEqual(['oursourstheirs', '']);
  const sent = ({ requests }) => [...new Set(requests.map(({ authorization }) => authorization))];
  expect([sent(github), sent(other)]).toEqual([[`Basic ${encoded}`], [undefined]]);
});

test.each(['file://ROOT/acme/lib.git', 'ROOT/acme/lib.git', 'ext::true', 'git@example.invalid:acme/lib.git'])(
  'the URL %s is not followed',
  async (url) => {
    const { world, add } = await served();
    const { head } = await library(world.root, 'lib', { a: '' });
    await add({ lib: { url: url.replace('ROOT', world.root), commit: head } });
    const detail = expect.stringMatching(/The submodule lib [^]*Only https/);
    expect(await build(world, 'true')).toMatchObject({ ending: 'environment', costUsd: 0, detail });
  },
);

test('an unreachable submodule stops the order before any agent, until the default branch leaves it out', async () => {
  const { world, add } = await served();
  const modules = { private: { url: '../absent.git', commit: world.head } };
  await add(modules);
  const order = { commit: world.head, upstream: { branch: world.git('branch', '--show-current'), commit: world.head } };
  const witness = join(world.root, 'called');
  const detail = expect.stringMatching(/The submodule private [^]*update = none[^]*absent\.git\/' not found/);
  expect(await build(world, `touch ${witness}`, order)).toMatchObject({ ending: 'environment', costUsd: 0, detail });
  expect(existsSync(witness)).toBe(false);

  mkdirSync(join(world.repo, 'private'));
  world.commit({ '.gitmodules': gitmodules({ private: { ...modules.private, update: 'none' } }) });
  expect(await build(world, 'touch work', order)).toMatchObject({ ending: 'complete', changes: ['A work'] });
});

test("an agent's edits inside a submodule are refused by name, and the rest of its work is kept", async () => {
  const world = await withLibrary();
  const script = 'touch work big/a vendor/lib/lib.o; echo x > vendor/lib/lib.txt; rm vendor/lib/inner/inner.txt';
  expect(await build(world, script)).toMatchObject({
    ending: 'malformed',
    detail: expect.stringContaining('big/a, vendor/lib/lib.txt, vendor/lib/inner/inner.txt.'),
    changes: ['A work'],
  });
  const judge = world.agent('evaluator', `echo x > vendor/lib/lib.txt; ${answering()}`);
  expect(await world.run({ agent: judge })).toMatchObject({ ending: 'malformed' });
});

test("what the project's commands build inside a submodule is nobody's edit", async () => {
  const make = 'date >> vendor/lib/lib.txt; touch vendor/lib/built';
  const result = await build(await withLibrary(), `${make} vendor/lib/a.o work`, { checks: [check(make, 'setup')] });
  expect(result).toMatchObject({ ending: 'complete', changes: ['A work'] });
});

test("a symlink in a submodule's place is not followed", async () => {
  const world = await withLibrary();
  const outside = join(world.root, 'outside');
  writeFiles(outside, { 'lib/.git/kept': '' });
  await build(world, 'true', { checks: [check(`rm -rf vendor; ln -s ${outside} vendor`, 'setup')] });
  expect(existsSync(join(outside, 'lib/.git/kept'))).toBe(true);
});
