import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Handoff } from '../../src/schema/handoff.ts';
import { records } from '../../src/views/branch/records.ts';
import { allRecords, habitTracker } from './stage.ts';

test('the PRD and the plan read back as they were drafted', async () => {
  const { world, job } = habitTracker();
  await world.until(job, 'plan');
  expect(records(job).size).toBe(0);

  const files = allRecords(job);
  const sprints = [1, 2, 3, 4].map((number) => parse(files.get(`.slipway/1/sprints/sprint-00${number}.yaml`)!));
  expect(files.get('.slipway/1/prd.md')).toBe('# A habit tracker\n');
  expect({ ...parse(files.get('.slipway/1/plan.yaml')!), sprints }).toEqual(job.ledger.planDraft!.plan);
});

test('a sprint leaves every evaluation, and one handoff that follows it from hold to landing', async () => {
  const { world, job } = habitTracker({ setbacks: 3 });
  const handoff = (date: string) => allRecords(job).get(`.slipway/1/handoffs/handoff-${date}-sprint-002.yaml`);
  await world.until(job);
  expect(Handoff.parse(parse(handoff('2026-01-05')!))).toMatchObject({
    verdict: 'HELD',
    loops_used: 3,
    pending_work: expect.arrayContaining(['A streak breaks at midnight UTC']),
  });

  world.sleep(24 * 60);
  world.command(job, { name: 'retry', text: '' });
  await world.until(job, 'ship');
  expect(handoff('2026-01-05')).toBeNull();
  expect(Handoff.parse(parse(handoff('2026-01-06')!))).toMatchObject({
    verdict: 'PASS',
    packages_modified: [{ name: '.', files: 1, test_files: 0 }],
    pending_work: [],
    evaluator_patterns: expect.arrayContaining(['A streak breaks at midnight UTC']),
  });

  const evaluations = [...allRecords(job)].filter(([path]) => /eval-00[23]/.test(path));
  expect(evaluations.map(([path, text]) => `${path.split('/').at(-1)} ${parse(text!).verdict}`)).toEqual([
    'eval-002-1.yaml NEEDS_WORK',
    'eval-002-2.yaml NEEDS_WORK',
    'eval-002-3.yaml NEEDS_WORK',
    'eval-002-4.yaml PASS',
    'eval-003-1-design.yaml PASS',
  ]);
});
