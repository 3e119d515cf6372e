import { expect, test } from 'vitest';
import { findBrowser } from '../../src/runner/browser/find.ts';
import { has } from '../support/needs.ts';
import { finding, sprint, startStack } from '../support/stack/stack.ts';

const independent = (count) =>
  Array.from({ length: count }, (_, index) => sprint(index + 1, `src/part${index + 1}.js`));
const standings = (job) => job.status.sprints.map(({ status }) => status);
const hasLanded = (number) => (status) => status.sprints[number - 1]?.status === 'landed';
const allLanded = ({ sprints }) => sprints.length > 0 && sprints.every(({ status }) => status === 'landed');

/** The orders that were open each time one was placed, by the journal. */
function crowds(job) {
  const open = new Map();
  return job.facts().flatMap(({ type, ticket, order }) => {
    if (type === 'closed') open.delete(order);
    return type === 'ordered' ? [[...open.set(ticket.id, `${ticket.task} ${ticket.actor}`).values()]] : [];
  });
}

test.skipIf(!has(findBrowser() ?? 'chromium'))('a diamond of six sprints ships, three orders at a time', async () => {
  const question = { text: 'Formal or casual?', options: ['Formal', 'Casual'], recommendation: 'Casual' };
  const sprints = [
    sprint(1, 'src/core.js'),
    sprint(2, ['src/card.js', { file: 'site/card.html', url: 'site/card.html' }], {
      needs: [1],
      complexity: 'complex',
    }),
    ...[3, 4, 5].map((number) => sprint(number, `src/part${number}.js`, { needs: [1] })),
    sprint(6, 'src/whole.js', { needs: [2, 3, 4, 5] }),
  ];
  const { repo, agents } = await startStack({
    plan: { sprints },
    config: { runner: { slots: 5 } },
    github: { slots: 5 },
    agents: {
      builder(turn) {
        if (turn.sprint === 4 && turn.attempt === 1) return { status: 'needs-input', question };
        turn.honestly();
        return { summary: `Built part ${turn.sprint}.`, pending: [`Left over from ${turn.sprint}.`] };
      },
      evaluator: (turn) => turn.sprint === 3 && turn.attempt === 1 && { verdict: 'NEEDS_WORK', findings: [finding()] },
    },
  });
  const job = await repo.openIssue();
  await job.until('plan');
  expect((await job.comments()).at(-1).body).toMatch(/Rough estimate\*\* 17 to 31 runs · \$\d+ to \$\d+ · \d+m to /);

  const judge = agents.hold('evaluator', { sprint: 2 });
  await job.driveTo(() => agents.turns('design-evaluator').length > 0);
  judge.release();

  const { decisions } = await job.until('decision');
  expect(standings(job)).toEqual(['landed', 'landed', 'landed', 'waiting', 'landed', 'waiting']);
  expect(await job.reply()).toMatch(/Formal or casual\?[^]*1\. Formal\n2\. Casual[^]*Recommended:\*\* Casual/);
  await job.command(`/slipway answer ${decisions[0].id} 1`);
  await job.driveTo('shipped');

  expect(Math.max(...crowds(job).map(({ length }) => length))).toBe(3);
  expect(crowds(job)).toContainEqual(expect.arrayContaining(['sprint:2 builder', 'sprint:2 ui-builder']));
  expect(crowds(job)).toContainEqual(expect.arrayContaining(['sprint:2 evaluator', 'sprint:2 design-evaluator']));
  expect(job.status.sprints.map(({ attempts }) => attempts)).toEqual([1, 1, 2, 2, 1, 1]);
  expect(repo.files()).toEqual(
    expect.arrayContaining(sprints.flatMap((each) => each.deliverables.map(({ file }) => file))),
  );
  expect(agents.turns('builder', { sprint: 4 })[1].prompt).toMatch(/Settled decisions[^]*answer"?: ?"?Formal/);
  const [last] = agents.turns('builder', { sprint: 6 });
  for (const text of ['Built part 5.', 'Left over from 3.', finding().title]) expect(last.prompt).toContain(text);

  await repo.openIssue().then((next) => next.until('plan'));
  expect(agents.turns('planner', { issue: 3 })[0].prompt).toContain('Left over from 6.');
});

