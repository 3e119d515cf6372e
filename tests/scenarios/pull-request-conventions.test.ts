import { expect, test } from 'vitest';
import { sprint, startStack } from '../support/stack/stack.ts';

const FIX = { plan: { bump: 'patch' } };
const messages = (job) =>
  job.repo
    .git('log', '--reverse', '--format=%B%x00', `main..${job.branch}`)
    .split('\0')
    .map((text) => text.trim())
    .filter(Boolean);
const subjects = (job) => messages(job).map((message) => message.split('\n')[0]);
const records = (job) => job.files().filter((path) => path.startsWith('.slipway/'));
const visible = (body) => body.replace(/<!--.*?-->/g, '').trim();

test('records are on the branch at the plan gate, then in neither its tree nor its history, and stay linked', async () => {
  const { repo } = await startStack(FIX);
  const job = await repo.openIssue();
  await job.until('plan');
  expect(records(job)).toContain('.slipway/1/plan.yaml');
  await job.driveTo('ship');
  expect(subjects(job)).toEqual(['Part 1']);

  await job.requestChanges('ship', 'Greet in French too');
  await job.until(() => job.facts('landed').length === 2);
  await job.driveTo('shipped');
  await job.until(() => repo.git('for-each-ref', 'refs/slipway/1') === '');
  expect(repo.git('log', '--format=%s', 'main', '--', '.slipway')).toBe('');

  const [, commit, path] = /\[plan\]\(\S+\/blob\/(\w+)\/(\S+?)\)/.exec((await job.pull()).body);
  expect(repo.git('for-each-ref', '--contains', commit)).not.toBe('');
  expect(repo.file(path, commit)).toContain('bump: patch');
});

test("a person's commit is never rewritten, and records that their push brings back leave again", async () => {
  const { repo } = await startStack(FIX);
  const job = await repo.openIssue();
  await job.until('plan');
  const theirs = await job.push({ 'notes.txt': 'Mine\n' });
  await job.driveTo('ship');
  expect(subjects(job)).toEqual([
    'Record the PRD',
    'Record the plan',
    'Change by hand',
    'Remove the records',
    'Part 1',
  ]);
  expect(repo.git('merge-base', theirs, job.branch)).toBe(theirs);

  await job.push({ '.slipway/1/prd.md': repo.file('.slipway/1/prd.md', theirs) });
  await job.until(() => records(job).length === 0);
});

test('where forced pushes are forbidden, a commit removes the records', async () => {
  const { repo } = await startStack(FIX);
  repo.git('config', 'receive.denyNonFastForwards', 'true');
  const job = await repo.openIssue();
  await job.driveTo('ship');
  expect([subjects(job).at(-1), records(job), job.facts('waiting').length]).toEqual(['Remove the records', [], 2]);
});

test('`ship.records: true` keeps them', async () => {
  const { repo } = await startStack({ ...FIX, config: { ship: { records: true } } });
  const job = await repo.openIssue();
  await job.driveTo('ship');
  expect(records(job)).toEqual([
    '.slipway/1/evaluations/eval-001-1.yaml',
    expect.stringMatching(/^\.slipway\/1\/handoffs\/handoff-[\d-]+-sprint-001\.yaml$/),
    '.slipway/1/plan.yaml',
    '.slipway/1/prd.md',
    '.slipway/1/sprints/sprint-001.yaml',
  ]);
});

test("the title, commits and description follow commitlint, the sign-off rule and the repository's template", async () => {
  const template =
    '## Motivation\r\n\r\n<!-- Why? -->\r\n\r\n## Description\r\n\r\nPlease describe it.\r\n\r\n## Risks\r\n\r\n## Checklist\r\n\r\n- [ ] I added tests\r\n';
  const builder = {
    commitMessage: { subject: 'Greet people by name.', body: `Tally knew no names. ${'It does now. '.repeat(8)}` },
    pullSummary: {
      what: 'Adds `greet`.',
      why: 'Asked by @owner.',
      howToTry: '```sh\nnode --test\n```',
      sections: [{ heading: 'risks', text: 'None.' }],
    },
  };
  const { repo } = await startStack({
    ...FIX,
    files: {
      '.commitlintrc.yml': 'extends: conventional\n',
      'CONTRIBUTING.md': 'Add a Signed-off-by line.',
      '.github/pull_request_template.md': template,
    },
    agents: { builder },
  });
  const job = await repo.openIssue();
  await job.until('plan');
  for (const message of messages(job))
    expect(message).toMatch(/^chore: record[^]*\nSigned-off-by: slipway\[bot\] <6\+slipway\[bot\]@users/);
  await job.driveTo('ship');

  const author = repo.git('log', '-1', '--format=%an <%ae>', job.branch);
  expect(messages(job)).toEqual([
    `fix: greet people by name

Tally knew no names. It does now. It does now. It does now. It does now.
It does now. It does now. It does now. It does now.

Refs: #1
Signed-off-by: ${author}`,
  ]);
  const { title, body } = await job.pull();
  expect(title).toBe('fix: greet people');
  expect(visible(body).split(/\n+/).slice(0, 14)).toEqual([
    '## Motivation',
    'Asked by `@owner`.',
    '## Description',
    'Adds `greet`.',
    '## How to try it',
    '```text',
    'node --test',
    '```',
    '## Risks',
    'None.',
    '## Checklist',
    '- [ ] I added tests',
    '---',
    '> [!IMPORTANT]',
  ]);
});

