import { describe, expect, test } from 'vitest';
import { observeNewHead } from '../../src/app/observe/ci.ts';
import { handleCommand } from '../../src/app/observe/commands.ts';
import { hasCiFailed, inspectCi } from '../../src/app/operations/ci.ts';
import { record } from '../../src/pipeline/ledger/job.ts';
import { hold } from '../../src/pipeline/ledger/waits.ts';
import { ciOf } from '../../src/pipeline/tasks/ship.ts';
import { parseCommand } from '../../src/schema/parse/command.ts';
import { fakeKey } from '../guards/diff.ts';
import { OWNER, World, WRITER } from '../simulation/world.ts';
import { APP } from './github.ts';
import { testApp } from './harness.ts';

/** A job whose head has just been pushed. */
async function pushed(files = {}, config = {}) {
  const app = await testApp({ files });
  const job = new World(config).start();
  job.ledger.base = app.main;
  Object.assign(job.ledger.head, { commit: app.main, pushed: true, at: new Date().toISOString() });
  function ciAfter(seconds) {
    app.sleep(seconds);
    return inspectCi(app.passNow({ refs: new Map([['refs/heads/slipway/issue-1', app.main]]) }), job);
  }
  /** Resolves to the answer, if there is one. */
  async function waive(check, { person = OWNER, at = new Date().toISOString() } = {}) {
    const { seq, notices } = job.ledger;
    const command = parseCommand(`/slipway waive ${check}`)!;
    await handleCommand(app.passNow(), job, { source: `comment:${seq}`, command, person, at });
    return notices.find((notice) => notice.seq > seq)?.notice;
  }
  const addStatus = (context, state, rest = {}) =>
    app.github.statuses.push({ context, state, updated_at: new Date().toISOString(), ...rest });
  return { ...app, job, ciAfter, waive, addStatus };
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
  expect(await ciAfter(3600)).toEqual({ stuck: expect.stringContaining('Still pending after an hour: test.') });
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
    expect(await ciAfter(60)).toEqual({ stuck: expect.stringContaining('test failed, and left no log') });
  },
);

