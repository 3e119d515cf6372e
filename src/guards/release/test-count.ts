import { lineFinder } from '../../schema/parse/spans.ts';
import { textOf } from '../../toolchains/common/manifests.ts';
import { hasTestName } from '../paths.ts';
import { red } from '../red.ts';
import { notApplicable, outcome, readmesOf, type Release, type RowOutcome } from './row.ts';
import { blankCode } from './samples.ts';

const CLAIM =
  /(?<![\w.,])(over |more than |at least )?(\d{1,3}(?:,\d{3})+|\d+)(\+)?\*{0,2} (?:(?:passing|unit|automated) )*tests\b|\btests(?:-|\*{0,2}:\*{0,2} )(\d+)(\+|%2B)?(?![\d.]|%25)/gi;

/** A test count in the README is true. */
export async function testCountRow({ after, testsPassed }: Release): Promise<RowOutcome> {
  const claims = [];
  for (const file of readmesOf(after)) claims.push(...claimsIn(file, await textOf(after, file)));
  if (claims.length === 0) return notApplicable('The README states no test count.');
  if (testsPassed === undefined) return notApplicable('The number of passing tests is unknown.');

  const isBreakdown = claims.reduce((total, { count }) => total + count, 0) === testsPassed;
  const untrue = claims.find(({ count, orMore }) => (orMore ? testsPassed < count : testsPassed !== count));
  if (!untrue || isBreakdown) return outcome([], `${testsPassed} tests pass, as the README says.`);
  const { file, line, count } = untrue;
  const detail = `${file} claims ${count} tests, but ${testsPassed} pass. Correct the number everywhere, or leave it out.`;
  return outcome([red('docs', { file, line, title: 'Test count is untrue', detail })], '');
}

function claimsIn(file: string, text: string) {
  const prose = blankCode(text, ['code', 'inlineCode']);
  const lineAt = lineFinder(text);
  // Code samples claim nothing, except in a comment such as `npm test  # 42 tests`.
  const isClaimed = (index: number) =>
    prose[index] !== ' ' || /\S +# [^\n]*$/.test(text.slice(Math.max(0, index - 80), index));
  return [...text.matchAll(CLAIM)]
    .filter(({ index }) => isClaimed(index))
    .map(({ 1: over, 2: inWords, 3: plus, 4: labelled, 5: labelledPlus, 0: claim, index }) => ({
      file,
      line: lineAt(index),
      count: Number((inWords ?? labelled)?.replaceAll(',', '')),
      orMore: Boolean(over ?? plus ?? labelledPlus) || isAboutSome(text, index, index + claim.length),
    }));
}

const SENTENCE_END = /[.!?]\s|\n(?![a-z])/;

/** Whether the sentence around a count speaks of some of the tests: those of a file, of a feature, or the new ones. */
function isAboutSome(text: string, start: number, end: number): boolean {
  const lead =
    text
      .slice(Math.max(0, start - 200), start)
      .split(SENTENCE_END)
      .at(-1) ?? '';
  const [rest = ''] = text.slice(end, end + 200).split(SENTENCE_END);
  if (`${lead} ${rest}`.match(/[\w./-]*\w/g)?.some(hasTestName)) return true;
  if (/\b(?:all|total(?: of)?|suite (?:has|of))[\s*]+$/i.test(lead) || /^\W*in (?:all|total)\b/i.test(rest))
    return false;
  return (
    /\b(?:add(?:s|ed)?|another|covered by)[\s*]+$/i.test(lead) ||
    /^[\s*]+(?:for|cover(?:ing)?|(?:were )?added)\b/i.test(rest)
  );
}
