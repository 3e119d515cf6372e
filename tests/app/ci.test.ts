import { expect, test } from 'vitest';
import { observeNewHead } from '../../src/app/observe/ci.ts';
import { hasCiFailed, inspectCi } from '../../src/app/operations/ci.ts';
import { ciOf } from '../../src/pipeline/tasks/ship.ts';
import { fakeKey } from '../guards/diff.ts';
import { World } from '../simulation/world.ts';
import { APP } from './github.ts';
import { testApp } from './harness.ts';

/** A job whose head has just been pushed. */
async function pushed(files = {}) {
  const app = await testApp({ files });
  const job = new World().start();
  job.ledger.base = app.main;
  Object.assign(job.ledger.head, { commit: app.main, at: new Date().toISOString() });
  function ciAfter(seconds) {
    app.sleep(seconds);
    return inspectCi(app.passNow({ refs: new Map([['refs/heads/slipway/issue-1', app.main]]) }), job);
  }
  return { ...app, ciAfter };
}

test("CI is waited for until it appears, ends and has been quiet, and Slipway's own checks are not CI", async () => {
  const { github, main, ciAfter } = await pushed({ '.github/workflows/ci.yml': 'on: pull_request\n' });
  github.addCheck(main, 'Slipway', 'success', { app: APP.id });
  expect(await ciAfter(30)).toBe('pending');
  github.addCheck(main, 'lint', 'success');
  expect(await ciAfter(5)).toBe('pending');
  expect(await ciAfter(10)).toEqual({
    proof: 'ci',
    rows: [{ name: 'ci', status: 'pass', detail: 'lint' }],
    findings: [],
  });

  github.addCheck(main, 'test');
  expect(await ciAfter(60)).toBe('pending');
  expect(await ciAfter(3600)).toEqual({ stuck: 'Still pending after an hour: test.' });
});

test('a failure becomes a finding with its log, less credentials, and one without a log needs a person', async () => {
  const { github, main, ciAfter } = await pushed();
  const key = fakeKey('ghp_', 36);
  github.addCheck(main, 'test', 'failure', { log: `expected 2, got 3\ntoken = ${key}` });
  const inspected = await ciAfter(1);
  expect(inspected).toMatchObject({
    rows: [{ status: 'fail' }],
    findings: [{ title: 'CI fails: test', detail: expect.stringContaining('expected 2, got 3') }],
  });
  expect(JSON.stringify(inspected)).not.toContain(key);

  github.statuses.push({ context: 'deploy', state: 'error', updated_at: new Date().toISOString() });
  expect(await ciAfter(1)).toEqual({ stuck: 'deploy failed, and left no log to give a builder.' });
});

test.each(['cancelled', 'timed_out', 'action_required'])(
  'a check that ended as %s has not passed',
  async (conclusion) => {
    const { github, main, ciAfter } = await pushed();
    github.addCheck(main, 'lint', 'success');
    github.addCheck(main, 'test', conclusion);
    expect(await ciAfter(60)).toEqual({ stuck: 'test failed, and left no log to give a builder.' });
  },
);

test('a merge is judged by the failures before it, and a cancelled check is none', async () => {
  const { github, main, sleep, passNow } = await pushed();
  github.addCheck(main, 'lint', 'cancelled');
  expect(await hasCiFailed(passNow(), main)).toBe(false);

  const mergedAt = new Date().toISOString();
  sleep(1);
  github.addCheck(main, 'test', 'failure');
  expect(await hasCiFailed(passNow(), main, mergedAt)).toBe(false);
  expect(await hasCiFailed(passNow(), main)).toBe(true);
});

test.each([
  ['pass', undefined],
  ['not-applicable', 'PASS'],
])('after a new commit of the same code, CI that was %s has the verdict %s', async (status, verdict) => {
  const world = new World();
  world.inspector = (_job, _task, { kind }) =>
    kind === 'ci' ? { proof: 'ci', rows: [{ name: 'ci', status, detail: '' }], findings: [] } : undefined;
  const job = world.start({ route: 'build' });
  await world.until(job, 'ship');
  observeNewHead(job);
  expect(ciOf(job)?.verdict).toBe('PASS');

  world.push(job, {});
  observeNewHead(job);
  expect(ciOf(job)?.verdict).toBe(verdict);
});
