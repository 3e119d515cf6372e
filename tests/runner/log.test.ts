import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asLogText } from '../../src/runner/result/log.ts';
import { readRunLog } from '../../src/schema/run-log.ts';
import { ACTION } from './action-process.ts';
import { check, World } from './world.ts';

/** What the Actions runner takes for a command. */
const commandsIn = (log) =>
  log.split(/\r\n|\r|\n/).filter((line) => line.trimStart().startsWith('::') || line.includes('##['));

test('no text can issue a workflow command', () => {
  const pieces = [
    '::',
    ':',
    '#',
    '##',
    '[',
    ']',
    'add-mask',
    'error',
    '\n',
    '\r',
    '\r\n',
    ' ',
    '\t',
    '\0',
    '\u0085',
    '\u200b',
    '\u2028',
    '\x1b[0m',
  ];
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary', maxLength: 1 })),
    maxLength: 40,
  });
  const isInert = fc.property(
    text,
    text,
    (first, second) => commandsIn(asLogText(first) + asLogText(second)).length === 0,
  );
  expect(fc.check(isInert, { seed: 1, numRuns: 2000 }).counterexample).toBeNull();
});

test("a check's output and an agent's last words are logged as text", async () => {
  const world = new World();
  const shout = "printf '::error::forged\\r  ::add-mask::x\\nsee ##[group]y\\n'; false";
  await world.run({ checks: [check(shout)], onRed: 'continue', agent: world.agent('builder', shout) });
  // The check is tried three times.
  expect(world.log.match(/::error::forged/g)).toHaveLength(4);
  expect(commandsIn(world.log)).toEqual([]);
});

test('an Action that fails before it reads its order says why, and that it cost nothing', () => {
  const { stdout, status } = spawnSync(process.execPath, [ACTION], { env: {}, encoding: 'utf8' });
  expect([status, readRunLog(stdout)]).toMatchObject([1, { costUsd: 0, failure: expect.any(String) }]);
});
