import { expect, test } from 'vitest';
import { endingOfRefusal } from '../../src/runner/engines/refusal.ts';

test.each([
  ['Slow down.', undefined],
  ['You regain access on 2099-02-01 at 00:00 UTC.', '2099-02-01T00:00:00.000Z'],
])('a usage limit has a reset only if the provider names one: %s', (words, resetsAt) => {
  const result = endingOfRefusal(429, words);
  expect([result.ending, result.resetsAt]).toEqual(['usage-limit', resetsAt]);
});
