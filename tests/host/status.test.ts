import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { JOURNAL_REF, journalPaths } from '../../src/schema/names.ts';
import { build, newcomer } from './cli.ts';

const STATUS = {
  issue: 41,
  seq: 9,
  pullRequest: 42,
  stage: 'build',
  waitingFor: 'hold',
  holds: [{ rule: 'attempts', message: 'Three\u001b[2J attempts\nfailed', sprint: 2 }],
  decisions: [],
  spentUsd: 3.1,
  sprints: [{ sprint: 2, status: 'held', attempts: 3 }],
};

beforeAll(build);

async function shallowClone() {
  const { folder } = newcomer();
  const [origin, clone] = [folder('origin'), folder('clone')];
  await origin.git('init');
  for (const message of ['One', 'Two']) await origin.git('commit', '--allow-empty', '-m', message);
  await clone.git('clone', '--depth=1', '--origin=hub', `file://${origin.cwd}`, '.');
  await origin.git('switch', '--orphan', 'journal');
  async function publish(status) {
    origin.write({ [journalPaths.status(41)]: JSON.stringify(status) });
    await origin.git('add', '.');
    await origin.git('commit', '-m', 'Fact');
    await origin.git('update-ref', JOURNAL_REF, 'HEAD');
  }
  return { clone, inside: folder('clone/src'), publish };
}

test('follows a job from anywhere in a clone, and leaves the clone as it was', async () => {
  const { clone, inside, publish } = await shallowClone();
  const state = async () => [await clone.git('for-each-ref'), readFileSync(join(clone.cwd, '.git/shallow'), 'utf8')];
  const before = await state();

  await publish(STATUS);
  expect((await inside.slipway('status', '#41')).stdout).toMatchInlineSnapshot(`
    "#41 · PR #42 · build · held · $3.10
      sprint 2 · held · attempts: 3
    Hold (attempts, sprint 2): Three attempts failed"
  `);
  await publish({ ...STATUS, seq: 10 });
  await clone.git('gc', '--prune=now');
  const runs = await Promise.all([1, 2, 3].map(() => inside.slipway('status', '41', '--json')));
  for (const { stdout } of runs) expect(JSON.parse(stdout)).toEqual({ ...STATUS, seq: 10 });

  expect(await state()).toEqual(before);
  expect(existsSync(join(clone.cwd, '.git/FETCH_HEAD'))).toBe(false);
});

test('exits 3 only when there is no such job', async () => {
  const { clone, publish } = await shallowClone();
  expect(await clone.slipway('status', '41', '--json')).toMatchObject({ exitCode: 3, stdout: '' });
  await publish(STATUS);
  expect(await clone.slipway('status', '4')).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining('no job for issue #4'),
  });
  expect((await clone.slipway('status', 'four')).exitCode).toBe(1);

  await clone.git('remote', 'set-url', 'hub', '/no/such/repository');
  const { exitCode, stderr } = await clone.slipway('status', '41');
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/^slipway: git ls-remote failed/);
  expect(stderr).not.toMatch(/\n +at /);
});
