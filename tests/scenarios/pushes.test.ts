import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ask, DOCS_JOB, reopened, required } from '../support/stack/conversation.ts';
import { javascript, sprint, startStack } from '../support/stack/stack.ts';

const { source, files } = javascript;
const FROM_CONTRACT = { labels: [], body: '/slipway build one.yaml' };
const withContract = (deliverables) => ({ 'one.yaml': stringify(sprint(1, deliverables)) });
const contains = (job, commit) => job.repo.git('merge-base', job.branch, commit) === commit;

test("a person's pushes are kept and checked: in mid-build, and green or red at the ship gate", async () => {
  const { repo, agents } = await startStack({ files: withContract('src/greet.js') });
  const job = await repo.openIssue(FROM_CONTRACT);
  const building = agents.hold('builder');
  const { pullRequest } = await job.until('plan');
  await job.caught(building);

  // Rules about diffs are for agents: a person may change their settings.
  const early = await job.push({ 'src/mine.js': 'export const mine = 1;\n', 'AGENTS.md': 'Be brief.\n' });
  building.release();
  await job.driveTo('merge');
  expect(agents.turns('builder')).toHaveLength(1);
  expect(agents.turns('evaluator')[0].read('src/mine.js')).toBeUndefined();
  expect(job.files()).toEqual(expect.arrayContaining(['src/mine.js', 'src/greet.js', 'AGENTS.md']));
  expect(contains(job, early)).toBe(true);

  const paid = agents.turns().length;
  const green = await job.push({ 'src/mine.js': 'export const mine = 2;\n' });
  await reopened(job, 'ship');
  expect(job.evidence('checks').at(-1)).toMatchObject({ verdict: 'PASS', commit: green });
  await required(job, 'action_required', 'ship gate');
  expect(agents.turns()).toHaveLength(paid);
  expect((await repo.api(`GET /pulls/${pullRequest}/reviews`)).map(({ state }) => state)).not.toContain('APPROVED');

  agents.script({ builder: (turn) => turn.edit(source, 'a * b', 'b + a') });
  const red = await job.push({ [source]: files[source].replace('a + b', 'a * b') });
  await reopened(job, 'ship', 3);
  expect(job.evidence('checks').find(({ commit }) => commit === red).verdict).toBe('NEEDS_WORK');
  expect(job.file(source)).toContain('b + a');
  expect(contains(job, red)).toBe(true);
});

test('the default branch is merged in, whatever it holds, and git checks a claim to have fixed a conflict', async () => {
  const { repo, agents } = await startStack({
    files: withContract({ file: source, action: 'modify' }),
    config: { commands: {} },
  });
  const job = await repo.openIssue(FROM_CONTRACT);
  const building = agents.hold('builder');
  await job.caught(building);

  const person = await repo.clone();
  await person.git('mv', 'test/tally.test.js', 'test/größe.test.js');
  await person.git('update-index', '--chmod=+x', 'test/größe.test.js');
  await person.git('commit', '--message', 'Rename');
  await person.git('push');
  const clean = await repo.push({ 'logo.bin': Buffer.from([0, 255, 0, 10]) });
  building.release();
  await job.driveTo('ship');
  expect(contains(job, clean)).toBe(true);
  expect(agents.turns('builder')).toHaveLength(1);

  agents.script({ builder: [(turn) => turn.write({ 'src/notes.js': '// Resolved.\n' })] });
  const conflicting = await repo.push({ [source]: `${files[source]}// From main.\n` });
  await reopened(job, 'ship');
  expect(agents.turns('builder').map(({ reason }) => reason)).toEqual(['build', 'conflict', 'conflict']);
  expect(job.file(source)).toMatch(/Attempt 1[^<=>]*From main/);
  expect(contains(job, conflicting)).toBe(true);
  expect(repo.git('log', '--format=%h', '-G^<{7}', `main..${job.branch}`)).toBe('');
  expect(repo.git('diff', '--name-only', 'main', job.branch, '--', 'test', 'logo.bin')).toBe('');
});

