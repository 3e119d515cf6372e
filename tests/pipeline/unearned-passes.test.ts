import { expect, test } from 'vitest';
import { record } from '../../src/pipeline/ledger/job.ts';
import { judgement, planOf, READER, runChecks, sprint, World } from '../simulation/world.ts';
import { as, build, verdicts } from './scripts.ts';

test.each([
  [false, 'merged-without-passing'],
  [true, 'shipped'],
])("with the sign-off ticked: %s, an approver's merge at the ship gate ends as %s", async (isTicked, how) => {
  const { world, job } = await build(
    { plan: planOf(sprint(1, { files: ['site/a.css'] })) },
    { gates: { signoff: [{ paths: ['site'], by: ['reader'] }] } },
  );
  if (isTicked) world.approve(job, { person: READER });
  await world.settle();
  world.merge(job);
  expect(job.ledger.end?.how).toBe(how);
});

test("an approver's merge at the ship gate does not ship while CI is withheld, and so has not run", async () => {
  const world = new World();
  const job = world.start({ route: 'build' });
  record(job, { type: 'ci-withheld', workflows: [{ file: 'deploy.yml', skippable: true }] });
  expect(await world.until(job, 'ship')).toBe('ship');
  world.merge(job);
  expect(job.ledger.end?.how).toBe('merged-without-passing');
});

test("one judge's green checks do not replace the red that the other has just seen", async () => {
  const { job } = await build({
    plan: planOf(sprint(1, { files: ['src/app.js', 'site/index.html'] })),
    agent({ role, task, attempt, proof }) {
      if (task.id !== 'sprint:1' || attempt > 1 || proof?.kind !== 'judge') return undefined;
      return role === 'evaluator'
        ? { minutes: 1, checks: runChecks(proof.checks!.checks, { a: 'BUG' }) }
        : { minutes: 5 };
    },
  });
  const first = job.ledger.history.filter(({ task, attempt }) => task === 'sprint:1' && attempt === 1);
  expect(first.map(({ proof, verdict }) => `${proof} ${verdict}`)).toEqual(['guards PASS', 'checks NEEDS_WORK']);
});

test.each([
  ['FAIL', 'PASS'],
  ['PASS', 'FAIL'],
])('a criterion that is marked %s and then %s has failed', async (first, second) => {
  const mark = (id, status) => ({ id, status, evidence: 'Ran it.' });
  const criteria = [mark('1.1', first), mark('1.2', 'PASS'), mark('1.1', second)];
  const { job } = await build({ agent: as('evaluator', (call, nth) => nth === 1 && judgement(call, { criteria })) });
  expect(verdicts(job, 'evaluator')).toEqual(['NEEDS_WORK', 'PASS']);
});
