import type { Job } from '../pipeline/job.ts';
import { landedContracts } from '../pipeline/ledger.ts';
import { styleIn } from '../pipeline/release.ts';
import type { Request } from '../pipeline/request.ts';
import { closingTask, pullSummaryOf } from '../pipeline/summary.ts';
import type { Library } from './library.ts';
import { listing, paragraphs, quoteData, section, type Part } from './prose.ts';
import { describeChangeNote, describeSettlements } from './release.ts';

export const describeSubjects = ({ subjects = [] }: Library, what: string): Part =>
  listing('Recent commit subjects', `Write ${what} in this style, without the pull request numbers.`, subjects);

/** What a maker hands in besides its files, and the rules that bind work with no contract of its own. */
export function describeContribution(job: Job, { task, role }: Request, library: Library): Part {
  if (task.seed) return undefined;
  const { ledger } = job;
  const isClosing = task.id === closingTask(job) && role === task.producers[0];
  const constraints = landedContracts(ledger).flatMap(({ sprint, constraints = [] }) =>
    constraints.length > 0 ? { sprint, constraints } : [],
  );
  return paragraphs(
    !task.contract &&
      listing("The contracts' constraints", 'A person approved these, and they bind your work too.', constraints),
    (isClosing || task.id === 'docs') && describeChangeNote(job),
    (isClosing || !task.contract) && describeSettlements(job),
    describeSubjects(library, 'the subject of your `commitMessage`'),
    isClosing ? askForSummary(job) : !task.contract && offerSummary(job),
  );
}

const askForSummary = ({ ledger }: Job) =>
  section(
    "The pull request's summary",
    'Give `pullSummary`, about the whole job, for the maintainer who will merge it: `what` changed, `why`, and `howToTry` it, each in a few sentences. Lists and code are kept; links and emphasis are not.',
    styleIn(ledger).template &&
      "Slipway puts those three under the template's headings that ask for them. Answer its other headings under `sections`. Its boxes are left for a person to tick.",
  );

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
