import { landedContracts, stateOf, type Ledger } from '../../pipeline/ledger/ledger.ts';
import { pullSummaryOf } from '../../pipeline/output/summary.ts';
import { templateOf, type Section, type SummaryPart } from '../../pipeline/output/template.ts';
import type { PullSummary } from '../../schema/answers.ts';
import { fenced } from '../../schema/fence.ts';
import { sprintId, TaskId } from '../../schema/task.ts';
import { defuse, prose } from '../text/escape.ts';
import { blocks } from '../text/markdown.ts';

const PART_CHARACTERS = 2000;
const MOST_SECTIONS = 8;
const TITLES: [SummaryPart, string][] = [
  ['what', 'What changed'],
  ['why', 'Why'],
  ['howToTry', 'How to try it'],
];

const lettersOf = (words: string) => words.replace(/[^\p{L}]/gu, '').toLowerCase();

/** What changed, why and how to try it, in the repository's template. Slipway ticks none of its boxes. */
export function summaryText(ledger: Ledger): string {
  const summary = pullSummaryOf(ledger) ?? fromContracts(ledger);
  const { opening, sections } = templateOf(ledger);

  function fill({ part, title, heading, rest }: Section) {
    const others = summary.sections?.slice(0, MOST_SECTIONS);
    const answer = part ? summary[part] : others?.find((each) => lettersOf(each.heading) === lettersOf(title))?.text;
    // An answer takes the place of the template's prompt, but not of its boxes.
    return blocks(
      defuse(heading),
      prose(answer ?? '', PART_CHARACTERS),
      (!answer || rest.includes('[ ]')) && defuse(rest),
    );
  }

  const unasked = TITLES.filter(([part]) => !sections.some((section) => section.part === part));
  const own = unasked.map(([part, title]) => blocks(`## ${title}`, prose(summary[part], PART_CHARACTERS)));
  // What the template does not ask for follows the last part that it does ask for.
  const lastAsked = sections.findLastIndex(({ part }) => part);
  return blocks(...[defuse(opening), ...sections.map(fill)].toSpliced(lastAsked < 0 ? 0 : lastAsked + 2, 0, ...own));
}

/** For when no agent wrote a summary. */
function fromContracts(ledger: Ledger): PullSummary {
  const contracts = landedContracts(ledger);
  const said = (task: TaskId) => stateOf(ledger, task).products.findLast(({ finished }) => finished)?.summary ?? '';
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
