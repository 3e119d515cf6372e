import { expect, test } from 'vitest';
import { ask, DOCS_JOB, gateComments, gatesOf, reopened, required } from '../support/stack/conversation.ts';
import { CONCEPT, finding, PRD, startStack } from '../support/stack/stack.ts';

const approversOf = (job) => job.evidence('approval').map(({ task, by }) => `${task} by ${by}`);

async function weighed(job, options) {
  const { id } = await job.review('APPROVE', options);
  await job.until(() => job.facts('heard').some(({ source }) => source === `review:${id}`));
}

test("an approval counts once: an approver's, at an open gate, on its content, wherever GitHub moves it", async () => {
  const { repo, agents } = await startStack({
    config: { gates: { approvers: ['@Writer', 'bot', 'reader'] } },
    github: { faults: { moveApprovals: true } },
  });
  const auditing = agents.hold('architect');
  const job = await repo.openIssue({ body: CONCEPT });
  await job.caught(auditing);

  await weighed(job, { as: 'writer' });
  expect(await job.reply()).toContain('no gate is open');
  auditing.release();
  await job.until('prd');
  await job.review('APPROVE', { as: 'bot' });
  for (const as of ['owner', 'reader']) await weighed(job, { as });

  const old = job.head;
  await job.push({ '.slipway/1/prd.md': `${PRD}\nAlso on Sundays.\n` });
  await reopened(job, 'prd');
  await weighed(job, { as: 'writer', commit: old });
  expect(await job.reply()).toContain('other content');
  expect(approversOf(job)).toEqual([]);

  const approval = await job.approve('prd', { as: 'writer' });
  await job.until('plan');
  await job.push({ 'src/mine.js': '// Mine.\n' });
  const reviews = await repo.api(`GET /pulls/${job.status.pullRequest}/reviews`);
  expect(reviews.find(({ id }) => id === approval.id)).toMatchObject({ state: 'DISMISSED' });
  expect(await ask(job, '/slipway status')).toContain('Review needed at the plan gate');
  expect(approversOf(job)).toEqual(['prd by writer']);
  expect(gatesOf(job)).toEqual(['prd', 'prd', 'plan']);
});

test('an approval that GitHub moves onto a later push while the App is down does not ship that push', async () => {
  const stack = await startStack({ config: { commands: {} }, github: { faults: { moveApprovals: true } } });
  const job = await stack.repo.openIssue(DOCS_JOB);
  await job.until('ship');

  await stack.stopApp();
  await job.review('APPROVE');
  await stack.repo.push({ 'src/unseen.js': '// Unseen.\n' }, { branch: job.branch, as: 'writer' });
  await stack.startApp();

  expect(await job.reply()).toContain('does not count');
  await reopened(job, 'ship');
  await required(job, 'action_required', 'ship gate');
  expect(approversOf(job)).toEqual([]);
});

test('sign-offs stay ticked until their paths change, and those who give them are heard', async () => {
  const signoff = [
    { paths: ['README.md'], by: ['reader'] },
    { paths: ['CHANGELOG.md'], by: ['outsider'] },
    { paths: ['legal/**'], by: ['writer'] },
  ];
  const writer = (turn) => {
    turn.honestly();
    turn.write({ 'CHANGELOG.md': '# Changelog\n' });
  };
  const { repo, agents } = await startStack({
    config: { commands: {}, gates: { approvers: ['owner'], signoff } },
    agents: { 'doc-writer': writer },
  });
  const job = await repo.openIssue(DOCS_JOB);
  const signers = () => job.evidence('signoff').map(({ by }) => by);

  await job.approve('ship');
  await required(job, 'action_required', 'Sign-off needed');
  expect((await gateComments(job))[0]).not.toContain('legal');
  expect(await ask(job, '/slipway signoff outsider', { as: 'writer' })).toContain('Only an approver');
  expect(await ask(job, '/slipway signoff writer')).toContain('No open sign-off');
  await job.command('/slipway signoff @outsider');
  await job.approve('ship', { as: 'reader' });
  await required(job, 'success');

  await job.requestChanges('merge', '', { as: 'reader', comments: [{ path: 'README.md', line: 5, body: 'Warmer.' }] });
  await reopened(job, 'ship');
  expect(agents.turns('doc-writer')[1].findings).toMatchObject([{ detail: 'Warmer.' }]);
  await job.approve('ship');
  await required(job, 'action_required', 'Sign-off needed');
  await job.approve('ship', { as: 'reader' });
  await required(job, 'success');
  expect(signers()).toEqual(['outsider', 'reader', 'reader']);
});

test("standing approvals are announced, and do not cover an agent's replan", async () => {
  const { repo } = await startStack({
    config: { commands: {}, gates: { prd: 'notify', plan: 'notify' } },
    agents: { evaluator: [{ verdict: 'NEEDS_WORK', findings: [finding({ cause: 'spec' })] }] },
  });
  const job = await repo.openIssue({ body: CONCEPT });

  await job.until('plan');
  expect(job.status.sprints).toMatchObject([{ attempts: 1 }]);
  expect(gatesOf(job)).toEqual(['plan']);
  const announced = (await job.comments()).filter(({ body }) => body.includes('standing approval'));
  expect(announced.map(({ body }) => /gates\.\w+/.exec(body)[0])).toEqual(['gates.prd', 'gates.plan']);
});

test("one person's approval does not overrule another's request for changes to the same content", async () => {
  const { repo } = await startStack({ agents: { 'prd-writer': { prd: PRD } } });
  const job = await repo.openIssue({ body: CONCEPT });
  await job.requestChanges('prd', 'Do not build this.');
  await reopened(job, 'prd');

  await job.review('APPROVE', { as: 'writer' });
  expect(await job.reply()).toContain('a request for changes to this same content still stands');
  expect(job.status.waitingFor).toBe('prd');
  await job.approve('prd');
  await job.until('plan');
});

test('an approval of an edit that is invalid does not count for the plan that it would replace', async () => {
  const { repo } = await startStack();
  const job = await repo.openIssue();
  const path = '.slipway/1/sprints/sprint-001.yaml';
  await job.until('plan');

  await job.push({ [path]: job.file(path).replace(/complexity: \w+/, 'complexity: huge') });
  await job.held('records');
  await job.review('APPROVE');
  expect(await job.reply()).toContain('other content');
  expect(job.evidence('approval')).toEqual([]);
});
