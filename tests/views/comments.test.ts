import { expect, test } from 'vitest';
import { emptyLedger } from '../../src/pipeline/ledger/ledger.ts';
import { COMMAND_NAMES } from '../../src/schema/command.ts';
import { Config } from '../../src/schema/config.ts';
import { workRefOf } from '../../src/schema/names.ts';
import { Refusal } from '../../src/schema/notice.ts';
import { HoldRule } from '../../src/schema/wait.ts';
import { callComment } from '../../src/views/comments/call.ts';
import { gateComment } from '../../src/views/comments/gate.ts';
import { noticeComment } from '../../src/views/comments/notice.ts';
import { notification } from '../../src/views/notification.ts';
import { judgement, planOf, question, sprint, World } from '../simulation/world.ts';
import { linksOf } from './gfm.ts';
import { contextOf, habitTracker } from './stage.ts';

const jobless = contextOf({ ledger: emptyLedger(7), config: Config.parse({}), now: new Date(0) });
const waitOf = (job, kind: string) => [...job.ledger.waits.values()].find((wait) => wait.kind === kind);
const unlinked = (markdown: string) => markdown.replace(/\]\(https[^)]+\)/g, ']');

test('each gate asks its question, and links to the content that it holds', async () => {
  const { world, job } = habitTracker();
  const comments: string[] = [];
  for (const gate of ['prd', 'plan', 'ship'] as const) {
    await world.until(job, gate);
    const wait = waitOf(job, 'gate');
    comments.push(gateComment(contextOf(job), wait));
    for (const url of linksOf(comments.at(-1)!))
      if (gate !== 'ship') expect(url).toContain(`/blob/${wait.commit}/.slipway/1/`);
  }
  expect(unlinked(comments.join('\n\n=====\n\n'))).toMatchInlineSnapshot(`
    "#1 · PRD gate · $0.42 · 4m

    ## Does this capture your intent?

    Read [the PRD].

    **Approve** this pull request to have it planned. For changes, **request changes** or comment \`/slipway revise <what to change>\`.

    #### Left open by the architect

    - **medium** · Time zones<br>Whose midnight counts?

    =====

    #1 · plan gate · $0.63 · 6m

    ## Does this scope look right?

    One approval covers [the whole plan].

    - [Sprint 1]: Store habits on disk
    - [Sprint 2]: Count streaks · after 1
    - [Sprint 3]: A calendar page · after 1
    - [Sprint 4]: The command line · after 1, 2, 3

    **Rough estimate** 11 to 19 runs · $7 to $12 · 43m to 1h 16m · from assumed figures<br>**Version** minor bump, and a release<br>**Change note** a changelog entry under the new version<br>**Docs** the doc writer updates them<br>**Commands** \`npm test\`

    **Approve** this pull request to start the build. For changes, **request changes** or comment \`/slipway revise <what to change>\`.

    #### Tests that the plan may rewrite

    - \`test/dates.test.js\` · sprint 2

    =====

    #1 · ship gate · $5.62 · 49m

    ## Ready to ship?

    [Read the diff] · [pre-ship passed] · version 1.1.0

    **Approve** this pull request and merge it to ship. For changes, **request changes** or comment \`/slipway revise <what to change>\`.

    #### Notes that remain

    - **low** · The date format is repeated · \`src/store.js:8\`"
  `);
});

test('the plan gate says that the starting commit is red', async () => {
  const world = new World({ commands: { test: 'npm test' } });
  world.pushToMain({ 'src/index.js': 'BUG' });
  const job = world.start({ route: 'plan' });
  await world.settle();
  expect(gateComment(contextOf(job), waitOf(job, 'gate'))).toMatch(/starting commit is red.*\n\n- `npm test` fails/);
});

test('a hold and a decision each end in a command', async () => {
  const { world, job } = habitTracker({ setbacks: 9, asks: true });
  await world.until(job);
  const comment = (kind: string) => unlinked(callComment(contextOf(job), waitOf(job, kind)));
  const ref = workRefOf(1, job.ledger.tasks.get('sprint:2')!.candidate!.commit);
  expect(comment('hold').replace(ref, '<the candidate>')).toMatchInlineSnapshot(`
    "#1 · sprint 2 · held · attempt 3/3 · $4.57 · 45m

    ## The same finding survived two fixes

    > A streak breaks at midnight UTC

    **Next:** Comment \`/slipway retry 2\` for fresh attempts, with any guidance after it, or \`/slipway replan\` to change the plan.

    **Spend:** $4.57 · target $8 · alarm $15 · stop $25

    #### Still open

    - **high** · A streak breaks at midnight UTC · \`src/streak.js:14\`
    - **high** · Criterion 1.1 is not met

    #### History

    - ❌ attempt 1 · [evaluator: NEEDS_WORK] · A streak breaks at midnight UTC (and 1 more)
    - ❌ attempt 2 · [evaluator: NEEDS_WORK] · A streak breaks at midnight UTC (and 1 more)
    - ❌ attempt 3 · [evaluator: NEEDS_WORK] · A streak breaks at midnight UTC (and 1 more)

    [Log of the last run]

    <details><summary>Check the work out locally</summary>

    \`\`\`sh
    git fetch origin <the candidate>
    git switch --detach FETCH_HEAD
    \`\`\`

    </details>"
  `);
  expect(comment('decision')).toMatchInlineSnapshot(`
    "#1 · sprint 3 · decision d1 · $4.57 · 45m

    ## Decision needed

    > Which store?

    1. SQLite
    2. A JSON file

    **Recommended:** SQLite

    Comment \`/slipway answer d1 1\` to pick by number, or \`/slipway answer d1 <your answer>\`. Work that does not depend on this goes on."
  `);
});

