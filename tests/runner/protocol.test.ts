import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { runContextFrom } from '../../src/runner/start/run-context.ts';
import { Cache } from '../../src/runner/workspace/cache.ts';
import { answering, check, World } from './world.ts';

function spending(world) {
  const witness = join(world.root, 'spent');
  const order = {
    checks: [check(`touch ${witness}`)],
    agent: world.agent('builder', `touch ${witness}; ${answering()}`),
  };
  return { order, spent: () => existsSync(witness) };
}

function workspaceIsReady({ env }) {
  const work = join(new Cache(env).root, 'work');
  return vi.waitUntil(
    () =>
      existsSync(work) && readdirSync(work).some((name) => existsSync(join(work, name, 'work/workspace/.git/index'))),
    { timeout: 60_000 },
  );
}

test('nothing runs until the journal names this run', async () => {
  const world = new World();
  const { order, spent } = spending(world);
  const run = world.dispatch(order, null);
  const running = world.carryOut(run);
  await workspaceIsReady(run);
  expect(spent()).toBe(false);
  run.bind({ run: 7, attempt: 1 });
  expect(await running).toMatchObject({ order: run.id, ending: 'complete', costUsd: 0.25 });
  expect(readdirSync(join(new Cache(run.env).root, 'work'))).toEqual([]);
});

test.each([
  ['another run', { run: 8, attempt: 1 }],
  ['another attempt', { run: 7, attempt: 2 }],
])('an order bound to %s spends and uploads nothing', async (_name, binding) => {
  const world = new World();
  const { order, spent } = spending(world);
  expect(await world.carryOut(world.dispatch(order, binding))).toBeUndefined();
  expect(spent()).toBe(false);
});

test('an order withdrawn during the wait spends and uploads nothing', async () => {
  const world = new World();
  const { order, spent } = spending(world);
  const run = world.dispatch(order, null);
  const running = world.carryOut(run);
  await workspaceIsReady(run);
  world.journal({});
  expect(await running).toBeUndefined();
  expect(await world.carryOut(run)).toBeUndefined();
  expect(spent()).toBe(false);
});

test('an order that differs from the dispatched hash is refused', async () => {
  const world = new World();
  const run = world.dispatch();
  run.inputs.hash = '0'.repeat(64);
  await expect(world.carryOut(run)).rejects.toThrow('not the one that was dispatched');
});

test('a dispatch by hand is told what is wrong', () => {
  expect(() => runContextFrom(() => '../x', {}, {})).toThrow(/for the Slipway App[^]*order/);
});

test('an order from a newer App says how to upgrade', async () => {
  const result = await new World().run({ format: 99 });
  expect(result).toMatchObject({ ending: 'unequipped', costUsd: 0, detail: expect.stringContaining('slipway init') });
});

test('a result whose upload failed is replayed without a second model call', async () => {
  const world = new World();
  const lost = world.dispatch({ agent: world.agent('builder', `echo paid > work.txt; ${answering()}`) });
  await expect(world.carryOut(lost, { deliver: () => Promise.reject(new Error('quota')) })).rejects.toThrow('quota');

  const retry = { resumes: [lost.id], agent: world.agent('builder', 'exit 1') };
  expect(await world.run(retry)).toMatchObject({
    order: '1-2',
    replays: '1-1',
    ending: 'complete',
    costUsd: 0.25,
    changes: ['A work.txt'],
  });

  world.commit({ 'later.txt': '' });
  expect(await world.run(retry)).toMatchObject({ ending: 'malformed' });
});

test('three runners share one mirror at once', async () => {
  const world = new World();
  const commits = ['a', 'b', 'c'].map((name) => world.commit({ 'name.txt': name }));
  const runs = commits.map((commit) =>
    world.dispatch({ commit, base: commits[0], checks: [check('cat name.txt; git fsck --no-dangling')] }),
  );
  const entries = ['', '~1', '~2'].flatMap((age) => {
    const commit = `refs/slipway/journal${age}`;
    return world
      .git('ls-tree', '-r', '--name-only', commit)
      .split('\n')
      .map((path) => [path, world.git('show', `${commit}:${path}`)]);
  });
  world.journal(Object.fromEntries(entries));
  const results = await Promise.all(runs.map((run) => world.carryOut(run)));
  expect(results.map(({ checks }) => `${checks[0].status} ${checks[0].output}`)).toEqual([
    'passed a',
    'passed b',
    'passed c',
  ]);
});

test('the mirror takes neither history nor what it already has', async () => {
  const world = new World({ 'old.txt': 'forgotten' });
  const forgotten = world.git('rev-parse', 'HEAD:old.txt');
  const many = Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`src/${n}.txt`, `file ${n}`]));
  world.commit({ ...many, 'old.txt': null });
  await world.run();
  world.commit({ 'src/0.txt': 'changed' });
  const run = world.dispatch();
  await world.carryOut(run);

  const mirrors = join(new Cache(run.env).root, 'mirrors');
  const objects = join(mirrors, readdirSync(mirrors)[0], 'objects');
  expect(readdirSync(join(objects, 'pack')).filter((name) => name.endsWith('.pack'))).toHaveLength(1);
  expect(world.git('verify-pack', '-v', join(objects, 'pack', readdirSync(join(objects, 'pack'))[0]))).not.toContain(
    forgotten,
  );
});

test('doctor inspects the runner', async () => {
  const world = new World();
  world.install('claude', 'echo "1.0.0 (Claude Code)"');
  world.inputs['anthropic-api-key'] = 'stand-in-model-key';
  const engines = ['claude', { command: ['no-such-agent'] }];
  const { diagnoses } = await world.run({ doctor: { engines, keyPath: join(world.repo, 'README.md') } });
  expect(Object.fromEntries(diagnoses.map(({ name, status }) => [name, status]))).toEqual({
    'Action version': 'ok',
    'Claude Code credential': 'ok',
    'Claude Code': 'warn',
    'Agent program': 'fail',
    Sandbox: 'warn',
    Browser: expect.any(String),
    'Runner git': 'ok',
    'App key': 'fail',
  });
  expect(diagnoses.filter(({ status, fix }) => status !== 'ok' && !fix)).toEqual([]);
});

test("the doctor warns of one of GitHub's runners that has no job hook", async () => {
  const world = new World();
  const diagnosis = async () =>
    (await world.run({ doctor: { engines: [] } })).diagnoses.find(({ name }) => name === 'Other workflows');
  expect(await diagnosis()).toBeUndefined();
  world.env.RUNNER_ENVIRONMENT = 'self-hosted';
  expect(await diagnosis()).toMatchObject({ status: 'warn', fix: expect.stringContaining('slipway runner') });
});
