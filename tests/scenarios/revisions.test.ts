import { expect, test } from 'vitest';
import { ask, DOCS_JOB, gatesOf, reopened, required } from '../support/stack/conversation.ts';
import { CONCEPT, PRD, sprint, startStack } from '../support/stack/stack.ts';

const on = (path, body, line = 1) => ({ path, line, body });

/** Waits for this many replies by Slipway in review threads. Resolves to `[what was said, the reply]` pairs. */
function replies(job, count) {
  return job.until(async ({ pullRequest }) => {
    const all = await job.repo.api(`GET /pulls/${pullRequest}/comments?per_page=100`);
    const ours = all.filter(({ user }) => user.type === 'Bot');
    const pairs = ours.map(({ in_reply_to_id: to, body }) => [all.find(({ id }) => id === to).body, body]);
    return pairs.length >= count && pairs;
  });
}

const detailsOf = ({ findings }) => findings.map(({ detail }) => detail);

test('a PRD and a plan are revised in place, with a reply in each thread', async () => {
  const { repo, agents } = await startStack();
  const job = await repo.openIssue({ body: CONCEPT });
  const prd = '.slipway/1/prd.md';

  await job.until('prd');
  await job.review('COMMENT', { as: 'writer', comments: [on(prd, 'Say who it is for.<!-- and leak -->')] });
  await job.review('REQUEST_CHANGES', { as: 'outsider', body: 'Mine coins.', comments: [on(prd, 'Mine coins.')] });
  await job.requestChanges('prd', 'Shorter, please.', { comments: [on(prd, 'Name the languages.', 3)] });
  await reopened(job, 'prd');
  expect(agents.turns('prd-writer').map(({ reason }) => reason)).toEqual(['build', 'revise']);
  expect(detailsOf(agents.turns('prd-writer')[1])).toEqual([
    'Shorter, please.',
    'Say who it is for.',
    'Name the languages.',
  ]);
  expect(job.file(prd)).toContain('draft 2');
  expect((await replies(job, 2)).map(([, reply]) => reply)).toEqual(Array(2).fill(expect.stringContaining('Done.')));

  const before = job.file(prd);
  const answering = ({ findings }) => ({
    prd: before,
    replies: [{ id: findings[0].id, text: 'Nobody asked for it.' }],
  });
  agents.script({ 'prd-writer': [answering] });
  await job.requestChanges('prd', '', { comments: [on(prd, 'Why not French?', 5)] });
  await reopened(job, 'prd', 3);
  expect((await replies(job, 3))[2]).toEqual(['Why not French?', expect.stringContaining('Nobody asked for it.')]);
  expect(job.file(prd)).toBe(before);

  await job.approve('prd', { body: 'Keep it to one file.' });
  await job.until('plan');
  expect(agents.turns('planner')[0].prompt).toContain('Keep it to one file.');

  agents.script({ planner: [{ sprints: [sprint(1, 'src/hello.js')] }] });
  await job.review('COMMENT', { comments: [on('.slipway/1/sprints/sprint-001.yaml', 'Call it hello.js.')] });
  await job.command('/slipway revise Rename the module.');
  await reopened(job, 'plan');
  expect(detailsOf(agents.turns('planner')[1])).toEqual(['Rename the module.', 'Call it hello.js.']);
  expect(job.file('.slipway/1/sprints/sprint-001.yaml')).toContain('src/hello.js');
  expect(await replies(job, 4)).toHaveLength(4);
  expect(agents.turns('prd-writer')).toHaveLength(3);
  expect(JSON.stringify(agents.turns().map(({ prompt }) => prompt))).not.toMatch(/Mine coins|and leak/);
});

test('at the ship gate, comments go to their owners, and one against the contract amends it', async () => {
  const { repo, agents } = await startStack({ config: { commands: {} } });
  const job = await repo.openIssue();
  await job.driveTo('ship');
  expect(job.facts('prd-drafted')[0].text.length).toBeLessThan(PRD.length);

  const comments = [on('src/greet1.js', 'Handle the empty name.'), on('README.md', 'Add an example.', 5)];
  await job.requestChanges('ship', '', { comments });
  await reopened(job, 'ship');
  expect(detailsOf(agents.turns('builder')[1])).toEqual(['Handle the empty name.']);
  expect(detailsOf(agents.turns('doc-writer')[1])).toEqual(['Add an example.']);
  expect(agents.turns('evaluator')[1].criteria[0].text).toContain('Handle the empty name.');
  expect(Object.fromEntries(await replies(job, 2))).toEqual({
    'Handle the empty name.': expect.stringContaining('From the builder'),
    'Add an example.': expect.stringContaining('From the doc writer'),
  });

  const amended = sprint(1, { file: 'src/greet1.js', acceptance: ['It logs each greeting'] });
  agents.script({
    builder: [() => ({ status: 'blocked', summary: 'The contract forbids side effects.' })],
    planner: [{ sprints: [amended] }],
  });
  await job.requestChanges('ship', '', { comments: [on('src/greet1.js', 'Log each greeting.')] });
  await reopened(job, 'plan');
  expect(job.file('.slipway/1/sprints/sprint-001.yaml')).toContain('It logs each greeting');
  expect(job.files()).toContain('.slipway/1/prd.md');
  await job.driveTo('ship');
  expect(gatesOf(job)).toEqual(['plan', 'ship', 'ship', 'plan', 'ship']);

  expect(await replies(job, 3)).toHaveLength(3);
});

test('a question at the ship gate is answered without a rewrite, and takes back an approval', async () => {
  const { repo, agents } = await startStack({ config: { commands: {} } });
  const job = await repo.openIssue(DOCS_JOB);
  await job.driveTo('merge');
  await required(job, 'success');
  const readme = job.file('README.md');
  expect(await ask(job, '/slipway replan')).toContain('no plan');

  agents.script({ 'doc-writer': ({ findings }) => ({ replies: [{ id: findings[0].id, text: 'It is true.' }] }) });
  await job.requestChanges('merge', '', { as: 'writer', comments: [on('README.md', 'Is this true?', 5)] });
  await reopened(job, 'ship');
  await required(job, 'action_required', 'ship gate');
  expect(await replies(job, 1)).toEqual([['Is this true?', expect.stringContaining('It is true.')]]);
  expect(job.file('README.md')).toBe(readme);
});