test('an App without `workflows` is held with its work kept, and goes on once it has the permission', async () => {
  const workflow = '.github/workflows/ci.yml';
  const { repo, agents, github } = await startStack({
    files: { ...withContract('src/greet.js'), [workflow]: 'on: workflow_dispatch\njobs: {}\n' },
    config: { commands: {} },
  });
  const job = await repo.openIssue(FROM_CONTRACT);
  const building = agents.hold('builder');
  await job.caught(building);
  github.setPermission('workflows');
  github.expireTokens();
  await repo.push({ [workflow]: '# Changed.\non: workflow_dispatch\njobs: {}\n' });
  building.release();

  expect((await job.held('push-refused')).comment).toMatch(/without `workflows` permission[^]*App's settings/);
  await job.command('/slipway retry');
  await job.until(() => job.facts('waiting').filter(({ wait }) => wait.rule === 'push-refused').length === 2);
  await job.held('push-refused');
  expect(job.facts('closed')).toEqual([]);

  github.setPermission('workflows', 'write');
  await job.command('/slipway retry');
  await job.until('ship');
  expect(job.file(workflow)).toContain('Changed');
  expect(job.files()).toContain('src/greet.js');
  expect(agents.turns('builder')).toHaveLength(1);
});

test('where signatures are required, records, landings, merges and unmarked commits are all signed', async () => {
  const ci = 'on: push\njobs:\n  test:\n    env: { KEY: "${{ secrets.KEY }}" }\n    steps:\n      - run: npm test\n';
  const { repo, agents, github } = await startStack({
    files: { ...withContract('src/greet.js'), '.github/workflows/ci.yml': ci },
    config: { commands: {} },
    app: { patienceScale: 1 },
  });
  const signatures = [{ type: 'required_signatures' }];
  github.setBranchRules('tally', 'slipway/issue-1', signatures);
  const job = await repo.openIssue(FROM_CONTRACT);
  const building = agents.hold('builder');
  await job.caught(building);
  const moved = await repo.push({ 'notes.txt': 'From main\n' });
  github.setBranchRules('tally', 'main', signatures);
  building.release();
  await job.driveTo('ship');
  await job.approve('ship');
  await job.until(() => job.facts('moved').at(-1).by === 'unmarking');
  await repo.api(`POST /statuses/${job.head}`, { state: 'success', context: 'test' }, 'bot');
  await required(job, 'success');

  const range = `main..${job.branch}`;
  expect(new Set(repo.git('log', '--format=%an <%ae> %cn', range).split('\n'))).toEqual(
    new Set(['slipway[bot] <6+slipway[bot]@users.noreply.github.com> GitHub']),
  );
  expect(repo.git('log', '--format=%B', '--name-only', range)).not.toMatch(/skip ci|\.slipway/);
  expect(contains(job, moved)).toBe(true);
  await job.until(async () => !(await job.pull()).draft);
  await job.merge();
  expect(job.status.stage).toBe('shipped');
});

test('a force-push that loses work is a hold, and a deleted branch cancels until it is restored', async () => {
  const { repo, agents } = await startStack({ files: withContract('src/greet.js'), config: { commands: {} } });
  const job = await repo.openIssue(FROM_CONTRACT);
  const { pullRequest } = await job.driveTo('ship');
  const { git } = await repo.clone({ branch: job.branch });

  await git('reset', '--soft', 'origin/main');
  await git('commit', '--message', 'All in one');
  await git('push', '--force');
  const squashed = await git('rev-parse', 'HEAD');
  await job.until(() => job.facts('moved').at(-1).commit === squashed);
  await required(job, 'action_required', 'ship gate');

  await git('push', 'origin', '--delete', job.branch);
  await job.until('cancelled');
  expect(await ask(job, '/slipway resume')).toContain('restoring the branch');
  await git('push', 'origin', job.branch);
  await repo.api(`PATCH /pulls/${pullRequest}`, { state: 'open' });
  await reopened(job, 'ship');

  agents.script({ builder: (turn) => turn.write({ 'src/greet.js': 'export const again = true;\n' }) });
  await git('rm', 'src/greet.js');
  await git('commit', '--amend', '--no-edit');
  await git('push', '--force');
  await job.until('hold');
  expect((await job.held('rewritten')).comment).toContain('force-pushed');
  expect(job.head).toBe(await git('rev-parse', 'HEAD'));
  await job.command('/slipway retry');
  await reopened(job, 'ship', 3);
  expect(job.file('src/greet.js')).toContain('again');
});

test('closing the pull request or the issue stops the job and its orders, and reopening carries on', async () => {
  const { repo, agents } = await startStack({ config: { commands: {} } });
  const writing = agents.hold('doc-writer');
  const job = await repo.openIssue(DOCS_JOB);
  const turn = await job.caught(writing);
  const pull = `PATCH /pulls/${(await job.pull()).number}`;

  await repo.api(pull, { state: 'closed' });
  await job.until(({ stage }) => stage === 'cancelled' && !turn.isRunning && job.facts('closed').length === 1);
  writing.release();
  await repo.api(pull, { state: 'open' });
  await job.until('ship');

  const paid = agents.turns().length;
  await repo.api(`PATCH /issues/${job.issue}`, { state: 'closed' });
  await job.until('cancelled');
  await required(job, 'cancelled');
  await repo.api(pull, { state: 'closed' });
  await repo.api(`PATCH /issues/${job.issue}`, { state: 'open' });
  expect(await ask(job, '/slipway resume')).toContain('Reopen it');
  expect(job.facts('revived')).toHaveLength(1);
  await repo.api(pull, { state: 'open' });
  await job.until('ship');
  await job.driveTo('shipped');
  expect(agents.turns()).toHaveLength(paid);
});

test('work that GitHub will not store frees its runner, and outlasts a cancellation', async () => {
  const dump = (turn) => {
    turn.honestly();
    turn.write({ 'dump.sql': 'Rows.\n' });
  };
  const { repo, agents } = await startStack({
    files: withContract('src/greet.js'),
    config: { commands: {}, runner: { slots: 1 } },
    agents: { builder: dump },
  });
  const rule = '#!/bin/sh\n! git cat-file -e "$3:dump.sql" 2>/dev/null || { echo "dump.sql is restricted"; exit 1; }\n';
  writeFileSync(join(repo.gitDir, 'hooks/update'), rule);
  const job = await repo.openIssue(FROM_CONTRACT);

  expect((await job.held('push-refused')).comment).toContain('dump.sql is restricted');
  expect(job.facts('closed')).toEqual([]);
  const other = await repo.openIssue(DOCS_JOB);
  await other.until(() => other.facts('closed').length > 0);

  await job.command('/slipway cancel');
  await job.until('cancelled');
  writeFileSync(join(repo.gitDir, 'hooks/update'), '#!/bin/sh\n');
  await job.command('/slipway resume');
  await job.command('/slipway retry');
  await job.until(() => job.facts('closed').length > 0);
  expect(job.facts('closed')[0]).toMatchObject({ ending: 'complete', costUsd: 0.1, estimated: false });
  expect(agents.turns('builder')).toHaveLength(1);
});
