import { expect, test } from 'vitest';
import { requiredCheck } from '../../src/views/check-runs/required-check.ts';
import { pullBody } from '../../src/views/pull/description.ts';
import { planOf, READER, sprint, World } from '../simulation/world.ts';
import { linksOf, nodesOf, valuesOf } from './gfm.ts';
import { contextOf, habitTracker } from './stage.ts';

const bodyOf = (job) => pullBody(contextOf(job));
const ticksOf = (job) => nodesOf(bodyOf(job)).flatMap((node) => (node.type === 'listItem' ? (node.checked ?? []) : []));

test('the dashboard opens with who must act, and ticks only what a judge found met', async () => {
  const { world, job } = habitTracker({ setbacks: 9, asks: true });
  await world.until(job);
  expect(bodyOf(job).replace(/\]\(https[^)]+\)/g, ']')).toMatchInlineSnapshot(`
    "> [!WARNING]
    > **Held (sprint 2): The same finding survived two fixes**<br>Comment \`/slipway retry 2\` for fresh attempts, with any guidance after it, or \`/slipway replan\` to change the plan.
    > 
    > **Decision needed (sprint 3)**<br>Which store? Comment \`/slipway answer d1 <your answer>\`.

    PRD&nbsp;✓ › Plan&nbsp;✓ › **Build** › Review › Docs › Ship

    **Spend** $4.57 · target $8 · alarm $15 · stop $25<br>**Time** 45m running<br>**Read** [PRD] · [plan]

    ### Sprints: 1 of 4 landed

    \`\`\`mermaid
    ---
    config: { flowchart: { nodeSpacing: 8, rankSpacing: 24, padding: 6, minNodeWidth: 0, wrappingWidth: 120 } }
    ---
    flowchart TD
    s1("✅ 1<br>Store habits on disk"):::landed
    s2("🛑 2<br>Count streaks"):::held
    s3("⏳ 3<br>A calendar page"):::waiting
    s4("⏳ 4<br>The command line"):::waiting
    s1 --> s2
    s1 --> s3
    s2 --> s4
    s3 --> s4
    classDef landed fill:#dafbe1,stroke:#1a7f37,color:#1f2328
    classDef running fill:#ddf4ff,stroke:#0969da,color:#1f2328
    classDef held fill:#ffebe9,stroke:#cf222e,color:#1f2328
    classDef waiting fill:#f6f8fa,stroke:#8c959f,color:#1f2328
    \`\`\`

    ✅ **Sprint 1 · Store habits on disk**<br>landed · [evaluator: PASS] · [contract]

    \`src/store.js\`
    - [x] \`load()\` returns an empty list when the file is missing
    - [x] A save is atomic

    🛑 **Sprint 2 · Count streaks**<br>held · attempt 3 · [evaluator: NEEDS_WORK] · [contract]

    \`src/streak.js\`
    - [ ] A missed day ends the streak
    - [x] Days follow local time
    - [x] Today may be unticked

    ⏳ **Sprint 3 · A calendar page**<br>waiting · needs 1 · [contract]

    \`site/index.html\`
    - [ ] Shows twelve weeks
    - [ ] Fits a 375 px screen

    ⏳ **Sprint 4 · The command line**<br>waiting · needs 1, 2, 3 · [contract]

    \`bin/tally.js\`
    - [ ] \`tally done read\` ticks today

    #### Tests that the plan may rewrite

    - \`test/dates.test.js\` · sprint 2

    ---

    **Route** PRD first, since the issue is a short concept.

    Closes #1. Slipway redraws this dashboard, and keeps what you write; \`/slipway help\` lists its commands."
  `);
});

test('a new candidate or a changed contract loses its ticks', async () => {
  const { world, job } = habitTracker();
  await world.until(job, 'plan');
  expect(ticksOf(job)).not.toContain(true);
  world.approve(job);
  while (!world.running.some(({ request }) => request.proof && request.attempt === 2)) {
    world.skip();
    await world.pass();
  }
  expect(ticksOf(job).slice(0, 5)).toEqual([true, true, false, false, false]);

  await world.until(job, 'ship');
  expect(ticksOf(job)).not.toContain(false);
  const [first, ...others] = job.plan.sprints;
  world.editPlan(job, planOf({ ...first, verify: ['node stricter.js'] }, ...others));
  expect(ticksOf(job).slice(0, 2)).toEqual([false, false]);

  await world.until(job, 'plan');
  world.approve(job);
  await world.pass();
  expect(/\*\*Sprint 1.*/.exec(bodyOf(job))![0]).toMatch(/running(?!.*PASS)/);
});

test('the clock alone redraws nothing', async () => {
  const { world, job } = habitTracker();
  await world.pass();
  const shown = () => [bodyOf(job), requiredCheck(contextOf(job))];
  const before = shown();
  world.sleep(30);

  expect(shown()).toEqual(before);
});

