import type { Lens } from '../../schema/role.ts';
import type { JudgeInputs } from '../barrier.ts';
import { describePrd } from '../documents.ts';
import { listing, paragraphs, quoteData, section, type Part } from '../prose.ts';

const WORK: Record<JudgeInputs['work'], string> = {
  sprint: 'Judge the work against its contract. `git diff base` shows it.',
  'existing-code':
    'Judge the code in your workspace against the contract. Nothing was built for it, so there is no diff.',
  docs: 'Judge the docs and pages that `git diff base` shows. A fault in them has the cause `docs`.',
  change: 'Judge the change that `git diff base` shows. It must meet the criteria and break nothing that had landed.',
  'whole-job': 'Review everything that `git diff base` shows. Docs and the change note are not your concern.',
};

const LENSES: Record<Lens, string> = {
  quality:
    'Your lens is quality: wrong results, unhandled failures, sprints that do not fit together, logic written twice, and tests that prove nothing.',
  security:
    'Your lens is security: follow untrusted input to where it is used. Look for injection, missing authorisation, paths that escape, leaked secrets, unsafe defaults and needless dependencies.',
  ux: 'Your lens is user experience: walk through each task as a newcomer. Look for dead ends, errors that name no fix, lost input, missing empty and loading states, and barriers to keyboards and screen readers.',
};

/** For the evaluator, design evaluator and reviewers. It takes only `JudgeInputs`, and so cannot reach past the barrier. */
export function briefJudge(inputs: JudgeInputs): string {
  const { prd, contract, landed, outside, earlier, criteria, work, lens, blocking } = inputs;
  return paragraphs(
    describePrd(prd, 'What the whole job is for, and what it must not do. Other work may deliver parts of it.'),
    contract && section('The contract', quoteData(contract)),
    listing('Contracts that have landed', 'Each has passed its own judge.', landed),
    listing(
      'Files changed outside the contract',
      'This is allowed. Check that each change serves the contract and does no harm.',
      outside,
    ),
    listing(
      'What you found before',
      'Check each again. Report it, with its id, only if it still stands. Then look for what the fixes broke; start no new hunt for small things.',
      earlier,
    ),
    listing('Criteria', 'Your answer must give every one of these ids a status, with evidence.', criteria),
    section(
      'Your task',
      WORK[work],
      lens && LENSES[lens],
      describeBar(inputs),
      `Findings of these severities send the work back: ${blocking.join(', ')}.`,
    ),
  );
}

function describeBar({ pages }: JudgeInputs): Part {
  if (!pages) return undefined;
  return pages.isNew
    ? 'This work adds a page, so it passes only with a weighted score of 4.0 or more.'
    : 'This work adds no page. Grade what it changed, not what was there: it passes when every grade is 3 or more.';
}
