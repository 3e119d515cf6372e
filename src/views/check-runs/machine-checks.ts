import { isGreen, type CheckResult } from '../../schema/result.ts';
import { codeSpan } from '../text/escape.ts';
import { dotted } from '../text/markdown.ts';

const STATUSES: Record<CheckResult['status'], string> = {
  passed: 'passed',
  flaky: 'flaky: failed, then passed',
  failed: 'failed',
  unstartable: 'could not start',
  'not-run': 'not run',
};

function testCount({ kind, tests }: CheckResult) {
  if (!tests) return kind === 'test' && 'test count unknown';
  const others = (['failed', 'skipped'] as const).filter((what) => tests[what] > 0);
  return [`tests: ${tests.passed} passed`, ...others.map((what) => `${tests[what]} ${what}`)].join(', ');
}

export function checkLine(check: CheckResult): string {
  const { run, status, seconds } = check;
  const icon = status === 'flaky' ? '⚠️' : isGreen(check) ? '✅' : '❌';
  const took = seconds >= 1 && `${Math.round(seconds)}s`;
  return dotted(`${icon} ${codeSpan(run)}`, status !== 'passed' && STATUSES[status], testCount(check), took);
}