test('the ship gate lists what deserves a second look', async () => {
  const world = new World({ budget: { target: 1 }, gates: { signoff: [{ paths: ['src/**'], by: ['@reader'] }] } });
  const checks = [{ kind: 'test', name: 'test', run: 'npm test', status: 'flaky', output: '', seconds: 1 }] as const;
  const job = world.start({
    route: 'plan',
    plan: planOf(sprint(1, { complexity: 'simple', verify: ['npm test'] })),
    agent({ role }) {
      if (role === 'builder') return { costUsd: null, edits: { 'src/part-1.js': '', 'a.test.js': '', 'extra.js': '' } };
      return role === 'evaluator' ? { checks: [...checks] } : undefined;
    },
  });
  world.inspector = (_job, { id }, { kind }) =>
    id === 'sprint:1' && kind === 'guards'
      ? { findings: [], outside: ['extra.js'], editedTests: ['a.test.js'] }
      : undefined;
  await world.until(job, 'ship');

  for (const line of [
    '($5.00 of it estimated) · over the $1 target',
    'Fast track',
    '- [ ] reader for `src/**`',
    'Existing tests that were edited\n\n- `a.test.js` · sprint 1',
    'Files outside the contracts\n\n- `extra.js` · sprint 1',
    '- `npm test` failed, then passed',
  ]) {
    expect(bodyOf(job)).toContain(line);
  }
  world.approve(job);
  expect(requiredCheck(contextOf(job))).toMatchObject({ conclusion: 'action_required', title: 'Sign-off needed' });
  world.approve(job, { person: READER });
  expect(bodyOf(job)).toContain('- [x] reader');
});

test('a dropped edit is offered as a whole patch, or not at all', async () => {
  const { world, job } = habitTracker();
  await world.until(job, 'ship');
  const [product] = job.ledger.tasks.get('sprint:1')!.products;
  const patch = '--- a/AGENTS.md\n+++ b/AGENTS.md\n@@ -1,2 +1,3 @@\n+```sh\n \tkept\n \n';
  product.dropped = { paths: ['AGENTS.md'], patch };
  expect(valuesOf(bodyOf(job), 'code')).toContain(patch.slice(0, -1));
  product.dropped.patch = patch.repeat(500);
  expect(bodyOf(job)).toContain('The patch cannot be shown whole');
});

test.each(['It handles the case', '日本語の長い条件'.repeat(60)])(
  '24 sprints with 2,016 criteria fit, and link to the rest (%#)',
  async (words) => {
    const contracts = Array.from({ length: 24 }, (_, index) => {
      const acceptance = Array.from({ length: 84 }, (_, number) => `${words} ${number}`);
      const needs = Array.from({ length: index }, (_, earlier) => earlier + 1);
      const deliverables = [{ file: `src/${index}.js`, description: '', action: 'create' as const, acceptance }];
      return sprint(index + 1, { title: words, needs, deliverables });
    });
    const world = new World();
    const job = world.start({ route: 'build', plan: planOf(...contracts) });
    await world.settle();

    const body = bodyOf(job);
    expect(Buffer.byteLength(body)).toBeLessThan(65_536);
    expect(new Set(linksOf(body).filter((url) => url.includes('/sprints/'))).size).toBe(24);
    expect(body.match(/more in \[the contract\]/g)).toHaveLength(24);
    expect(body.match(/ --> /g)).toHaveLength(23);
    expect(body).toContain('Closes #1');
  },
);

test('what a dropped sprint changed is no caution', async () => {
  const { world, job } = habitTracker({ setbacks: 3 });
  world.inspector = (_job, { id }, { kind }) =>
    id === 'sprint:2' && kind === 'guards' ? { findings: [], outside: ['src/streak.js'] } : undefined;
  await world.until(job);
  expect(bodyOf(job)).toContain('Files outside the contracts');
  world.editPlan(job, planOf(job.plan.sprints[0]));
  await world.settle();
  world.approve(job);
  expect(await world.until(job, 'ship')).toBe('ship');
  expect(bodyOf(job)).not.toContain('sprint 2');
});

test.each([
  ['a chain runs down', 8, (number) => [number - 1], 'TD', true],
  ['a fan runs across', 8, () => [1], 'LR', true],
  ['a grid drops its titles', 24, (number) => (number > 4 ? [number - 4] : []), 'TD', false],
  ['a wide plan does both', 24, () => [], 'LR', false],
])('the graph keeps to the width of a phone: %s', async (_name, length, needsOf, way, isTitled) => {
  const others = Array.from({ length: length - 1 }, (_, index) => sprint(index + 2, { needs: needsOf(index + 2) }));
  const world = new World();
  const job = world.start({ route: 'build', plan: planOf(sprint(1), ...others) });
  await world.settle();
  const [graph] = valuesOf(bodyOf(job), 'code');
  expect(graph).toContain(`flowchart ${way}`);
  expect(graph.includes('Part 2')).toBe(isTitled);
});

test('once the records are taken off, links go to the last commit that had them', async () => {
  const world = new World({ ship: { records: false } });
  const job = world.start({ route: 'docs' });
  await world.until(job, 'ship');
  const [before, removal] = job.unsaved.filter(({ type }) => type === 'moved').slice(-2);
  expect(removal.by).toBe('cleaning');
  expect(linksOf(bodyOf(job))).toContainEqual(expect.stringContaining(`/blob/${before.commit}/.slipway/1/prd.md`));
});
