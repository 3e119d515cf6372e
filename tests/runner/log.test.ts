import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asLogText } from '../../src/runner/result/log.ts';
import { readRunLog } from '../../src/schema/run-log.ts';
import { ACTION, RUNTIME_TOKEN, startAction } from './action-process.ts';
import { answering, check, GITHUB_TOKEN, World, writeFiles } from './world.ts';

/** What the Actions runner takes for a command. */
const commandsIn = (log) =>
  log.split(/\r\n|\r|\n/).filter((line) => line.trimStart().startsWith('::') || line.includes('##['));
const groups = (...titles) => titles.flatMap((title) => [`::group::${title}`, '::endgroup::']);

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
  expect(commandsIn(world.log)).toEqual(groups('Checks', 'Agent: builder', 'Collecting the work', 'Upload'));
});

test.each([{}, { GITHUB_EVENT_PATH: '/dev/null' }])(
  'an Action that fails before it reads its order says why, and that it cost nothing (%j)',
  (env) => {
    const { stdout, status } = spawnSync(process.execPath, [ACTION], { env, encoding: 'utf8' });
    expect([status, readRunLog(stdout)]).toMatchObject([1, { costUsd: 0, failure: expect.any(String) }]);
  },
);

test('the Action masks each credential before it logs anything, and sums up the order as text', async () => {
  const world = new World();
  writeFiles(world.root, { summary: '' });
  world.env = { GITHUB_STEP_SUMMARY: join(world.root, 'summary') };
  world.inputs = { 'openai-api-key': 'dummy-100%-key' };
  const checks = [{ ...check('true'), name: '<img src=x>\n\n# dummy-100%-key' }];
  const { result } = await startAction(world, { checks, agent: world.agent('builder', answering()) });
  expect((await result).ending).toBe('complete');

  const masks = [GITHUB_TOKEN, 'dummy-100%25-key', RUNTIME_TOKEN].map((secret) => `::add-mask::${secret}`);
  expect(world.log.split('\n').slice(0, 3)).toEqual(masks);
  const summary = readFileSync(world.env.GITHUB_STEP_SUMMARY, 'utf8');
  expect([...summary.matchAll(/<code>(.*?)<\/code>/g)].map(([, cell]) => cell)).toEqual(
    [
      ['Order', '1-1'],
      ['Role', 'builder'],
      ['Ending', 'complete'],
      ['Model cost', '$0.25'],
      ['Check: &#60;img src=x&#62; # [redacted]', 'passed'],
    ].flat(),
  );
});

test('a summary that cannot be written does not cost the result', async () => {
  const world = new World();
  world.env = { GITHUB_STEP_SUMMARY: join(world.root, 'missing') };
  const { result } = await startAction(world, { agent: world.agent('builder', answering()) });
  expect(await result).toMatchObject({ ending: 'complete', costUsd: 0.25 });
  expect(world.log).toContain('| Could not write the summary');
});
