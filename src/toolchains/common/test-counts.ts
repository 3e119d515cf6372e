import type { TestCount } from '../../schema/result.ts';

/** Finds one test runner's summaries in a command's output. */
export type CountReader = (output: string) => TestCount[];

const OUTCOMES: [keyof TestCount, RegExp][] = [
  ['passed', /^(pass|x?passed)$/i],
  ['failed', /^(fail|failed|errors?|cancelled)$/i],
  ['skipped', /^(skip|skipped|todo|ignored|filtered|deselected|xfailed|expected)$/i],
];

export function tally(word = '', amount: string | number = 1): TestCount {
  const outcome = OUTCOMES.find(([, words]) => words.test(word))?.[0];
  return { passed: 0, failed: 0, skipped: 0, ...(outcome && { [outcome]: Number(amount) }) };
}

export const sumCounts = (counts: TestCount[]) =>
  counts.reduce(
    (a, b) => ({ passed: a.passed + b.passed, failed: a.failed + b.failed, skipped: a.skipped + b.skipped }),
    tally(),
  );

export const eachMatch = (text: string, pattern: RegExp, read: (match: RegExpExecArray) => TestCount) =>
  Array.from(text.matchAll(pattern), read);

/** For summaries such as "1 failed, 2 passed". */
export const phrases =
  (summary: RegExp): CountReader =>
  (output) =>
    eachMatch(output, summary, ([line]) =>
      sumCounts(eachMatch(line, /\b(\d+) ([a-z]+)/g, ([, amount, word]) => tally(word, amount))),
    );

export const outOf = (total: number, failed: number, skipped: number) => ({
  passed: Math.max(0, total - failed - skipped),
  failed,
  skipped,
});
