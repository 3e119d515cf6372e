import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { countTests } from '../../src/guards/test-count.ts';

test.each(['tap', 'spec'])("reads node:test's real %s output", (reporter) => {
  const input = "const t = require('node:test'); t('a'); t('b'); t('c', () => { throw 1 }); t('d', { skip: true });";
  const { stdout } = spawnSync(process.execPath, [`--test-reporter=${reporter}`], { input, encoding: 'utf8', env: {} });
  expect(countTests(stdout)).toEqual({ passed: 2, failed: 1, skipped: 1 });
});

// Printed by jest 30, Go 1.26 and Cargo 1.96.
test.each([
  ['jest', { passed: 4, failed: 1, skipped: 2 }],
  ['jest-filtered', { passed: 0, failed: 0, skipped: 7 }],
  ['go-verbose', { passed: 8, failed: 0, skipped: 1 }],
  ['go-verbose-failing', { passed: 1, failed: 1, skipped: 0 }],
  ['go-json', { passed: 1, failed: 0, skipped: 0 }],
  ['go-plain', undefined],
  ['cargo', { passed: 5, failed: 0, skipped: 2 }],
  ['cargo-failing', { passed: 1, failed: 1, skipped: 0 }],
])('reads the real output in %s.txt, with either line end', (name, count) => {
  const output = readFileSync(new URL(`outputs/${name}.txt`, import.meta.url), 'utf8');
  expect([output, output.replaceAll('\n', '\r\n')].map(countTests)).toEqual([count, count]);
});

test.each([
  [
    'vitest',
    ' Test Files  1 failed (1)\n\u001b[2m      Tests \u001b[22m \u001b[31m1 failed\u001b[39m | 3 passed | 2 skipped (6)\n',
  ],
  ['pytest', '===== 1 failed, 3 passed, 1 skipped, 1 xfailed, 4 warnings in 65.12s (0:01:05) =====\n'],
  ['pytest -q', '3 passed, 2 deselected, 1 error in 0.02s\n'],
  ['unittest', 'Ran 6 tests in 0.001s\n\nFAILED (errors=1, skipped=1, expected failures=1)\n'],
  [
    'XCTest',
    ['SumTests', 'All tests']
      .map(
        (suite) =>
          `Test Suite '${suite}' failed at 10:00.\n\t Executed 6 tests, with 2 tests skipped and 1 failure (0 unexpected) in 0.1 seconds\n`,
      )
      .join(''),
  ],
  [
    'Swift Testing',
    '➜ Test a() skipped.\n➜ Test b() skipped: "later"\n✘ Test c() failed after 0.1 seconds with 1 issue.\n✘ Test run with 6 tests failed after 0.1 seconds with 1 issue.\n',
  ],
])('reads %s', (_, output) => expect(countTests(output)).toEqual({ passed: 3, failed: 1, skipped: 2 }));

test.each(['', 'All 3 passed', 'ok  \tacme/sum\t0.002s\n--- FAIL: TestA (0.00s)\n'])(
  'does not guess at %j',
  (output) => {
    expect(countTests(output)).toBeUndefined();
  },
);

test('knows none from unknown', () => {
  expect(countTests('=== no tests ran in 0.01s ===')).toEqual({ passed: 0, failed: 0, skipped: 0 });
});
