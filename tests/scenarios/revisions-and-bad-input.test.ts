import { expect, test } from 'vitest';
import { CONCEPT, PRD, sprint, startStack } from '../support/stack/stack.ts';

test('requesting changes revises the work at each gate, and answers each thread', async () => {
  const { repo, agents } = await startStack({ agents: { planner: [{}, { sprints: [sprint(1, 'src/hello.js')] }] } });
  const job = await repo.openIssue({ body: CONCEPT });
  const thread = (path, body) => ({ comments: [{ path, line: 1, body }] });
  const asked = (role) =>
    agents
      .turns(role)
      .at(-1)
      .findings.map(({ detail }) => detail);

  await job.requestChanges('prd', 'Say who it is for.', thread('.slipway/1/prd.md', 'A better title, please.'));
  await job.until('prd');
  expect(asked('prd-writer')).toEqual(['Say who it is for.', 'A better title, please.']);
  expect(job.file('.slipway/1/prd.md')).toContain('(draft 2)');
  await job.approve('prd', { body: 'Keep it to one file.' });

  await job.requestChanges('plan', 'Call it hello.');
  await job.until('plan');
  expect(asked('planner')).toEqual(['Call it hello.']);
  expect(agents.turns('planner')[0].prompt).toContain('Keep it to one file.');
  expect(job.file('.slipway/1/sprints/sprint-001.yaml')).toContain('src/hello.js');
  await job.approve('plan');

  const comments = [
    ...thread('src/hello.js', 'Explain this.').comments,
    { path: 'README.md', line: 3, body: 'Warmer.' },
  ];
  await job.requestChanges('ship', '', { comments });
  await job.until('ship');
  expect([asked('builder'), asked('doc-writer')]).toEqual([['Explain this.'], ['Warmer.']]);
  expect(agents.turns('evaluator').at(-1).criteria[0].text).toContain('Explain this.');
  const threads = () => repo.api(`GET /pulls/${job.status.pullRequest}/comments`);
  await job.until(async () => (await threads()).filter(({ in_reply_to_id }) => in_reply_to_id).length === 3);

  await job.driveTo('shipped');
  expect(repo.file('README.md')).toContain('draft 2');
});

test('bad configuration, plans, contracts and answers are each explained, and the job goes on once they are right', async () => {
  const stack = await startStack({
    files: { '.github/slipway.yml': 'loops: 3\nparalel: 2\n' },
    agents: {
      planner: [{ sprints: [sprint(1, 'src/a.js', { needs: [7] })] }],
      builder: [(turn) => (turn.honestly(), turn.exit(0, 'All done!\n')), () => ({ status: 'finished' }), () => ({})],
    },
  });
  const { repo, agents } = stack;
  const job = await repo.openIssue({ body: PRD });

  expect((await job.held('config')).comment).toMatch(/\.github\/slipway\.yml:2\b.*paralel.*parallel/);
  expect(job.facts('ordered')).toEqual([]);
  await repo.push(stack.configFile());

  await job.until('plan');
  expect(agents.turns('planner')[1].prompt).toContain('Sprint 1 needs sprint 7, which is not in the plan.');
  const path = '.slipway/1/sprints/sprint-001.yaml';
  const contract = job.file(path);
  const line = contract.split('\n').findIndex((text) => text.startsWith('complexity')) + 1;
  await job.push({ [path]: contract.replace('simple', 'trivial') });
  expect((await job.held('records')).comment).toMatch(new RegExp(`${path}:${line}\\b.*complexity`));
  await job.push({ [path]: contract });

  await job.until('plan');
  expect((await job.held('malformed')).comment).toMatch(/unusable answer twice[^]*status/);
  expect(agents.turns('builder')[1].prompt).toContain('Your last answer could not be used.');
  await job.command('/slipway retry');
  await job.until(({ sprints }) => sprints[0].status === 'landed');
  expect(job.file('src/greet1.js')).toContain('Attempt 1');
});
