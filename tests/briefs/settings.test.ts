import { expect, test } from 'vitest';
import { parseConfig } from '../../src/schema/parse/config.ts';
import { planOf, sprint } from '../simulation/world.ts';
import { briefed } from './briefed.ts';

async function builders(config) {
  const agent = ({ role, attempt }) => (role === 'builder' && attempt === 1 ? { answer: 'Done!' } : undefined);
  const { world, job, all } = briefed({ route: 'build', plan: planOf(sprint(1)), config, agent });
  await world.until(job, 'ship');
  return all('sprint:1 builder').map((order) => order.agent);
}

test('a last attempt has the stronger model, its price, and twice the default allowance', async () => {
  const price = { input: 4, output: 20 };
  const builder = { effort: 'high', escalate: 'opus' };
  expect(await builders({ roles: { builder }, prices: { opus: price } })).toMatchObject([
    { model: 'sonnet', effort: 'high', allowanceUsd: 5 },
    { model: 'opus', effort: 'high', allowanceUsd: 10, price },
  ]);
  const capped = await builders({ roles: { builder: { ...builder, allowance: 3 } } });
  expect(capped.map(({ allowanceUsd }) => allowanceUsd)).toEqual([3, 3]);
});

test('a builder has time for the slowest check, and is told so', async () => {
  const [agent] = await builders({ commands: { timeout: 60 } });
  expect(agent).toMatchObject({ timeoutMinutes: 75, silenceMinutes: 65 });
  expect(agent.brief).toMatch(/You have 75 minutes in all.*One command may take up to 60/);
});

test.each([
  ['engine: codex\nroles:\n  builder:\n    escalate: large\n', 'needs a price'],
  ['engine: claude\nroles:\n  builder:\n    effort: utmost\n', 'xhigh'],
])('a setting that cannot be used is refused with its line: %j', (text, words) => {
  expect(parseConfig('slipway.yml', Buffer.from(text)).problems).toMatchObject([
    { line: 4, message: expect.stringContaining(words) },
  ]);
});
