import { expect, test } from 'vitest';
import { interruption } from '../../src/runner/engines/engine.ts';
import { ProviderWaits } from '../../src/runner/engines/provider-waits.ts';
import { endingOfRefusal } from '../../src/runner/engines/refusal.ts';

test.each([
  ['Slow down.', undefined],
  ['You regain access on 2099-02-01 at 00:00 UTC.', '2099-02-01T00:00:00.000Z'],
])('a usage limit has a reset only if the provider names one: %s', (words, resetsAt) => {
  const result = endingOfRefusal(429, words);
  expect([result.ending, result.resetsAt]).toEqual(['usage-limit', resetsAt]);
});

test('a run waits for ten minutes in all, and never for most of the time that it has left', () => {
  const waits = new ProviderWaits({ remainingMs: 45 * 60_000 });
  expect([65, 500, 60].map((seconds) => waits.accept(seconds * 1000))).toEqual([true, true, false]);
  expect(new ProviderWaits({ remainingMs: 100_000 }).accept(65_000)).toBe(false);
});

test("running out of time after waiting for the provider is not the agent's doing", () => {
  const deadline = { remainingMs: 600_000, halt: { ending: 'timeout', message: 'Too late.' } };
  const waits = new ProviderWaits(deadline);
  const ending = () => interruption({ stopped: 'aborted' }, { deadline }, waits).ending;
  expect(ending()).toBe('timeout');
  waits.accept(65_000);
  expect(ending()).toBe('outage');
});

test('a minute of waiting does not excuse an agent that had 45', () => {
  const deadline = { remainingMs: 45 * 60_000, halt: { ending: 'timeout', message: 'Too late.' } };
  const waits = new ProviderWaits(deadline);
  waits.accept(65_000);
  deadline.remainingMs = 0;
  expect(interruption({ stopped: 'aborted' }, { deadline }, waits).ending).toBe('timeout');
});
