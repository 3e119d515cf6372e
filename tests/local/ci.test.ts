import { expect, test } from 'vitest';
import { hosted } from './harness.ts';

const WORKFLOW =
  'on: [push, pull_request]\njobs: { unit: { steps: [{ run: cat result.txt }, { run: grep -q good result.txt }] } }\n';

test("each run of a repository's workflow has its own check suite and log, and a skip marker starts none", async () => {
  const { standIn, app, work, tokens, remote, propose, download } = await hosted();
  async function read(sha) {
    await standIn.ciIdle();
    const { check_runs } = (await app(`GET commits/${sha}/check-runs`)).body;
    return [check_runs, (await app(`GET actions/runs?head_sha=${sha}`)).body.workflow_runs];
  }
  await work.commit({ '.github/workflows/ci.yml': WORKFLOW, 'result.txt': 'good\n' });
  await remote(tokens.owner, 'push', 'main');

  const { head } = await propose('topic', { 'result.txt': 'bad\n' });
  const [checks, runs] = await read(head.sha);
  expect(runs.map(({ event }) => event)).toEqual(['pull_request', 'push']);
  expect(checks).toMatchObject(
    runs.map(({ check_suite_id: id }) => ({ name: 'unit', conclusion: 'failure', check_suite: { id } })),
  );
  expect(await (await download(`actions/jobs/${checks[0].id}/logs`)).text()).toContain('bad');

  const skipped = await work.commit({ 'result.txt': 'good\n' }, 'Mend it [skip ci]');
  await remote(tokens.app, 'push', 'topic');
  expect(await read(skipped)).toEqual([[], []]);
});
