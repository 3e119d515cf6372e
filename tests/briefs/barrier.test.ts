import { expect, test } from 'vitest';
import { isJudge } from '../../src/schema/role.ts';
import { finding, judgement, planOf, sprint } from '../simulation/world.ts';
import { briefed } from './briefed.ts';

const PRD = `# List

## Behaviours

1. Items can be added.

## Non-goals

- No syncing.

## Success metrics

- WITHHELD: a thousand users.
`;

const judgesOf = ({ all }) => all().filter(({ agent }) => agent && isJudge(agent.role));

test('no judge hears a summary, pending work, a reply, guidance or the success metrics', async () => {
  const line = briefed({
    plan: planOf(sprint(1), sprint(2, { needs: [1], files: ['src/app.js', 'site/index.html'] })),
    inputs: { pendingWork: [{ issue: 7, items: ['WITHHELD leftover'] }] },
    agent: (call) => {
      const { role, task, attempt, findings, proof } = call;
      if (role === 'prd-writer') return { answer: { title: 'List', prd: PRD } };
      if (role === 'evaluator' && task.id === 'sprint:1' && attempt === 1) return judgement(call, { unmet: 1 });
      if (proof || role === 'planner') return undefined;
      const replies = findings.map(({ id }) => ({ id, text: 'WITHHELD reply' }));
      return { answer: { status: 'ready', summary: 'WITHHELD summary', pending: ['WITHHELD pending'], replies } };
    },
  });
  const { world, job } = line;
  await world.until(job, 'plan');
  world.approve(job, { remarks: ['WITHHELD guidance'] });
  await world.until(job, 'ship');
  world.requestChanges(job, { text: 'Sort the list.' });
  expect(await world.ship(job)).toBe('shipped');

  const judges = judgesOf(line);
  expect(new Set(judges.map(({ agent }) => agent.role)).size).toBe(3);
  expect(judges.map(({ name }) => name)).toContain('fix:1 evaluator');
  for (const order of judges) {
    expect(JSON.stringify(order)).not.toContain('WITHHELD');
    expect(order.agent.brief).toMatch(/Items can be added[^]*No syncing/);
  }
  expect(line.briefs('sprint:2 builder')[0]).toMatch(/WITHHELD: a thousand[^]*WITHHELD summary[^]*WITHHELD guidance/);
});

test('the metrics stay out when the issue is the PRD, or names one', async () => {
  const sources = [
    { path: 'docs/spec.md', text: PRD.replace('Items can be added', 'It costs $4') },
    { path: '.slipway/7/handoffs/handoff.yaml', text: 'session_summary: WITHHELD' },
    { path: 'stats.yaml', text: 'Metrics: kept' },
  ];
  const line = briefed({ route: 'plan', inputs: { sources } });
  line.job.ledger.start!.text = PRD;
  line.world.editPrd(line.job, PRD);
  await line.world.ship(line.job);

  expect(judgesOf(line)).toHaveLength(3);
  for (const { agent } of judgesOf(line)) {
    expect(agent.brief).not.toContain('WITHHELD');
    expect(agent.brief).toMatch(/It costs \$4[^]*Metrics: kept[^]*Items can be added/);
  }
});

test("a judge hears a decision, but not a builder's summary that stood in for its question", async () => {
  const { world, job, briefs } = briefed({
    agent: ({ role, attempt }) =>
      role === 'builder' && attempt === 1 ? { answer: { status: 'needs-input', summary: 'WITHHELD' } } : undefined,
  });
  await world.until(job);
  world.command(job, { name: 'answer', text: 'Keep it in a file' });
  await world.ship(job);

  expect(briefs('sprint:1 evaluator')[0]).toContain('Keep it in a file');
  expect(briefs('sprint:1 evaluator')[0]).not.toContain('WITHHELD');
});

test("a judge gets its criteria, files outside the contract and its own findings, not another judge's", async () => {
  const { world, job, all } = briefed({
    plan: planOf(sprint(1, { files: ['src/app.js', 'site/index.html'] })),
    agent: (call) =>
      call.task.id === 'sprint:1' && call.proof && call.attempt === 1
        ? judgement(call, { findings: [finding({ title: `Seen by the ${call.role}` })] })
        : undefined,
  });
  world.inspector = (_job, _task, { kind }) =>
    kind === 'guards' ? { findings: [], outside: ['src/extra.js'] } : undefined;
  await world.ship(job);

  const [first, second] = all('sprint:1 evaluator').map(({ agent }) => agent);
  expect(first.findings).toEqual([]);
  expect(first.criteria.map(({ id }) => id)).toEqual(['1.1', '1.2']);
  expect(first.brief).toContain('- src/extra.js');
  expect(second.findings).toEqual([finding({ title: 'Seen by the evaluator', id: expect.stringMatching(/^f/) })]);
  expect(second.brief).toContain(second.findings[0].id);
  expect(second.brief).not.toContain('Seen by the design-evaluator');
});
