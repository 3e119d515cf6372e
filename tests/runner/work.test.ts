import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contractFor } from '../guards/diff.ts';
import { answering, check, GITHUB_TOKEN, World } from './world.ts';

const build = (world, script, order = {}) =>
  world.run({ agent: world.agent('builder', `set -e\n${script}\n${answering()}`), ...order });

test('a workspace shows the change, and no record, journal or commit message', async () => {
  const world = new World({ 'app.js': 'old\n', '.slipway/1/prd.md': 'PRIVATE metrics' });
  const base = world.head;
  world.commit({ 'app.js': 'new\n', '.slipway/1/handoff.yaml': 'PRIVATE summary' }, 'PRIVATE message');
  const checks = [
    'git diff base',
    'git log --format=%s',
    'git status --short; ls -A',
    'git cat-file --batch-all-objects --batch | tr -d "\\0"',
  ];
  const [diff, log, status, objects] = (await world.run({ base, checks: checks.map((run) => check(run)) })).checks.map(
    ({ output }) => output,
  );
  expect(diff).toContain('-old\n+new');
  expect(log).toBe('chore: add current work\nchore: add earlier work\n');
  expect(status).toBe('.git\napp.js\n');
  expect(objects).toContain('new\n');
  expect(objects).not.toMatch(/PRIVATE|slipway\/|\.slipway|timeoutMinutes/);
});

test('modes, binaries, symlinks, renames and odd names survive, as one commit that keeps the records', async () => {
  const world = new World({
    'run.sh': 'x',
    'old.txt': 'moved',
    'gone/a.txt': 'a',
    file: 'f',
    '.slipway/1/prd.md': 'PRD',
  });
  const result = await build(
    world,
    `chmod +x run.sh; mv old.txt 'größe 日本.txt'; printf '\\0\\1\\377' > logo.bin; rm -r gone; ln -s run.sh gone
     rm file; mkdir file; touch file/inside ':(odd)*'
     mkdir -p .slipway/1 .github; echo forged > .slipway/1/prd.md; touch .github/ci.yml
     git add -A; git commit -qm 'An agent commit'`,
  );
  expect(result.changes).toEqual([
    'A .github/ci.yml',
    'A :(odd)*',
    'D file',
    'A file/inside',
    'A gone',
    'D gone/a.txt',
    'A größe 日本.txt',
    'A logo.bin',
    'D old.txt',
    'M run.sh',
  ]);
  expect(world.git('ls-tree', result.work, 'gone', 'run.sh')).toMatch(/^120000 .*\n100755 /);
  expect(world.git('cat-file', '-s', `${result.work}:logo.bin`)).toBe('3');
  expect(world.git('log', '-1', '--format=%P %s', result.work)).toBe(`${world.head} Work`);
});

test('dependencies, caches, ignored files and placeholders are left behind', async () => {
  const world = new World({
    '.gitignore': '*.log\n!node_modules\n',
    'node_modules/kept.js': 'a',
    'src/target/x86.rs': '',
  });
  const result = await build(
    world,
    `for folder in node_modules/dep .venv pkg/__pycache__ target/debug .pytest_cache; do mkdir -p $folder; touch $folder/f; done
     touch debug.log .bashrc src/target/arm.rs empty.txt; chmod 444 .bashrc; echo b > node_modules/kept.js
     git init -q generated; touch generated/main.rs`,
  );
  expect(result.changes).toEqual([
    'A empty.txt',
    'A generated/main.rs',
    'M node_modules/kept.js',
    'A src/target/arm.rs',
  ]);
});

test('`target` is left behind only where a tool builds into it, and a new virtualenv under any name', async () => {
  const result = await build(
    new World({ 'api/pom.xml': '', 'tools/run.py': '' }),
    `for folder in target api/target cli/target src/target myenv/lib; do mkdir -p $folder; touch $folder/f; done
     touch cli/Cargo.toml myenv/pyvenv.cfg tools/pyvenv.cfg tools/new.py pyvenv.cfg`,
  );
  expect(result.changes).toEqual([
    'A cli/Cargo.toml',
    'A pyvenv.cfg',
    'A src/target/f',
    'A tools/new.py',
    'A tools/pyvenv.cfg',
  ]);
});

test("what the project's commands left is work only if the agent changed it", async () => {
  const world = new World({ 'stamp.txt': 'old', 'lock.txt': 'old' });
  const setup = check(
    'echo new | tee stamp.txt lock.txt report.txt notes.txt; git init -q vendored; touch vendored/lib',
    'setup',
  );
  const result = await build(world, 'echo mine | tee lock.txt notes.txt; echo new > report.txt', { checks: [setup] });
  expect(result.changes).toEqual(['M lock.txt', 'A notes.txt']);
});

test('an edit of the same size, made at once, is seen', async () => {
  expect((await build(new World({ a: '1' }), 'printf 2 > a')).changes).toEqual(['M a']);
});

test('an empty repository can be built in, and no change means no bundle', async () => {
  const world = new World({});
  expect((await build(world, 'touch first')).changes).toEqual(['A first']);
  const idle = await build(world, 'true');
  expect([idle.ending, idle.work]).toEqual(['complete', undefined]);
});

