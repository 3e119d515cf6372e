import { expect, test } from 'vitest';
import { requiredCheckOf } from '../support/stack/recovery.ts';
import { CONCEPT, sprint, startStack } from '../support/stack/stack.ts';

const FIX = { plan: { bump: 'patch' } };
const writing = (files) => (turn) => {
  turn.honestly();
  turn.write(files);
};

test("conflict markers do not land after a person's push and a retry", async () => {
  const { repo, agents } = await startStack({
    ...FIX,
    files: { 'notes.txt': 'One\n' },
    agents: {
      builder: (turn) =>
        writing(turn.attempt === 1 ? { 'notes.txt': 'Ours\n' } : { [`try${turn.attempt}.txt`]: '' })(
          Object.assign(turn, { reason: 'build' }),
        ),
    },
  });
  const judge = agents.hold('evaluator');
  const job = await repo.openIssue();
  await job.caught(judge);
  await job.push({ 'notes.txt': 'Theirs\n' });
  judge.release();
  await job.held('red-twice');

  await job.push({ 'unrelated.txt': 'Mine\n' });
  await job.command('/slipway retry');
  await job.held('red-twice');
  expect(job.file('notes.txt')).toBe('Theirs\n');
});

test('dismissing the ship approval withdraws the green check, and the gate opens again', async () => {
  const { repo } = await startStack(FIX);
  const job = await repo.openIssue();
  await job.driveTo('ship');
  const { id } = await job.approve('ship');
  const shows = (conclusion) => job.until(async () => (await requiredCheckOf(job))?.conclusion === conclusion);
  await shows('success');

  await repo.api(`PUT /pulls/${job.status.pullRequest}/reviews/${id}/dismissals`, { message: 'Not yet.' });
  await shows('action_required');
  await job.approve('ship');
  await job.driveTo('shipped');
});

test.each([
  ['many lines', 'line\n'.repeat(4_000_000)],
  ['one long line', 'word '.repeat(20_000)],
])('a simple sprint that adds a large text file is reviewed: %s', async (_, text) => {
  const { repo, agents } = await startStack({ ...FIX, agents: { builder: writing({ 'data.txt': text }) } });
  await (await repo.openIssue()).driveTo('ship');
  expect(agents.turns('reviewer')).toHaveLength(1);
});

test('a name that differs from another only in case does not land', async () => {
  const { repo } = await startStack({
    ...FIX,
    agents: { builder: [writing({ 'src/Tally.js': '' }), (turn) => turn.write({ 'src/Tally.js': null })] },
  });
  const job = await repo.openIssue();
  await job.driveTo('ship');
  expect(job.findings()).toMatchObject([{ file: 'src/Tally.js', detail: expect.stringContaining('src/tally.js') }]);
});

test.each(['0.0.0', '1.0.0'])('a new product whose first sprint writes %s is released as 0.1.0', async (version) => {
  const { repo } = await startStack({
    files: { 'package.json': null, 'CHANGELOG.md': null, 'src/tally.js': null, 'test/tally.test.js': null },
    plan: { sprints: [sprint(1, 'src/greet.js')] },
    agents: { builder: writing({ 'package.json': `{ "name": "tally", "version": "${version}" }\n` }) },
  });
  const job = await repo.openIssue({ body: CONCEPT });
  await job.driveTo('ship');
  expect([job.evidence('preship').at(-1).version, job.findings()]).toEqual(['0.1.0', []]);
});
