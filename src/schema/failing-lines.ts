import { stripVTControlCharacters } from 'node:util';

const PASSING = /^\s*(ok \d|[✔✓√]|# Subtest:|(# |ℹ )?(fail|cancelled) 0$)|\b(PASS|PASSED)\b|\.\.\. ok$/;
const FAILING = /^\s*(not ok|[✖✗×✕●]|E {2,}|\d+\) )|\bfail(s|ed|ing|ure)?\b|error\b|\bexpected\b|\bactual\b|panic/i;

const linesOf = (output: string) =>
  stripVTControlCharacters(output)
    .split(/[\r\n]+/)
    .filter((line) => line.trim())
    .map((line) => line.slice(0, 300));

/** A command's output without the tests that passed, whose names may read like any failure. */
export const withoutPasses = (output: string) => linesOf(output).filter((line) => !PASSING.test(line));

const FAILED_TEST = /^\s*(not ok|[✖✗×✕●]|E {2,}|\d+\) |(--- )?FAIL(ED)?\b|ERROR\b|---- .+ ----$)/;

/** What a test runner says of the tests that failed. One that passed may well have logged an error. */
export function failureReports(output: string): string[] {
  let isInside = false;
  return linesOf(output).filter((line) => (isInside = FAILED_TEST.test(line) || (isInside && !PASSING.test(line))));
}

/** The first lines of a failed command's output that say what failed. Its end, if it is short or none does. */
export function failingLines(output: string, most = 12): string {
  const lines = withoutPasses(output);
  const failing = lines.length > most ? lines.filter((line) => FAILING.test(line)) : [];
  return (failing.length > 0 ? failing.slice(0, most) : lines.slice(-most)).join('\n');
}
