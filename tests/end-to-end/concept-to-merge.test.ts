import { expect, test } from 'vitest';
import { CONCEPT, finding, startStack } from '../support/stack/stack.ts';

test('a concept goes through three gates and one fix to a merged pull request', async () => {
  const { repo, agents } = await startStack({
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
  expect(repo.git('diff', '--name-only', 'main^', 'main')).toBe('README.md\nsrc/greet1.js');
  await job.until(() => repo.git('for-each-ref', 'refs/slipway/1', 'refs/heads/slipway') === '');
});
