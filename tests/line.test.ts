import { expect, test } from 'vitest';
import { CONCEPT, finding, openHarbour } from './support/harbour.ts';

test('a concept goes through three gates and one fix to a merged pull request', async () => {
  const { repo, agents } = await openHarbour({
    agents: { evaluator: [{ verdict: 'NEEDS_WORK', findings: [finding()] }] },
  });
  const job = await repo.openIssue({ body: CONCEPT });

  await job.approve('prd');
  await job.approve('plan');
  await job.until('ship');
  expect((await job.pull()).draft).toBe(false);
  const required = async () => (await job.checks()).find(({ name }) => name === 'Slipway')?.conclusion;
  await job.until(async () => (await required()) === 'action_required');

  await job.approve('ship');
  await job.until(async () => (await required()) === 'success');
  expect((await job.pull()).body).toContain('[x]');
  await job.merge();

  expect(job.status).toMatchObject({ stage: 'shipped', sprints: [{ sprint: 1, status: 'landed', attempts: 2 }] });
  expect(agents.turns('builder').map(({ reason }) => reason)).toEqual(['build', 'fix']);
  expect(repo.files().filter((path) => path.startsWith('.slipway/'))).toEqual([
    '.slipway/1/evaluations/eval-001-1.yaml',
    '.slipway/1/evaluations/eval-001-2.yaml',
    expect.stringMatching(/^\.slipway\/1\/handoffs\/handoff-[\d-]+-sprint-001\.yaml$/),
    '.slipway/1/plan.yaml',
    '.slipway/1/prd.md',
    '.slipway/1/sprints/sprint-001.yaml',
  ]);
  await job.until(() => repo.git('for-each-ref', 'refs/slipway/1', 'refs/heads/slipway') === '');
  expect(await repo.api('GET /releases')).toMatchObject([{ tag_name: 'v1.1.0', draft: true }]);
});