test('a merge is judged by the failures before it, and a cancelled check is none', async () => {
  const { github, main, job, sleep, passNow } = await pushed();
  github.addCheck(main, 'lint', 'cancelled');
  expect(await hasCiFailed(passNow(), job)).toBe(false);

  const mergedAt = new Date().toISOString();
  sleep(1);
  github.addCheck(main, 'test', 'failure');
  expect(await hasCiFailed(passNow(), job, mergedAt)).toBe(false);
  expect(await hasCiFailed(passNow(), job)).toBe(true);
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

const outcomeOf = (found) => found.rows?.[0].status ?? (found.stuck ? 'stuck' : found);

test.each([
  ['a failure that has since passed', [['failure'], ['success']], 'pass'],
  ['a pass that has since failed', [['success'], ['failure']], 'fail'],
  ['a cancelled run and its successor', [['cancelled'], ['success']], 'pass'],
  ["a run cancelled by another event's", [['success'], ['cancelled', { event: 'push' }]], 'pass'],
  ['a pass, then a run that was cancelled', [['success'], ['cancelled']], 'stuck'],
  ['a failure on another event', [['failure', { event: 'push' }], ['success']], 'fail'],
  ['a failure in another workflow', [['failure', { workflow_id: 2 }], ['success']], 'fail'],
  ['a failure, then a run that skipped everything', [['failure'], ['skipped']], 'fail'],
  [
    'an older run that failed when it was run again',
    [['failure', { run_started_at: '2099-01-01T00:00:00Z' }], ['success']],
    'fail',
  ],
])('of runs on one commit with the same job name, %s', async (_, runs, outcome) => {
  const { github, main, ciAfter } = await pushed();
  for (const [conclusion, rest] of runs)
    github.addCheck(main, 'unit', conclusion, { suite: github.addCiRun(conclusion, rest), log: 'Its log' });
  expect(outcomeOf(await ciAfter(60))).toBe(outcome);
});

test.each([
  ['failure', 'unit (22)', 'fail'],
  ['cancelled', 'unit', 'stuck'],
])('a job that ended in %s still counts if the newer run only skipped it', async (conclusion, name, outcome) => {
  const { github, main, ciAfter } = await pushed();
  function run(ending, jobs) {
    const suite = github.addCiRun(ending);
    for (const [job, result] of Object.entries(jobs)) github.addCheck(main, job, result, { suite, log: 'Its log' });
  }
  run(conclusion, { title: 'success', [name]: conclusion });
  run('success', { title: 'success', unit: 'skipped' });
  expect(outcomeOf(await ciAfter(60))).toBe(outcome);

  run('success', { title: 'success', [name]: 'success' });
  run('success', { title: 'success', unit: 'skipped' });
  expect(outcomeOf(await ciAfter(60))).toBe('pass');
});

test('a newer run that has no job yet is waited for, and has not passed if it never gets one', async () => {
  const { github, main, ciAfter } = await pushed();
  github.addCheck(main, 'unit', 'success', { suite: github.addCiRun('success') });
  github.addCiRun();
  expect(await ciAfter(600)).toBe('pending');
  Object.assign(github.ciRuns[1], { status: 'completed', conclusion: 'startup_failure' });
  expect(await ciAfter(1)).toEqual({ stuck: expect.stringContaining('CI: startup_failure') });
});

describe('setting a check aside', () => {
  test("`ship.ignoreChecks` takes names and globs, and never Slipway's name", async () => {
    const ignoreChecks = ['codecov*', 'e2e (a.b)', 'Slip*'];
    const { job, ciAfter, addStatus, passNow } = await pushed({}, { ship: { ignoreChecks } });
    addStatus('codecov/patch', 'failure');
    addStatus('e2e (a.b)', 'pending');
    addStatus('unit', 'success');
    expect((await ciAfter(60)).rows).toEqual([
      { name: 'ci', status: 'pass', detail: 'unit', setAside: [{ name: 'codecov/patch' }, { name: 'e2e (a.b)' }] },
    ]);
    expect(await hasCiFailed(passNow(), job)).toBe(false);

    addStatus('e2e (axb)', 'failure');
    addStatus('Slipway / sprint 1', 'failure');
    expect((await ciAfter(1)).stuck).toMatch(/^e2e \(axb\), Slipway \/ sprint 1 failed/);
  });

  test('a waiver covers that reporter on that code, and nothing else', async () => {
    const { github, main, job, ciAfter, waive, addStatus } = await pushed();
    addStatus('Vercel', 'failure', { description: 'No access', target_url: 'https://vercel.test/1' });
    expect((await ciAfter(60)).stuck).toContain('Vercel: No access https://vercel.test/1');
    expect(await waive('Vercel')).toBeUndefined();
    expect((await ciAfter(60)).rows).toMatchObject([
      { status: 'not-applicable', setAside: [{ name: 'Vercel', by: 'owner' }] },
    ]);

    github.addCheck(main, 'Vercel', 'failure', { log: 'A namesake' });
    expect(outcomeOf(await ciAfter(1))).toBe('fail');
    github.checks.length = 0;
    job.ledger.head.code = 'other code';
    expect(outcomeOf(await ciAfter(1))).toBe('stuck');
  });

  test('a job that was skipped beside a failure which is set aside has not passed', async () => {
    const { github, main, ciAfter, waive } = await pushed({}, { ship: { ignoreChecks: ['title'] } });
    const suite = github.addCiRun('failure');
    github.addCheck(main, 'title', 'failure', { suite, log: 'Its log' });
    github.addCheck(main, 'unit', 'skipped', { suite, log: 'Its log' });
    expect((await ciAfter(60)).stuck).toContain('unit: skipped');
    await waive('unit');
    expect((await ciAfter(1)).rows).toMatchObject([{ setAside: [{ name: 'unit', by: 'owner' }, { name: 'title' }] }]);
  });

  test('a waiver is no answer to a workflow that has not run', async () => {
    const workflow = { '.github/workflows/e2e.yml': 'on: { push: { paths: [src/**] } }\n' };
    const { git, job, ciAfter, waive, addStatus, passNow } = await pushed({ ...workflow, 'src/list.js': 'list\n' });
    const base = await git.publish({ 'src/list.js': null });
    Object.assign(job.ledger, { base, withheldFrom: [{}] });
    job.now = new Date();
    addStatus('Vercel', 'failure');
    const askAgain = async () => record(job, ...hold(job.ledger, { rule: 'ci', detail: (await ciAfter(600)).stuck }));
    await askAgain();
    await waive('Vercel');
    expect((await ciAfter(600)).stuck).toContain('filters pushes by path');

    await askAgain();
    await handleCommand(passNow(), job, { source: 'retry', command: parseCommand('/slipway retry')!, person: OWNER });
    expect(outcomeOf(await ciAfter(1))).toBe('not-applicable');
  });

  test("only an approver waives, and only someone else's check that they saw had not passed", async () => {
    const { job, sleep, waive, addStatus } = await pushed({}, { gates: { approvers: ['owner'] } });
    addStatus('unit', 'success');
    const at = new Date().toISOString();
    sleep(5);
    addStatus('cla', 'pending');
    addStatus('Slipway', 'failure');

    const checks = [{ name: 'unit', state: 'passed' }];
    expect(await waive('cla', { at })).toEqual({ about: 'nothing-to-waive', typed: 'cla', checks });
    for (const name of ['unit', 'cl', '*'])
      expect((await waive(name)).checks).toContainEqual({ name: 'cla', state: 'pending' });
    for (const name of ['Slipway', 'slipway / pre-ship']) expect(await waive(name)).toMatchObject({ why: 'own-check' });
    expect(await waive('cla', { person: WRITER })).toMatchObject({ why: 'not-approver' });
    expect(job.ledger.waivers).toEqual([]);
  });
});
