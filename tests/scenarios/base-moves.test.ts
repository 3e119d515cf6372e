import { expect, test } from 'vitest';
import { required } from '../support/stack/conversation.ts';
import { startStack } from '../support/stack/stack.ts';

const USES_ADD = {
  'src/greet1.js': "import { add } from './tally.js';\nexport const two = add(1, 1);\n",
  'test/greet1.test.js': "import { test } from 'node:test';\nimport '../src/greet1.js';\ntest('loads', () => {});\n",
};
const renamed = (repo) =>
  Object.fromEntries(
    ['src/tally.js', 'test/tally.test.js'].map((file) => [file, repo.file(file).replaceAll(/\badd\b/g, 'plus')]),
  );
const usingAdd = (turn) => turn.write(USES_ADD);
const releases = async (repo) => (await repo.api('GET /releases')).map(({ tag_name }) => tag_name).toSorted();

test('main renames a function that the job uses: Slipway neither merges nor releases until a builder has mended it', async () => {
  const mending = (turn) => turn.edit('src/greet1.js', /\badd\b/g, 'plus');
  const { repo, agents } = await startStack({
    config: { ship: { version: true, merge: 'on-approval', release: 'publish' } },
    agents: { builder: [usingAdd, mending] },
  });
  const job = await repo.openIssue();
  await job.driveTo('ship');
  const mender = agents.hold('builder');
  await repo.push(renamed(repo));
  await job.review('APPROVE');
  await job.until(() => mender.turns[0]);
  expect([repo.files().includes('src/greet1.js'), await releases(repo)]).toEqual([false, []]);

  mender.release();
  await job.approve('ship');
  await job.until(async () => (await releases(repo)).length > 0);
  expect(repo.file('src/greet1.js', 'v1.1.0')).toContain('plus(1, 1)');
});

test.each([
  ['sound', () => ({ 'notes.txt': 'Mine\n' }), ['v1.1.0']],
  ['red', renamed, []],
])('a person merges before the merge is checked, and it is %s', async (kind, changes, made) => {
  const stack = await startStack({ config: { ship: { version: true } }, agents: { builder: usingAdd } });
  const { repo } = stack;
  const job = await repo.openIssue();
  await job.driveTo('merge');
  await stack.stopApp();
  await repo.push(changes(repo));
  await repo.api(`PUT /pulls/${job.status.pullRequest}/merge`, { merge_method: 'squash' });
  await stack.startApp();

  if (kind === 'red') expect(await job.reply()).toContain('fails on the merged commit: test');
  else await job.until(async () => (await releases(repo)).length > 0);
  expect(await releases(repo)).toEqual(made);
});

test('main adds a changelog line during every round: the job ships with one approval, and no agent is paid for it', async () => {
  const { repo, agents } = await startStack({ config: { ship: { version: true } } });
  const job = await repo.openIssue();
  await job.driveTo('ship');
  const runs = agents.turns().length;

  let lines = 0;
  const addLine = () =>
    repo.push({ 'CHANGELOG.md': repo.file('CHANGELOG.md').replace('## 1.0.0', `- Line ${(lines += 1)}.\n$&`) });
  const merges = () => job.facts('ordered').filter(({ ticket }) => ticket.task === 'landing').length;
  await addLine();
  for (const round of [1, 2]) {
    await job.until(() => merges() === round);
    await addLine();
  }
  await job.approve('ship');
  await job.until(() => job.file('CHANGELOG.md').includes('Line 3.'));
  await required(job, 'success');
  await job.merge();

  expect(agents.turns()).toHaveLength(runs);
  expect(repo.file('CHANGELOG.md')).toBe(
    '# Changelog\n\n- Line 1.\n- Line 2.\n- Line 3.\n## 1.1.0\n\n- Greetings, part 1.\n\n## 1.0.0\n\n- First release.\n',
  );
});

test('five releases at once cost no more agent runs than five apart', async () => {
  const lock = { name: 'tally', version: '1.0.0', packages: { '': { name: 'tally', version: '1.0.0' } } };
  const changelogOnly = (turn) => {
    const version = /Set this version.*\n\n```text\n(.+)/.exec(turn.prompt)[1];
    turn.edit('CHANGELOG.md', '\n', `\n\n## ${version}\n\n- Part ${turn.issue}.\n`);
  };
  const { repo, agents } = await startStack({
    files: { 'package-lock.json': `${JSON.stringify(lock, null, 2)}\n` },
    config: { commands: {}, gates: { plan: 'notify' }, ship: { version: true, merge: 'on-approval' } },
    agents: { 'doc-writer': changelogOnly },
  });
  const jobs = [];
  for (let left = 5; left > 0; left -= 1) jobs.push(await repo.openIssue());
  await Promise.all(
    jobs.map(async (job) => {
      const gates = new Set();
      await job.until(async ({ stage, waitingFor }) => {
        const gate = job.facts('waiting').at(-1)?.wait.id;
        if (waitingFor === 'ship' && !gates.has(gate)) await job.review('APPROVE').then(() => gates.add(gate));
        return stage === 'shipped';
      });
    }),
  );

  const roles = ['planner', 'builder', 'evaluator', 'doc-writer', 'design-evaluator'];
  for (const { issue } of jobs) expect(agents.turns(undefined, { issue }).map(({ role }) => role)).toEqual(roles);
  const versions = ['1.5.0', '1.4.0', '1.3.0', '1.2.0', '1.1.0'];
  expect(repo.file('CHANGELOG.md').replaceAll(/Part \d+/g, 'Part')).toBe(
    `# Changelog\n\n${versions.map((version) => `## ${version}\n\n- Part.\n\n`).join('')}## 1.0.0\n\n- First release.\n`,
  );
  expect(repo.file('package-lock.json').match(/1\.\d\.0/g)).toEqual(['1.5.0', '1.5.0']);
  await jobs[0].until(async () => (await releases(repo)).length === 5);
});

test('main changes a workflow while the job is approved: the merge is checked and made, with no hold', async () => {
  const stack = await startStack({ config: { ship: { merge: 'on-approval' } }, plan: { bump: 'patch' } });
  const job = await stack.repo.openIssue();
  await job.driveTo('ship');
  await stack.repo.push({ '.github/workflows/nightly.yml': 'on: workflow_dispatch\njobs: {}\n' });
  await job.review('APPROVE');
  await job.until('shipped');
  expect(job.evidence('checks').at(-1)).toMatchObject({ task: 'merge-check', verdict: 'PASS' });
});
