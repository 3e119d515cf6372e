import { expect, test } from 'vitest';
import { CONCEPT, finding, sprint, startStack } from '../support/stack/stack.ts';

const lensOf = ({ prompt }) => /Your lens is (\w+)/.exec(prompt)[1];
const rolesIn = (agents) => agents.turns().map(({ role }) => role);

test("the architect's blocking findings go back once, and what remains is shown at the gate", async () => {
  const vague = finding({ cause: 'spec', title: 'Friendlier cannot be tested' });
  const { repo, agents } = await startStack({ agents: { architect: { findings: [vague] } } });
  const job = await repo.openIssue({ body: CONCEPT });
  await job.until('prd');

  expect(rolesIn(agents)).toEqual(['prd-writer', 'architect', 'prd-writer', 'architect']);
  expect(agents.turns('prd-writer')[1].findings).toMatchObject([vague]);
  expect((await job.comments()).at(-1).body).toMatch(/Left open by the architect[^]*Friendlier cannot be tested/);
});

test('three lenses work alone, their findings merge, and `deep` leaves only the low ones', async () => {
  const shared = finding({ severity: 'medium', file: 'src/login.js', title: 'The name is not trimmed' });
  const small = finding({ severity: 'low', title: 'A comment is stale' });
  const { repo, agents } = await startStack({
    plan: { sprints: [sprint(1, ['src/login.js', 'src/cli.js'])] },
    config: { review: { convergence: 'deep' } },
    agents: {
      reviewer(turn) {
        const standing = turn.read('src/login.js').match(/Attempt/g).length > 1 ? [] : [shared];
        return { findings: { quality: standing, security: standing, user: [small] }[lensOf(turn)] };
      },
    },
  });
  const job = await repo.openIssue();
  await job.driveTo('ship');

  const lenses = agents.turns('reviewer').map(lensOf);
  expect([lenses.slice(0, 3).toSorted(), lenses.slice(3).toSorted()]).toEqual([
    ['quality', 'security', 'user'],
    ['quality', 'security'],
  ]);
  expect(
    agents
      .turns('reviewer')
      .slice(0, 3)
      .flatMap(({ findings }) => findings),
  ).toEqual([]);
  expect(agents.turns('builder', { sprint: null }).map(({ findings }) => findings)).toMatchObject([[shared]]);
  expect(agents.turns('evaluator', { sprint: null })[0].criteria[0].text).toContain(shared.title);
  const { body } = (await job.comments()).at(-1);
  expect(body).toContain(small.title);
  expect(body).not.toContain(shared.title);
});

test('a `spec` finding reopens the plan, a `product` finding asks a person, and a small change skips review', async () => {
  const question = { text: 'Greet strangers too?', options: ['Yes', 'No'], recommendation: 'Yes' };
  const needsWork = (fields) => ({ verdict: 'NEEDS_WORK', findings: [finding(fields)] });
  const { repo, agents } = await startStack({
    config: { gates: { plan: 'notify' } },
    agents: {
      planner: [{}, { sprints: [sprint(1, 'src/greet1.js', { notes: 'Names may be empty.' })] }],
      evaluator: [
        needsWork({ cause: 'spec', title: 'The contract forgets empty names' }),
        needsWork({ cause: 'product', title: 'Strangers are unspecified', question }),
      ],
    },
  });
  const job = await repo.openIssue();

  await job.until('plan');
  expect(agents.turns('planner')[1].findings).toMatchObject([{ title: 'The contract forgets empty names' }]);
  await job.approve('plan');

  expect((await job.until('decision')).decisions).toMatchObject([{ sprint: 1, question: question.text }]);
  expect(await job.reply()).toContain(question.text);
  await job.command('/slipway answer Only on weekdays.');
  await job.until('ship');

  expect(agents.turns('builder').at(-1).prompt).toContain('Only on weekdays.');
  expect(rolesIn(agents)).not.toContain('reviewer');
  expect((await job.comments()).at(-1).body).toMatch(/fast track/i);
});
