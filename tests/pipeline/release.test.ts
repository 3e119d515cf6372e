import { expect, test } from 'vitest';
import { releasePlan } from '../../src/pipeline/graph/release.ts';
import { planOf, sprint, World } from '../simulation/world.ts';

const GUEST = {};
const BAN = { constraints: ['Do not touch the changelog or the version.'] };

async function approved({ style, remarks = [], contract }) {
  const world = new World();
  const job = world.start({
    route: 'plan',
    style,
    plan: planOf(sprint(1, { files: ['src/a.js', 'src/a.css'], ...contract })),
  });
  await world.until(job, 'plan');
  world.approve(job, { remarks });
  await world.pass();
  return { world, job };
}

test.each([
  [{ remarks: ["Don't bump the version."] }, 'keep'],
  [{ remarks: ['Bump the timeout to 30 seconds.'] }, 'bump'],
  [{ style: GUEST, remarks: ['Please cut a release.'] }, 'bump'],
  [{ style: GUEST, remarks: ['Please cut a release.', 'No release after all.'] }, 'keep'],
  [{ style: GUEST, remarks: ['Set the version to 3.0.0.'] }, 'as-told'],
  [{ contract: BAN }, 'keep'],
  [{ contract: BAN, remarks: ['Please cut a release.'] }, 'bump'],
])('%j settles the version as %s', async (given, version) => {
  expect(releasePlan((await approved(given)).job).version).toBe(version);
});

test('a job whose start recorded no style keeps the release and the builders that it was planned with', async () => {
  const { world, job } = await approved({ contract: BAN });
  job.ledger.start.style = undefined;
  await world.ship(job);
  expect(job.ledger.published.has('release')).toBe(true);
  expect([...job.ledger.orders.values()].map(({ role }) => role)).toEqual(
    expect.arrayContaining(['builder', 'ui-builder']),
  );
});