test.each(HoldRule.options)('a hold for %s says how it is lifted, even before a job has started', (rule) => {
  const comment = callComment(jobless, { kind: 'hold', id: 'h1', rule, detail: 'Unknown key "lops".' });
  expect(comment).toMatch(/\*\*Next:\*\* .*(`\/slipway (retry|budget)|lifts itself)/);
  expect(comment).toContain('Unknown key "lops".');
});

test.each([
  [
    'refusing to allow a GitHub App to create or update workflow `a.yml` without `workflows` permission',
    'read and write',
  ],
  ['GITHUB PUSH PROTECTION: Push cannot contain secrets', 'Revoke the secret'],
  ["'refs/heads/slipway' exists; cannot create 'refs/heads/slipway/issue-1'", 'Rename or delete'],
  ['error: RPC failed; HTTP 400', 'any proxy'],
  ['GH013: Commit message must match a given regex pattern', 'bypass list'],
])('a push that is refused with "%s" has its own remedy', (detail, remedy) => {
  expect(callComment(jobless, { kind: 'hold', id: 'h1', rule: 'push-refused', detail })).toContain(remedy);
});

test('notices need no job', () => {
  const refusals = Refusal.options.map((why) => noticeComment(jobless, { about: 'refusal', why }));
  expect(new Set(refusals).size).toBe(Refusal.options.length);
  expect(noticeComment(jobless, { about: 'status' })).toContain('There is no job here');

  const help = noticeComment(jobless, { about: 'help', typed: 'rerty', nearest: 'retry' });
  expect(help).toMatch(/^Not understood: `\/slipway rerty`. Did you mean `\/slipway retry /);
  for (const name of COMMAND_NAMES) expect(help).toContain(`| \`${name}`);
});

test('a notification carries the diff, the preview and the hand-over line', async () => {
  const { world, job } = habitTracker({ config: { notify: { shipped: 'invoice the balance' } } });
  await world.ship(job);
  expect(notification(contextOf(job), 'shipped', 'https://preview.test/a|b>').text).toMatchInlineSnapshot(`
    "Shipped
    Next: invoice the balance
    acme/tally#1 · A habit tracker · $5.62 · 49m
    <https://github.test/pull/101|Pull request> · <https://github.test/pull/101/files|Diff> · <https://preview.test/a%7Cb%3E|Preview>"
  `);
  expect(notification(contextOf(job), 'shipped', '!channel').text).not.toContain('channel');
});

test('a verdict that is posted together with its comment is linked all the same', async () => {
  const world = new World();
  const job = world.start({ route: 'eval' });
  await world.settle();
  job.ledger.published.clear();
  expect(linksOf(noticeComment(contextOf(job), { about: 'evaluated' }))).toEqual([
    `https://github.test/acme/tally/commit/${world.main}/checks`,
  ]);
});

test('the status of an evaluation gives its verdicts, since nothing lands', async () => {
  const world = new World();
  const agent = (call) => judgement(call, { unmet: call.task.id === 'sprint:2' ? 1 : 0 });
  const job = world.start({ route: 'eval', plan: planOf(sprint(1), sprint(2)), agent });
  await world.settle();
  const status = unlinked(noticeComment(contextOf(job), { about: 'status' }));
  expect(status).toContain('- ✅ sprint 1 · [evaluator: PASS]\n- ❌ sprint 2 · [evaluator: NEEDS_WORK]');
  expect(status).not.toMatch(/landed|waiting/);
});

test('a hold does not list a question that was answered as still open', async () => {
  const world = new World();
  const asks = ({ role, attempt }) =>
    role === 'builder' && { answer: attempt === 1 ? { status: 'needs-input', summary: 'Unsure.', question } : 0 };
  const job = world.start({ route: 'build', agent: (call) => asks(call) || undefined });
  await world.until(job);
  world.command(job, { name: 'answer', text: '1' });
  await world.until(job);
  expect(callComment(contextOf(job), job.ledger.waited.at(-1))).toMatch(/unusable answer(?![^]*Which store)/);
});