test('two sprints land while a person pushes, and a conflict between them goes to the later builder', async () => {
  const { repo, agents } = await startStack({
    plan: { sprints: independent(2) },
    agents: {
      builder(turn) {
        turn.honestly();
        if (turn.reason === 'build') turn.edit('src/tally.js', /$/, `export const part${turn.sprint} = true;\n`);
      },
    },
  });
  const [first, second] = [1, 2].map((number) => agents.hold('evaluator', { sprint: number }));
  const job = await repo.openIssue();
  await job.caught(first);
  await job.caught(second);

  const pushed = [await job.push({ 'notes/one.txt': 'Before either landed.\n' })];
  first.release();
  pushed.push(await repo.push({ 'notes/two.txt': 'While the first lands.\n' }, { branch: job.branch }));
  await job.until(hasLanded(1));
  second.release();
  pushed.push(await repo.push({ 'notes/three.txt': 'While the second lands.\n' }, { branch: job.branch }));
  await job.driveTo('shipped');

  expect(
    agents
      .turns('builder')
      .map((turn) => `${turn.sprint} ${turn.reason}`)
      .toSorted(),
  ).toEqual(['1 build', '2 build', '2 conflict']);
  expect(agents.turns('evaluator', { sprint: 2 })).toHaveLength(2);
  expect(repo.git('rev-list', 'HEAD').split('\n')).toEqual(expect.arrayContaining(pushed));
  expect(repo.files().filter((path) => /^(notes|src)\//.test(path))).toHaveLength(6);
  expect(repo.file('src/tally.js')).toMatch(/;\n(export const part[12] = true;\n){2}$/);
});

test('sprints that pass alone and fail together never put a red tree on the branch', async () => {
  const { repo, agents } = await startStack({
    plan: { sprints: independent(2) },
    config: { checks: [{ name: 'one owner of the port', run: 'test "$(grep -l 8080 src/* | wc -l)" -lt 2' }] },
    agents: {
      builder: (turn) =>
        turn.write({ [`src/part${turn.sprint}.js`]: `export const port = ${turn.attempt === 1 ? 8080 : 9090};\n` }),
    },
  });
  const judges = agents.hold('evaluator');
  const job = await repo.openIssue();
  await job.caught(judges, 2);
  judges.release();
  await job.until(allLanded);

  const mended = agents.turns('builder', { attempt: 2 });
  expect(mended.map(({ findings }) => findings[0].title)).toEqual([expect.stringContaining('one owner of the port')]);
  for (const commit of repo.git('rev-list', job.branch).split('\n')) {
    expect([1, 2].filter((part) => repo.file(`src/part${part}.js`, commit)?.includes('8080'))).not.toHaveLength(2);
  }
  expect([1, 2].map((part) => /\d+/.exec(job.file(`src/part${part}.js`))[0]).toSorted()).toEqual(['8080', '9090']);
});

test('a held sprint blocks only its dependants, until a retry', async () => {
  const { repo, agents } = await startStack({
    plan: { sprints: [...independent(2), sprint(3, 'src/part3.js', { needs: [1] })] },
    agents: { evaluator: (turn) => turn.sprint === 1 && turn.attempt === 1 && { verdict: 'FAIL' } },
  });
  const job = await repo.openIssue();
  expect(await job.held('failed')).toMatchObject({ sprint: 1, comment: expect.stringContaining('/slipway retry 1') });
  expect(standings(job)).toEqual(['held', 'landed', 'waiting']);
  expect(job.files()).not.toContain('src/part1.js');
  expect(job.file(job.files().find((path) => /handoff-.*-001/.test(path)))).toContain('verdict: FAIL');

  const dependant = agents.hold('builder', { sprint: 3 });
  await job.command('/slipway retry 1 Keep it small.');
  expect((await job.caught(dependant)).read('src/part1.js')).toContain('Attempt 2');
});

test('a job that comes second gets the next free slot', async () => {
  const { repo, agents } = await startStack({ plan: { sprints: independent(3) }, config: { runner: { slots: 2 } } });
  const builders = [1, 2].map((number) => agents.hold('builder', { issue: 1, sprint: number }));
  const first = await repo.openIssue();
  for (const builder of builders) await first.caught(builder);

  const planner = agents.hold('planner');
  const second = await repo.openIssue();
  await second.until(() => second.facts('started').length > 0);
  expect(second.facts('ordered')).toEqual([]);
  builders[0].release();
  await second.caught(planner);
  expect(crowds(first).at(-1)).toEqual(['sprint:1 builder', 'sprint:2 builder']);
});
