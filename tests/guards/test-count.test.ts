import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { countTests } from '../../src/guards/test-count.ts';

test.each(['tap', 'spec'])("reads node:test's real %s output", (reporter) => {
  const input = "const t = require('node:test'); t('a'); t('b'); t('c', () => { throw 1 }); t('d', { skip: true });";
  const { stdout } = spawnSync(process.execPath, [`--test-reporter=${reporter}`], { input, encoding: 'utf8', env: {} });
  expect(countTests(stdout)).toEqual({ passed: 2, failed: 1, skipped: 1 });
});

test.each([
  [
    'vitest',
    ' Test Files  1 failed (1)\n\u001b[2m      Tests \u001b[22m \u001b[31m1 failed\u001b[39m | 3 passed | 2 skipped (6)\n',
  ],
  ['jest', 'Test Suites: 1 failed, 1 total\r\nTests:       1 failed, 1 skipped, 1 todo, 3 passed, 6 total\r\n'],
  ['pytest', '===== 1 failed, 3 passed, 1 skipped, 1 xfailed, 4 warnings in 65.12s (0:01:05) =====\n'],
  ['pytest -q', '3 passed, 2 deselected, 1 error in 0.02s\n'],
  ['unittest', 'Ran 6 tests in 0.001s\n\nFAILED (errors=1, skipped=1, expected failures=1)\n'],
  [
    'go test -v',
    `=== RUN   TestA\n${'--- PASS: TestA (0.00s)\n'.repeat(3)}    --- FAIL: TestA/b (0.00s)\n${'--- SKIP: TestC (0.00s)\n'.repeat(2)}`,
  ],
  [
    'cargo test',
    'test result: ok. 2 passed; 0 failed; 2 ignored; 0 measured; 0 filtered out; finished in 0.00s\n\ntest result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out\n',
  ],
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
