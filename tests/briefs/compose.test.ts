import { expect, test } from 'vitest';
import { composeOrder } from '../../src/briefs/compose.ts';
import { record } from '../../src/pipeline/ledger/job.ts';
import { judgement, planOf, sprint } from '../simulation/world.ts';
import { briefed } from './briefed.ts';

const commands = { setup: 'npm ci', lint: 'npm run lint', test: 'npm test', serve: 'npm start' };
const kinds = (checks) => checks.map(({ kind }) => kind).join('+') || 'nothing';

test('each order runs the checks that its role needs, and only a proof stops on red', async () => {
  const { world, job, all } = briefed({
    config: { commands },
    plan: planOf(sprint(1), sprint(2)),
    agent: (call) => (call.task.id === 'docs' && call.proof && call.attempt === 1 ? judgement(call, { unmet: 1 }) : {}),
  });
  await world.ship(job);

  const lines = all().map(({ name, checks, onRed, base, agent }) =>
    [name, kinds(checks), onRed, base ? 'diff' : 'no diff', agent?.timeoutMinutes ?? 'no agent'].join(', '),
  );
  expect(lines).toMatchInlineSnapshot(`
    [
      "prd prd-writer, nothing, continue, no diff, 20",
      "prd architect, nothing, continue, no diff, 20",
      "plan planner, setup+lint+test, continue, no diff, 20",
      "sprint:1 builder, setup, continue, no diff, 45",
      "sprint:2 builder, setup, continue, no diff, 45",
      "sprint:1 evaluator, setup+lint+test+verify, stop, diff, 20",
      "sprint:2 evaluator, setup+lint+test+verify, stop, diff, 20",
      "landing checks, setup+lint+test+verify+verify, stop, no diff, no agent",
      "review:1 reviewer:quality, setup, continue, diff, 20",
      "docs doc-writer, setup, continue, diff, 20",
      "docs design-evaluator, setup+lint+test+verify+verify, stop, diff, 20",
      "docs doc-writer, setup, continue, diff, 20",
      "docs design-evaluator, setup+lint+test+verify+verify, stop, diff, 20",
    ]
  `);
  for (const { commit, base, from, agent } of all()) {
    const since = agent?.role === 'doc-writer' ? job.ledger.base : from.since;
    expect([commit, base ?? since]).toEqual([from.commit, since]);
  }
});

test('`commands.timeout` governs every order, landings included, and is no command', async () => {
  const { world, job, all } = briefed({
    config: { commands: { ...commands, timeout: 41 } },
    plan: planOf(sprint(1), sprint(2)),
  });
  await world.ship(job);

  expect(all().map(({ name }) => name)).toContain('landing checks');
  for (const { commandMinutes, timeoutMinutes, checks, agent } of all()) {
    expect(commandMinutes).toBe(41);
    expect(timeoutMinutes).toBeGreaterThanOrEqual(2 * checks.length * 41 + (agent?.timeoutMinutes ?? 0));
    expect(agent?.brief ?? '').not.toContain('timeout');
  }
});

test('tests are counted on a base that has no count, and never for docs', async () => {
  const counted = briefed({ config: { commands } });
  await counted.world.ship(counted.job);
  expect(counted.all().filter(({ baseline }) => baseline)).toEqual([]);

  const { world, job, all } = briefed({ config: { commands }, route: 'build' });
  await world.ship(job);
  const counting = all().filter(({ baseline }) => baseline);
  expect(counting.map(({ name, baseline }) => `${name}: ${kinds(baseline)}`)).toEqual([
    'sprint:1 evaluator: setup+test',
  ]);
});

test("the app's pages are captured through its server, and the doc writer's as files", async () => {
  const pages = { landing: 'docs/index.html', terms: 'docs/terms.html', pdf: 'docs/terms.pdf' };
  const { world, job, all } = briefed({
    config: { commands },
    plan: { ...planOf(sprint(1, { files: ['index.html'] })), pages },
    inputs: { nextVersion: '1.4.0' },
    agent: ({ role }) =>
      role === 'doc-writer' ? { edits: Object.fromEntries(Object.values(pages).map((path) => [path, 'A page'])) } : {},
  });
  await world.ship(job);

  expect(all('sprint:1 design-evaluator')[0].capture).toEqual({ serve: 'npm start', urls: ['index.html'] });
  expect(all('docs design-evaluator')[0].capture).toEqual({ urls: [pages.landing, pages.terms] });
  const printing = all().filter(({ print }) => print);
  expect(printing).toMatchObject([{ name: 'docs doc-writer', print: [{ page: pages.terms, pdf: pages.pdf }] }]);
  expect(printing[0].agent.brief).toMatch(/1\.4\.0[^]*docs\/index\.html[^]*Do not write the PDF/);
});

test("an agent runs with its role's settings, its price and its answer's schema", async () => {
  const price = { input: 1, output: 8 };
  const roles = { evaluator: { engine: 'codex', model: 'judge-1', timeout: 7, allowance: 3 } };
  const { world, job, all } = briefed({ config: { roles, prices: { 'judge-1': price } } });
  await world.ship(job);

  const [{ agent }] = all('sprint:1 evaluator');
  expect(agent).toMatchObject({
    timeoutMinutes: 7,
    engine: 'codex',
    price,
    allowanceUsd: 3,
    sprint: 1,
    instructions: 'You are the evaluator.',
  });
  expect(agent.schema.required).toEqual(['findings', 'summary', 'verdict', 'criteria']);
  expect(agent.schema).not.toHaveProperty('$schema');
  expect(all('planner')[0].agent).toMatchObject({ engine: 'claude', model: 'sonnet', sprint: null, contract: null });
});

test("a doctor order names each engine once, has the repository's commands, and calls no agent", async () => {
  const { world, job } = briefed({ config: { commands, roles: { evaluator: { engine: 'codex' } } } });
  await world.until(job, 'prd');
  record(job, { type: 'doctor-called', commit: world.main, code: job.ledger.head.code, on: 1 });
  await world.pass();

  const order = composeOrder(job, world.running[0].request, 0, { keyPath: '/keys/app.pem' } as never);
  expect(order).toMatchObject({ doctor: { engines: ['claude', 'codex'], keyPath: '/keys/app.pem' } });
  expect(order.checks.map(({ run }) => run)).toEqual([commands.setup, commands.lint, commands.test]);
  expect(order.agent).toBeUndefined();
});

test('reviewers and the doc writer start from a build', async () => {
  const { world, job, all } = briefed({
    config: { commands: { ...commands, build: 'npm run build' } },
    plan: planOf(sprint(1), sprint(2)),
  });
  await world.ship(job);
  const prepared = ['builder', 'reviewer', 'doc-writer'].map((name) => kinds(all(name)[0].checks));
  expect(prepared).toEqual(['setup', 'setup+build', 'setup+build']);
});
