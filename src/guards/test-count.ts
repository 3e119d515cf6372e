import { stripVTControlCharacters } from 'node:util';
import type { TestCount } from '../schema/result.ts';

/** Finds one test runner's summaries in a command's output. */
type Reader = (output: string) => TestCount[];

const OUTCOMES: [keyof TestCount, RegExp][] = [
  ['passed', /^(pass|x?passed)$/i],
  ['failed', /^(fail|failed|errors?|cancelled)$/i],
  ['skipped', /^(skip|skipped|todo|ignored|filtered|deselected|xfailed|expected)$/i],
];

function tally(word = '', amount: string | number = 1): TestCount {
  const outcome = OUTCOMES.find(([, words]) => words.test(word))?.[0];
  return { passed: 0, failed: 0, skipped: 0, ...(outcome && { [outcome]: Number(amount) }) };
}

const sum = (counts: TestCount[]) =>
  counts.reduce(
    (a, b) => ({ passed: a.passed + b.passed, failed: a.failed + b.failed, skipped: a.skipped + b.skipped }),
    tally(),
  );

const each = (text: string, pattern: RegExp, read: (match: RegExpExecArray) => TestCount) =>
  Array.from(text.matchAll(pattern), read);

/** For summaries such as "1 failed, 2 passed". */
const phrases =
  (summary: RegExp): Reader =>
  (output) =>
    each(output, summary, ([line]) => sum(each(line, /\b(\d+) ([a-z]+)/g, ([, amount, word]) => tally(word, amount))));

const outOf = (total: number, failed: number, skipped: number) => ({
  passed: Math.max(0, total - failed - skipped),
  failed,
  skipped,
});

const nodeTest: Reader = (output) =>
  each(output, /^[#ℹ] tests \d+\n(?:[#ℹ] [a-z]+ +\d+(?:\n|$))+/gm, ([summary]) =>
    sum(each(summary, /([a-z]+) +(\d+)/g, ([, word, amount]) => tally(word, amount))),
  );

const vitestOrJest = phrases(/^ *Tests(?: {2,}(?:\d+ [a-z].*\(\d+\)|no tests)|: +(?:\d+ [a-z]+, )*\d+ total) *$/gm);
const pytest = phrases(/^(?:=+ )?(?:\d+ [a-z ]+(?:, \d+ [a-z ]+)*|no tests ran) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$/gm);
const cargo = phrases(/^test result: (?:ok|FAILED)\. \d+ passed;.*$/gm);

const unittest: Reader = (output) =>
  each(output, /^Ran (\d+) tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN)(.*)/gm, ([, total, notes = '']) => {
    const noted = (label: RegExp) => Number(label.exec(notes)?.[1] ?? 0);
    const failed = noted(/(?<!expected )failures=(\d+)/) + noted(/errors=(\d+)/) + noted(/successes=(\d+)/);
    return outOf(Number(total), failed, noted(/skipped=(\d+)/) + noted(/expected failures=(\d+)/));
  });

/** Without `-v` or `-json`, Go names failures only, so the count is unknown. A test's own output may share the line. */
const go: Reader = (output) =>
  output.includes('=== RUN ') ? each(output, /--- (PASS|FAIL|SKIP): /g, ([, word]) => tally(word)) : [];

/** XCTest repeats its summary for each nested suite, and counts failed assertions rather than failed tests. */
const xctest: Reader = (output) =>
  each(
    output,
    /^Test Suite '(?:All|Selected) tests' (?:passed|failed).*\n\s*Executed (\d+) tests?, with (?:(\d+) tests? skipped and )?(\d+) failure/gm,
    ([, total, skipped, failures]) =>
      outOf(Number(total), Math.min(Number(total), Number(failures)), Number(skipped ?? 0)),
  );

function swiftTesting(output: string): TestCount[] {
  const totals = Array.from(output.matchAll(/^\S+ +Test run with (\d+) tests?\b/gm), ([, total]) => Number(total));
  if (totals.length === 0) return [];
  const { failed, skipped } = sum(
    each(output, /^\S+ +Test (?!run with ).*? (failed(?= after)|skipped)\b/gm, ([, word]) => tally(word)),
  );
  return [
    outOf(
      totals.reduce((a, b) => a + b),
      failed,
      skipped,
    ),
  ];
}

const READERS = [nodeTest, vitestOrJest, pytest, unittest, go, cargo, xctest, swiftTesting];

export const plainOutput = (output: string) => stripVTControlCharacters(output).replace(/\r\n?/g, '\n');

/** The sum of every test summary in a command's output. Undefined means unknown, which is not zero. */
export function countTests(output: string): TestCount | undefined {
  const plain = plainOutput(output);
  const counts = READERS.flatMap((read) => read(plain));
  return counts.length > 0 ? sum(counts) : undefined;
}
