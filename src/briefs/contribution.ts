import type { Job } from '../pipeline/ledger/job.ts';
import { landedContracts } from '../pipeline/ledger/ledger.ts';
import type { OrderRequest } from '../pipeline/orders/request.ts';
import { isClosing, pullSummaryOf, writesNote } from '../pipeline/output/summary.ts';
import { templateOf } from '../pipeline/output/template.ts';
import type { BriefInputs } from './inputs.ts';
import { listing, paragraphs, quoteData, section, type Part } from './prose.ts';
import { describeRelease, describeSettlements } from './release.ts';

export const describeSubjects = ({ subjects = [] }: BriefInputs, what: string): Part =>
  listing('Recent commit subjects', `Write ${what} in this style, without the pull request numbers.`, subjects);

/** What a maker hands in besides its files, and the rules that bind work with no contract of its own. */
export function describeContribution(job: Job, { task, role }: OrderRequest, inputs: BriefInputs): Part {
  if (task.seed) return undefined;
  const { ledger } = job;
  const isFirst = role === task.producers[0];
  const closes = isFirst && isClosing(job, task.id);
  const constraints = landedContracts(ledger).flatMap(({ sprint, constraints = [] }) =>
    constraints.length > 0 ? { sprint, constraints } : [],
  );
  return paragraphs(
    !task.contract &&
      listing("The contracts' constraints", 'A person approved these, and they bind your work too.', constraints),
    describeRelease(job, isFirst && writesNote(job, task.id)),
    (closes || !task.contract) && describeSettlements(job),
    describeSubjects(inputs, 'the subject of your `commitMessage`, in under 72 characters,'),
    closes ? askForSummary(job) : !task.contract && offerSummary(job),
  );
}

function askForSummary({ ledger }: Job): Part {
  const headings = templateOf(ledger).sections.flatMap(({ part, title, rest }) =>
    part || rest.includes('[ ]') ? [] : title,
  );
  return section(
    "The pull request's summary",
    'Give `pullSummary`, about the whole job, for the maintainer who will merge it: `what` changed, `why`, and `howToTry` it, each in a few sentences. Say if anything that worked will now differ. Lists and code are kept; links and emphasis are not.',
    headings.length > 0 &&
      paragraphs("Under `sections`, answer these other headings of the repository's template:", quoteData(headings)),
  );
}

function offerSummary({ ledger }: Job): Part {
  const summary = pullSummaryOf(ledger);
  return (
    summary &&
    section(
      "The pull request's summary",
      'If your work makes this untrue, give the whole of it again as `pullSummary`.',
      quoteData(summary),
    )
  );
}