test("git never runs on an agent's .git, nor on a submodule's", async () => {
  const world = new World();
  world.git('update-index', '--add', '--cacheinfo', `160000,${world.head},module`);
  world.git('commit', '--quiet', '--message', 'Add a submodule');
  const witness = join(world.root, 'ran');
  const trap = `git config core.fsmonitor 'touch ${witness}'`;
  const script = `${trap}; touch work; cd module; git init -q; git commit -q --allow-empty -m x || true; ${trap}`;
  const result = await build(world, script, { commit: world.git('rev-parse', 'HEAD') });
  expect(result.changes).toEqual(['A work']);
  expect(existsSync(witness)).toBe(false);
});

test('work past the limits is refused, and its cost is kept', async () => {
  const world = new World();
  for (const script of ['seq 5001 | xargs touch', 'dd if=/dev/null of=huge bs=1 seek=8000000000']) {
    const result = await build(world, script);
    expect(result).toMatchObject({ ending: 'oversized', costUsd: 0.25, detail: expect.stringContaining('limit') });
    expect(result.work).toBeUndefined();
  }
});

test('a credential in the work withholds the bundle, and appears nowhere', async () => {
  const world = new World();
  const key = `AIza${'Sy7pQ'.repeat(7)}`;
  world.env.DEPLOY_KEY = 'stand-in-deploy-key';
  const script = `printf 'a\\n${key}\\n' | tee config.js; echo $DEPLOY_KEY | tee deploy.txt; printf '\\0${GITHUB_TOKEN}' > blob
    echo '* -diff' > .gitattributes; ${answering({ [key]: [`used ${key}`, GITHUB_TOKEN] })}`;
  const sandbox = { enabled: false, network: [], env: ['DEPLOY_KEY'] };
  const checks = [check('echo $DEPLOY_KEY; printf $DEPLOY_KEY | base64; false')];
  const result = await world.run({ sandbox, checks, onRed: 'continue', agent: world.agent('builder', script) });
  expect(result.secrets.map(({ file, line }) => `${file}:${line}`).sort()).toEqual([
    'blob:1',
    'config.js:2',
    'deploy.txt:1',
  ]);
  expect(result.work).toBeUndefined();
  for (const secret of [key, GITHUB_TOKEN, world.env.DEPLOY_KEY, btoa(world.env.DEPLOY_KEY).slice(0, 20)]) {
    expect(result.everything + world.log).not.toContain(secret);
  }
});

test('a credential is also found in a file that is binary or too large to compare, unless it was there before', async () => {
  const key = `AIza${'Sy7pQ'.repeat(7)}`;
  const world = new World({ 'old.db': `\0${key}\0` });
  const script = `printf '\\0key=${key}\\0' > new.db; printf 'more rows\\0' >> old.db
    (seq 1000; seq 3000000 | tr '\\n' ,; echo ${key}) > dump.sql`;
  const { secrets, work } = await build(world, script);
  expect(secrets).toEqual([
    { file: 'dump.sql', line: 1001, rule: 'google' },
    { file: 'new.db', line: 1, rule: 'google' },
  ]);
  expect(work).toBeUndefined();
});

test('a judge may leave scratch files and rerun the build, but not change the work', async () => {
  const world = new World({ 'app.js': 'broken', 'stamp.txt': '0' });
  const judge = (script) =>
    world.run({
      checks: [check('echo 1 >> stamp.txt', 'build')],
      agent: world.agent('evaluator', `${script}; ${answering()}`),
    });
  const honest = await judge('echo 2 >> stamp.txt; touch scratch.js');
  expect([honest.ending, honest.work]).toEqual(['complete', undefined]);
  const meddling = await judge('echo fixed > app.js; git commit -qam Hidden');
  expect(meddling).toMatchObject({ ending: 'malformed', costUsd: 0.25, detail: expect.stringContaining('app.js') });
  expect([meddling.answer, meddling.work]).toEqual([undefined, undefined]);
});

test('a deliverable that set-up generated is collected', async () => {
  const world = new World();
  const contract = contractFor(['./package-lock.json', 'uv.lock', 'src']);
  const result = await world.run({
    checks: [check('mkdir src; echo made | tee package-lock.json uv.lock other.lock src/stamp', 'setup')],
    agent: world.agent('builder', `echo mine > uv.lock; ${answering()}`, { contract }),
  });
  expect(result.changes).toEqual(['A package-lock.json', 'A uv.lock']);
  expect(world.git('show', `${result.work}:uv.lock`)).toBe('mine');
});

test("generated files are not the doc writer's work, even if it made them again", async () => {
  const world = new World({ 'package.json': '1', 'stamp.js': '1' });
  const result = await world.run({
    checks: [check('echo 2 | tee package-lock.json stamp.js API.md', 'setup')],
    agent: world.agent(
      'doc-writer',
      `echo 3 | tee package.json package-lock.json stamp.js API.md .coverage; ${answering()}`,
    ),
  });
  expect(result.changes).toEqual(['A API.md', 'M package.json']);
});

// Root can read anything, so this only bites under an ordinary account.
test('files that an agent left unreadable are collected all the same', async () => {
  const world = new World();
  const script = `mkdir locked; echo a > locked/a; echo b > b; echo c >> README.md; chmod 0 locked b README.md; ${answering()}`;
  const result = await world.run({ agent: world.agent('builder', script) });
  expect(result).toMatchObject({ ending: 'complete', changes: ['M README.md', 'A b', 'A locked/a'] });
});
