import { landedContracts, stateOf, type Ledger } from '../../pipeline/ledger.ts';
import { styleIn } from '../../pipeline/release.ts';
import { pullSummaryOf } from '../../pipeline/summary.ts';
import { sprintId } from '../../pipeline/task.ts';
import type { PullSummary } from '../../schema/answers.ts';
import { fenced } from '../../schema/fence.ts';
import { blocksOf, spanOf, wordsOf } from '../../schema/parse/markdown.ts';
import { defuse, prose } from '../escape.ts';
import { blocks } from '../markdown.ts';

const PART_CHARACTERS = 2000;
const MOST_SECTIONS = 8;

/** Each part goes under the first of the template's headings that asks for it, or else under its own. */
const PARTS = [
  {
    field: 'what',
    title: 'What changed',
    asks: /^(?!.*\b(?:type|kind|breaking|log)\b).*\b(?:what|summary|description|changes?|solution|overview)\b/i,
  },
  { field: 'why', title: 'Why', asks: /\b(?:why|motivation|problem|context|rationale|reason|purpose|background)\b/i },
  {
    field: 'howToTry',
    title: 'How to try it',
    asks: /^(?!.*\bchecklist\b).*\b(?:test(?:s|ed|ing)?|try|verif\w+|validation|QA)\b/i,
  },
] as const;

/** What changed, why and how to try it, in the repository's template. Slipway ticks none of its boxes. */
export function summaryText(ledger: Ledger): string {
  const summary = pullSummaryOf(ledger) ?? fromContracts(ledger);
  const { opening, sections } = sectionsOf(styleIn(ledger).template ?? '');
  const answers = new Map<Section, string>();
  const sameWords = (a: string, b: string) =>
    a.replace(/[^\p{L}]/gu, '').toLowerCase() === b.replace(/[^\p{L}]/gu, '').toLowerCase();

  // "What problem does this solve?" asks why, so "what" chooses last.
  const unplaced = PARTS.toReversed().flatMap(({ field, title, asks }) => {
    const section = sections.find((each) => !answers.has(each) && asks.test(each.title));
    if (section) answers.set(section, summary[field]);
    return section ? [] : blocks(`## ${title}`, prose(summary[field], PART_CHARACTERS));
  });
  const lastAsked = sections.findLastIndex((section) => answers.has(section));
  for (const { heading, text } of summary.sections?.slice(0, MOST_SECTIONS) ?? []) {
    const section = sections.find((each) => !answers.has(each) && sameWords(each.title, heading));
    if (section) answers.set(section, text);
  }

  const filled = sections.map((section) =>
    blocks(
      defuse(section.heading),
      prose(answers.get(section) ?? '', PART_CHARACTERS), // An answer takes the place of the template's prompt, but not of its boxes.
      (!answers.has(section) || section.rest.includes('[ ]')) && defuse(section.rest),
    ),
  );
  // What the template does not ask for follows the last part that it does ask for.
  return blocks(
    ...[defuse(opening), ...filled].toSpliced(lastAsked < 0 ? 0 : lastAsked + 2, 0, ...unplaced.toReversed()),
  );
}

interface Section {
  title: string;
  /** The heading and what follows it, as the template has them. */
  heading: string;
  rest: string;
}

function sectionsOf(template: string): { opening: string; sections: Section[] } {
  const headings = blocksOf(template).flatMap((node) => {
    const { start, end } = spanOf(node);
    const bold = /^\*\*[^\n*]+\*\*:?(?=\n|$)/.exec(template.slice(start, end))?.[0];
    if (node.type === 'heading') return { title: wordsOf(node), start, end };
    return node.type === 'paragraph' && bold ? { title: bold, start, end: start + bold.length } : [];
  });
  const sections = headings.map(({ title, start, end }, index) => ({
    title,
    heading: template.slice(start, end),
    rest: template.slice(end, headings[index + 1]?.start).trim(),
  }));
  return { opening: template.slice(0, headings[0]?.start).trim(), sections };
}

/** For when no agent wrote a summary. */
function fromContracts(ledger: Ledger): PullSummary {
  const contracts = landedContracts(ledger);
  const said = (task: string) => stateOf(ledger, task).products.findLast(({ finished }) => finished)?.summary ?? '';
  const built = contracts.map(({ sprint, title }) => `- ${title}: ${said(sprintId(sprint)).replace(/\s+/g, ' ')}`);
  const commands = [...new Set(contracts.flatMap(({ verify }) => verify))];
  const [request = ''] = (ledger.start?.text ?? '').split(/\n\s*\n/).filter((paragraph) => !/^#.*$/.test(paragraph));
  return {
    what: built.join('\n') || said('docs'),
    why: request,
    howToTry:
      commands.length > 0
        ? `Check out this branch, and run:\n\n${fenced(commands.join('\n'))}`
        : 'Read the changed files.',
  };
}