test("the owner's title and paragraph stay to the end, across a restart", async () => {
  const stack = await startStack(FIX);
  const job = await stack.repo.openIssue();
  await job.until('plan');
  const { number, body } = await job.pull();
  await stack.repo.api(`PATCH /pulls/${number}`, { title: 'Say hello', body: `${body}\r\n\r\nNeeded for Friday.` });
  await job.approve('plan');
  await stack.restartApp({ loseCache: true });
  await job.driveTo('shipped');

  await job.until(async () => (await job.pull()).body.includes('**Shipped.**'));
  const pull = await job.pull();
  expect([pull.title, pull.body.match(/Needed for Friday\./g)?.length]).toEqual(['Say hello', 1]);
  expect(visible(pull.body)).toMatch(
    /^## What changed\n\n- Part 1: The work is done\.\n\n## Why\n\nTally should greet[^]*## How to try it[^]*test -s README\.md/,
  );
});

test('agents get the house rules that apply to their paths, from the default branch', async () => {
  const files = {
    'CONTRIBUTING.md': 'RULE-guide',
    '.github/PULL_REQUEST_TEMPLATE.md': '<!-- RULE-template -->',
    'CLAUDE.md': 'See @docs/style.md. Not `@docs/other.md`, or @../../etc/passwd.',
    'docs/style.md': 'RULE-imported @more.md',
    'docs/more.md': 'RULE-deeper @style.md',
    'docs/other.md': 'RULE-unimported',
    '.cursor/rules/go.mdc': '---\nglobs: [**/*.go, *.mod]\n---\nRULE-go',
    'packages/a/AGENTS.md': 'RULE-a',
    'packages/b/AGENTS.md': 'RULE-b',
    '.claude/rules/all.md': 'RULE-all',
    '.claude/rules/js.md': '---\r\npaths:\r\n  - "**/*.js"\r\n---\r\nRULE-js',
    '.claude/rules/python.md': '---\npaths: **/*.py\n---\nRULE-python',
  };
  const { repo, agents } = await startStack({
    files,
    plan: { bump: 'patch', sprints: [sprint(1, 'packages/a/greet.js')] },
  });
  await repo.push({ 'notes.txt': '' }, { message: 'Teach Tally to count' });
  const job = await repo.openIssue();
  await job.until('plan');
  await job.push({ 'packages/a/AGENTS.md': 'RULE-branch' });
  await job.driveTo('ship');

  const rulesOf = (role) =>
    agents
      .turns(role)[0]
      .prompt.match(/(?<=RULE-)\w+/g)
      .toSorted();
  expect(rulesOf('planner')).toEqual(['all', 'deeper', 'guide', 'imported', 'template']);
  expect(agents.turns('planner')[0].prompt).toContain('- packages/b/AGENTS.md');
  expect(rulesOf('evaluator')).toEqual(['a', 'all', 'deeper', 'guide', 'imported', 'js']);
  expect(rulesOf('builder')).toEqual([...rulesOf('evaluator'), 'template']);
  expect(agents.turns('builder')[0].prompt).toContain('- Teach Tally to count');
});

test('house rules past their size are cut or named', async () => {
  const files = { 'AGENTS.md': 'a'.repeat(500_000), 'CLAUDE.md': 'c'.repeat(500_000), 'CONTRIBUTING.md': 'RULE-guide' };
  const { repo, agents } = await startStack({ files });
  await (await repo.openIssue()).until('plan');
  const [{ prompt }] = agents.turns('planner');
  expect(prompt.length).toBeLessThan(75_000);
  expect(prompt).toMatch(/Cut short here[^]*Cut short here[^]*- CONTRIBUTING\.md/);
});
