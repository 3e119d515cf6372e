import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readContracts } from '../../src/app/observe/contracts.ts';
import { Config } from '../../src/schema/config.ts';
import { LIMITS } from '../../src/schema/limits.ts';
import { sandbox } from '../git/sandbox.ts';

const contract = (sprint, criteria, file = 'a.py') =>
  stringify({
    sprint,
    title: 'Add',
    verify: ['pytest'],
    deliverables: [{ file, description: 'A', action: 'create', acceptance: Array(criteria).fill('Adds') }],
  });

async function problemsIn(files) {
  const { mirror, publish } = await sandbox();
  const pass = { mirror, config: Config.parse({}) };
  return (await readContracts(pass, await publish(files), 'sprints', { bump: 'minor' })).problems;
}

test('a contract with too many criteria is refused with its file and line', async () => {
  const { criteria } = LIMITS;
  expect(
    await problemsIn({ 'sprints/1.yaml': contract(1, criteria), 'sprints/2.yaml': contract(2, criteria + 1) }),
  ).toEqual([
    { file: 'sprints/2.yaml', line: 5, message: `Sprint 2 has ${criteria + 1} criteria; the limit is ${criteria}.` },
  ]);
});

test('so is one that delivers a protected path', async () => {
  expect(await problemsIn({ 'sprints/1.yaml': contract(1, 1, '.github/ci.yml') })).toMatchObject([
    { file: 'sprints/1.yaml', line: 6 },
  ]);
});
