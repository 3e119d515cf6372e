import { expect, test } from 'vitest';
import { CONCEPT, PRD, startStack } from '../support/stack/stack.ts';

test('each gate opens only to a fresh approval of its own content, and survives an App with no cache', async () => {
  const stack = await startStack();
  const { repo, agents } = stack;
  const job = await repo.openIssue({ body: CONCEPT });
  const approvers = () => job.evidence('approval').map(({ by }) => by);
  async function arriveAt(gate) {
    await job.until(gate);
    await stack.restartApp({ loseCache: true });
  }

  await job.until('prd');
  const firstDraft = job.head;
  await job.push({ '.slipway/1/prd.md': PRD.replace('the person', 'the person, politely') });
  await arriveAt('prd');
  for (const as of ['outsider', 'reader', 'bot']) await job.review('APPROVE', { as });
  await job.review('APPROVE', { as: 'writer', commit: firstDraft });
  expect(await job.reply()).toMatch(/approval by writer does not count: it was given on other content/);
  expect([job.status.waitingFor, approvers()]).toEqual(['prd', []]);

  const prdCommit = job.head;
  const planner = agents.hold('planner');
  await job.approve('prd');
  await job.review('APPROVE', { as: 'writer' });
  expect(await job.reply()).toMatch(/approval by writer does not count: no gate is open/);
  planner.release();

  await arriveAt('plan');
  await job.review('APPROVE', { commit: prdCommit });
  expect(await job.reply()).toMatch(/approval by owner does not count: it was given on other content/);
  expect([job.status.waitingFor, approvers(), agents.turns('builder')]).toEqual(['plan', ['owner'], []]);
  const planCommit = job.head;
  await job.approve('plan', { as: 'writer' });

  await arriveAt('ship');
  await job.review('APPROVE', { as: 'bot' });
  await job.review('APPROVE', { commit: planCommit });
  expect(await job.reply()).toMatch(/approval by owner does not count: it was given on other content/);
  expect((await job.checks()).find(({ name }) => name === 'Slipway').conclusion).not.toBe('success');
  await job.driveTo('shipped');

  expect(approvers()).toEqual(['owner', 'writer', 'owner']);
  expect(agents.turns('planner')[0].prompt).toContain('politely');
  expect(agents.turns()).toHaveLength(7);
  const announced = (await job.comments()).flatMap(({ body }) => /^## (.*\?)$/m.exec(body)?.[1] ?? []);
  expect(announced).toEqual([
    'Does this capture your intent?',
    'Does this capture your intent?',
    'Does this scope look right?',
    'Ready to ship?',
  ]);
}, 600_000);
