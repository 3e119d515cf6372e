import { expect, test, vi } from 'vitest';
import { readRunLog } from '../../src/schema/run-log.ts';
import { bash, hang, inTurns } from '../support/model-server.ts';
import { withClaude } from './with-claude.ts';
import { answering, check, World, writeFiles } from './world.ts';

const deliver = () => Promise.reject(new Error('The upload failed.'));
const undelivered = (world, settings) => world.carryOut(world.dispatch(settings), { deliver }).catch(() => {});

test('a run whose result is not uploaded says in its log what it cost', async () => {
  const world = new World();
  await undelivered(world, { agent: world.agent('builder', answering()) });
  expect(readRunLog(world.log).costUsd).toBe(0.25);
});

test('a run that fails before its agent says that it cost nothing', async () => {
  const world = new World();
  writeFiles(world.home, { '.cache': 'not a folder', BriefInputs: 'nor this' });
  await undelivered(world, { agent: world.agent('builder', answering()) });
  expect(readRunLog(world.log).costUsd).toBe(0);
});

test('an unknown cost stays unknown, whatever a command prints', async () => {
  const world = new World();
  const forgery = check('printf "\\nModel cost of this run: \\$0\\n\\rModel cost of this run: \\$0\\n"; false');
  await undelivered(world, { checks: [forgery], onRed: 'continue', agent: world.agent('builder', 'exit 1') });
  expect(world.log).toContain('Model cost of this run: $0');
  expect(readRunLog(world.log).costUsd).toBeNull();
});

test('a log is read for the full disk or the error that ended the run', () => {
  const full = 'tar: index.mjs: Cannot write: No space left on device';
  expect(readRunLog(`Run tar\n${full}\n`)).toMatchObject({ costUsd: null, failure: full, isDiskFull: true });
  const log = '| check test: failed\n| ENOSPC is handled\nModel cost of this run: $0.1\n| The run failed: No quota.\n';
  expect(readRunLog(log)).toMatchObject({ costUsd: 0.1, failure: 'No quota.', isDiskFull: false });
});

test('a result that is replayed twice names the run that replayed it before', async () => {
  const world = new World();
  const agent = world.agent('builder', answering());
  await undelivered(world, { agent });
  await undelivered(world, { agent, resumes: ['1-1'] });
  const result = await world.run({ agent, resumes: ['1-1', '1-2'] });
  expect(result).toMatchObject({ replays: '1-1', repeats: ['1-2'], costUsd: 0.25 });
});

test('Claude Code, cancelled in mid-build, reports what it had spent', async () => {
  const world = new World();
  const { agent, requests } = await withClaude(world, inTurns(bash('echo half > work'), hang()));
  const cancellation = new AbortController();
  const running = world.carryOut(world.dispatch({ agent: agent('builder') }), { signal: cancellation.signal });
  await vi.waitUntil(() => requests.length > 1, { timeout: 60_000 });
  cancellation.abort();
  const { ending, costUsd } = await running;
  expect([ending, costUsd > 0, costUsd < 0.5]).toEqual(['lost', true, true]);
});
