import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Cache } from '../../src/runner/workspace/cache.ts';
import { build, outputs } from './checkout.ts';
import { check, World, writeFiles } from './world.ts';

/** A released project with an older job's records, and two commits of this job on top. */
function released(branch = 'main') {
  const world = new World({ 'app.js': 'one\n' });
  world.git('tag', '--annotate', '--message', 'First', 'v1.0.0');
  const commit = world.commit({ 'app.js': 'one\ntwo\n', '.slipway/9/prd.md': 'Older' }, 'Add a second line');
  const base = world.commit({ 'first.js': '', '.slipway/1/prd.md': 'PRIVATE metrics' }, 'PRIVATE message');
  world.commit({ 'second.js': '', '.slipway/1/handoff.yaml': 'PRIVATE summary' }, 'PRIVATE message');
  world.git('tag', '--annotate', '--message', 'PRIVATE tag', 'preview');
  return { world, order: { base, upstream: { branch, commit } } };
}

test("a workspace has the default branch's history and tags, and the job's changes on top", async () => {
  const { world, order } = released();
  const seen = {
    'git describe --tags | cut -d- -f1,2': 'v1.0.0-3',
    'git log --format=%s origin/main': 'Add a second line\nChange',
    'git blame --porcelain app.js | grep ^summary': 'summary Change\nsummary Add a second line',
    'git merge-base origin/main HEAD': order.upstream.commit,
    'git diff --name-status origin/main...HEAD': 'A\tfirst.js\nA\tsecond.js',
    'git diff --name-status base': 'A\tsecond.js',
    'git status --short; git ls-files; git fsck --no-dangling': 'app.js\nfirst.js\nsecond.js',
  };
  expect(await outputs(world, Object.keys(seen), order)).toEqual(Object.values(seen));
});

test("no ref or object holds the job's messages, its records or the journal, even on a warm runner", async () => {
  const { world, order } = released();
  await world.run(order);
  const commands = ['git tag', 'git cat-file --batch-all-objects --batch | tr -d "\\0"'];
  const [tags, objects] = await outputs(world, commands, order);
  expect(tags).toBe('v1.0.0');
  expect(objects).toContain('Add a second line');
  expect(objects).not.toMatch(/PRIVATE|timeoutMinutes/);
});

test('the commits on top are conventional, signed off by their author, and no older than their parent', async () => {
  const { world, order } = released();
  const commands = [
    'git log --format="%s|%(trailers:key=Signed-off-by,valueonly)%an <%ae>" origin/main..',
    'git log -3 --format=%ct',
  ];
  const [log, dates] = await outputs(world, commands, order);
  expect(log).toMatch(/^(chore: [a-z ]+\|(.+)\n\2\n?){2}$/);
  expect(new Set(dates.split('\n')).size).toBe(1);
});

test('before the job has changed any code, HEAD is the real commit, and a new tag is seen', async () => {
  const world = new World({ 'app.js': '', '.slipway/9/prd.md': 'Older' });
  const order = { upstream: { branch: 'main', commit: world.head } };
  world.commit({ '.slipway/1/prd.md': 'PRD' });
  expect(await outputs(world, ['git status --short; git rev-parse HEAD'], order)).toEqual([order.upstream.commit]);
  world.git('tag', '--annotate', '--message', 'Second', 'v2.0.0', order.upstream.commit);
  expect(await outputs(world, ['git describe --dirty'], order)).toEqual(['v2.0.0']);
});

test.each(['work', 'work/1.x', 'base', 'größe/"#1"'])('the default branch may be called %s', async (branch) => {
  const { world, order } = released(branch);
  world.git('tag', 'base', 'v1.0.0');
  const commands = [`git diff --name-only 'origin/${branch}...HEAD'`, 'git diff --name-only base'];
  expect(await outputs(world, commands, order)).toEqual(['first.js\nsecond.js', 'second.js']);
});

test('history is fetched once, by several runners at a time, and later only what is new', async () => {
  const { world, order } = released();
  const runs = [1, 2, 3].map(() =>
    world.dispatch({ ...order, checks: [check('git fsck --no-dangling; git describe')] }),
  );
  const entries = ['', '~1', '~2'].flatMap((age) => {
    const commit = `refs/slipway/journal${age}`;
    const paths = world.git('ls-tree', '-r', '--name-only', commit).split('\n');
    return paths.map((path) => [path, world.git('show', `${commit}:${path}`)]);
  });
  world.journal(Object.fromEntries(entries));
  for (const { checks } of await Promise.all(runs.map((run) => world.carryOut(run))))
    expect(checks[0].output).toMatch(/^v1.0.0-3-\w+\n$/);

  const mirrors = join(new Cache(runs[0].env).root, 'mirrors');
  const files = () => readdirSync(mirrors, { recursive: true }).filter((file) => file.endsWith('.pack'));
  const packs = files();
  const [own] = await outputs(world, ['git verify-pack -v ../history/objects/pack/*.idx | grep -c " commit "'], order);
  expect([own, files()]).toEqual(['2', packs]);

  const upstream = { branch: 'main', commit: world.commit({ 'later.js': '' }) };
  expect(await outputs(world, ['git fsck --no-dangling; git rev-list --count HEAD'], { upstream })).toEqual(['5']);
});

test('files that do not convert back to their blobs are no part of the work, unless they are edited', async () => {
  const world = new World({
    'crlf.txt': 'a\r\nb\r\n',
    'edited.txt': 'a\r\n',
    'mixed.bat': 'a\r\nb\n',
    'id.c': '$Id: 1234 $\n',
    'wide.rc': Buffer.from('\uFEFFwide\n', 'utf16le'),
    'broken.rc': Buffer.from([0xff, 0x41, 0x42]),
    'later.md': 'a\r\n',
  });
  const attributes = '*.txt text\n*.bat text eol=crlf\n*.c ident\n*.rc working-tree-encoding=UTF-16\n';
  world.git('update-index', '--assume-unchanged', ...world.git('ls-files').split('\n'));
  world.commit({ '.gitattributes': attributes });
  expect(world.git('diff', '--name-only', 'HEAD^', 'HEAD')).toBe('.gitattributes');

  const script = `touch -t 203001010000 *; echo b >> edited.txt; echo '*.md text' >> .gitattributes`;
  for (const checks of [[], [check('touch -t 202001010000 *', 'setup')]]) {
    expect((await build(world, script, { checks })).changes).toEqual(['M .gitattributes', 'M edited.txt']);
  }
});

// `slipway local` may be given a shallow clone.
test('a history that is cut short is shown as far as it goes', async () => {
  const { world, order } = released();
  world.git('tag', 'v1.1.0', order.upstream.commit);
  writeFiles(world.repo, { '.git/shallow': `${order.upstream.commit}\n` });
  const commands = ['git log --format=%s origin/main', 'git describe --tags --abbrev=0'];
  for (const _ of ['cold', 'warm'])
    expect(await outputs(world, commands, order)).toEqual(['Add a second line', 'v1.1.0']);
});
