import { expect, test } from 'vitest';
import { record } from '../../src/pipeline/ledger/job.ts';
import { parseCommand } from '../../src/schema/parse/command.ts';
import { foreignCheck, requiredCheck } from '../../src/views/check-runs/required-check.ts';
import { verdictCheck } from '../../src/views/check-runs/verdict.ts';
import { finding, judgement, planOf, sprint, World } from '../simulation/world.ts';
import { contextOf, habitTracker } from './stage.ts';

const required = (job) => requiredCheck(contextOf(job));
const verdictsOf = (job) =>
  [...job.effects.values()].flatMap((effect) =>
    effect.kind === 'verdict' ? verdictCheck(contextOf(job), effect.evidence) : [],
  );

test('the required check is green only once the ship gate is passed, and no longer than that holds', async () => {
  const { world, job } = habitTracker();
  const seen: string[] = [];
  world.onPass = () => {
    const { conclusion = 'in progress', title } = required(job);
    if (seen.at(-1) !== `${conclusion}: ${title}`) seen.push(`${conclusion}: ${title}`);
  };
  await world.until(job);
  world.push(job, { 'src/late.js': 'A late change' });
  await world.pass();
  world.merge(job);
  await world.pass();
  expect(seen).toMatchInlineSnapshot(`
    [
      "in progress: Agents are at work",
      "action_required: Review needed at the PRD gate",
      "in progress: Agents are at work",
      "action_required: Review needed at the plan gate",
      "in progress: Agents are at work",
      "action_required: Review needed at the ship gate",
      "success: Passed pre-ship and approved",
      "in progress: Agents are at work",
      "failure: Merged without passing",
    ]
  `);
  expect(foreignCheck()).toMatchObject({ name: 'Slipway', conclusion: 'success', title: 'not a Slipway job' });
});

test('a journal in doubt cannot claim to have shipped', async () => {
  const { world, job } = habitTracker();
  await world.ship(job);
  record(job, { type: 'waiting', wait: { kind: 'hold', id: 'h1', rule: 'journal' } });
  expect(required(job)).toMatchObject({ conclusion: 'action_required', title: expect.stringMatching(/journal/) });
});

test('buttons are commands that the job obeys', async () => {
  const { world, job } = habitTracker({ setbacks: 3 });
  await world.until(job);
  const press = (index: number) =>
    world.command(job, parseCommand(`/slipway ${required(job).buttons![index].identifier}`) as never);
  expect(required(job).buttons!.map(({ label }) => label)).toEqual(['Retry sprint 2', 'Replan', 'Cancel']);
  press(2);
  expect(required(job).conclusion).toBe('cancelled');
  press(0);
  press(0);
  expect(await world.ship(job)).toBe('shipped');
});

test('a failure and the pass that follows it share a name', async () => {
  const world = new World();
  const agent = ({ role, attempt }) =>
    role === 'builder' && attempt === 1 ? { edits: { 'src/part-1.js': 'BUG' } } : undefined;
  const job = world.start({ route: 'plan', agent });
  await world.until(job, 'ship');
  const verdicts = verdictsOf(job);
  expect([...new Set(verdicts.map(({ name, conclusion, title }) => `${name} | ${conclusion} | ${title}`))])
    .toMatchInlineSnapshot(`
    [
      "Slipway / sprint 1 · evaluator | failure | NEEDS_WORK · machine checks red · 2 findings",
      "Slipway / sprint 1 · evaluator | success | PASS · 2/2 criteria",
      "Slipway / review · quality reviewer | success | PASS",
      "Slipway / docs · design evaluator | success | PASS · 3/3 criteria · design 4.00",
      "Slipway / pre-ship | success | PASS",
      "Slipway / machine checks | success | PASS · machine checks green",
    ]
  `);
  expect(verdicts[0].summary).toContain('```text\nexpected 2, got 3\n```');
  expect(verdicts[1].summary).toContain('`npm test` · test count unknown');
  expect(verdicts.find(({ name }) => name.endsWith('pre-ship'))!.summary).toContain('| ✅ Placeholders |');
});

test('a design verdict shows grades, measurements, screenshots and denials', async () => {
  const world = new World();
  const violations = [{ id: 'color-contrast', impact: 'serious', help: 'Too faint', targets: ['#price'] }];
  const page = {
    url: 'index.html',
    width: 375,
    screenshot: 'a.png',
    overflowPx: 225,
    violations,
    consoleErrors: [],
    brokenLinks: ['menu.html'],
    blocked: ['https://fonts.invalid/a.css'],
  };
  const job = world.start({
    route: 'plan',
    plan: planOf(sprint(1, { files: ['index.html'] })),
    agent: ({ role }) => (role === 'design-evaluator' ? { pages: [page], denials: ['WebFetch'] } : undefined),
  });
  await world.until(job, 'ship');
  for (const { closed } of job.ledger.orders.values()) closed!.artifact = 7;
  expect(verdictsOf(job)[0].text).toMatchInlineSnapshot(`
    "#### Criteria

    - ✅ **1.1** index.html: It works<br>↳ Ran it.
    - ✅ **1.2** index.html: It is tested<br>↳ Ran it.

    #### Design: 4.00 of 5

    - **Coherence 4**<br>Seen at both widths.
    - **Originality 4**<br>Seen at both widths.
    - **Craft 4**<br>Seen at both widths.
    - **Functionality 4**<br>Seen at both widths.

    #### Pages

    [Download the screenshots](https://github.test/runs/26/artifacts/7)

    ⚠️ \`index.html\` at 375 px

    - Overflows by 225 px
    - Accessibility, serious: Too faint \`#price\`
    - Broken link: \`menu.html\`
    - Blocked by the sandbox, and no fault of the page: \`https://fonts.invalid/a.css\`

    #### Tool calls that were denied

    - \`WebFetch\`"
  `);
});

test('300 findings and 500 criteria fit, worst first, and link to the rest', async () => {
  const long = '長い説明 <b> '.repeat(200);
  const findings = Array.from({ length: 300 }, (_, line) =>
    finding({
      severity: line === 299 ? 'critical' : 'medium',
      title: `${line} ${long}`,
      detail: long,
      file: 'a.js',
      line,
    }),
  );
  const acceptance = Array.from({ length: 500 }, () => long.slice(0, 100));
  const world = new World({ loops: 1 });
  const job = world.start({
    route: 'build',
    plan: planOf(sprint(1, { deliverables: [{ file: 'a.js', description: '', action: 'create', acceptance }] })),
    agent: (call) => call.proof && judgement(call, { findings, summary: long }),
  });
  await world.until(job);

  const [{ summary, text, annotations, title }] = verdictsOf(job);
  expect(title).toBe('NEEDS_WORK · 500/500 criteria · 1 finding · 299 other findings');
  for (const part of [summary, text!]) {
    expect(Buffer.byteLength(part)).toBeLessThan(65_536);
    expect(part).toMatch(/and \d+ more in \[the journal\]/);
  }
  expect(annotations).toHaveLength(50);
  expect(annotations![0]).toMatchObject({ path: 'a.js', line: 299, level: 'failure' });
});
