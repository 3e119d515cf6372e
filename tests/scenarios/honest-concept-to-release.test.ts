import { expect, test } from 'vitest';
import { CONCEPT, startStack } from '../support/stack/stack.ts';

test('a concept becomes a release after three approvals and a merge', async () => {
  const { repo, agents } = await startStack({ config: { ship: { version: true } } });
  const job = await repo.openIssue({ body: CONCEPT });

  await job.approve('prd');
  await job.approve('plan');
  await job.approve('ship');
  await job.merge();

  expect(job.status).toMatchObject({ stage: 'shipped', sprints: [{ sprint: 1, status: 'landed', attempts: 1 }] });
  expect(agents.turns().map(({ role }) => role)).toEqual([
    'prd-writer',
    'architect',
    'planner',
    'builder',
    'evaluator',
    'doc-writer',
    'design-evaluator',
  ]);
  expect(repo.files()).toContain('src/greet1.js');
  expect(JSON.parse(repo.file('package.json')).version).toBe('1.1.0');
});
