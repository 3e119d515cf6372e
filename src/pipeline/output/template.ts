import type { PullSummary } from '../../schema/answers.ts';
import { blocksOf, spanOf, wordsOf } from '../../schema/parse/markdown.ts';
import { styleIn } from '../graph/release.ts';
import type { Ledger } from '../ledger/ledger.ts';

export type SummaryPart = keyof Omit<PullSummary, 'sections'>;

/** The headings that ask for each part. "What problem does this solve?" asks why, so "what" chooses last. */
const ASKS: [SummaryPart, RegExp][] = [
  ['howToTry', /^(?!.*\bchecklist\b).*\b(?:test(?:s|ed|ing)?|try|verif\w+|validation|QA)\b/i],
  ['why', /\b(?:why|motivation|problem|context|rationale|reason|purpose|background)\b/i],
  ['what', /^(?!.*\b(?:type|kind|breaking|log)\b).*\b(?:what|summary|description|changes?|solution|overview)\b/i],
];

export interface Section {
  title: string;
  /** The heading and what follows it, as the template has them. */
  heading: string;
  rest: string;
  /** The part of the summary that goes here. */
  part?: SummaryPart;
}

/** The repository's pull request template, by heading. */
export function templateOf(ledger: Ledger): { opening: string; sections: Section[] } {
  const { template = '' } = styleIn(ledger);
  const headings = blocksOf(template).flatMap((node) => {
    const { start, end } = spanOf(node);
    const bold = /^\*\*[^\n*]+\*\*:?(?=\n|$)/.exec(template.slice(start, end))?.[0];
    if (node.type === 'heading') return { title: wordsOf(node), start, end };
    return node.type === 'paragraph' && bold ? { title: bold, start, end: start + bold.length } : [];
  });
  const sections = headings.map(({ title, start, end }, index): Section => ({
    title,
    heading: template.slice(start, end),
    rest: template.slice(end, headings[index + 1]?.start).trim(),
  }));
  for (const [part, asks] of ASKS) {
    const section = sections.find((each) => !each.part && asks.test(each.title));
    if (section) section.part = part;
  }
  return { opening: template.slice(0, headings[0]?.start).trim(), sections };
}
