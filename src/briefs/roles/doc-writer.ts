import type { Job } from '../../pipeline/job.ts';
import { landedContracts, stateOf } from '../../pipeline/ledger.ts';
import type { Request } from '../../pipeline/request.ts';
import { sprintId } from '../../pipeline/task.ts';
import { describePrd, outline } from '../documents.ts';
import { describeFeedback } from '../feedback.ts';
import type { Library } from '../library.ts';
import { listing, paragraphs, quote, quoteData, section, type Part } from '../prose.ts';
import { describeWorkspace } from '../workspace.ts';

export function briefDocWriter(job: Job, request: Request, { nextVersion }: Library): string {
  const { ledger } = job;
  const built = landedContracts(ledger).map((contract) => ({
    ...outline(contract),
    summary: stateOf(ledger, sprintId(contract.sprint)).products.findLast(({ finished }) => finished)?.summary,
  }));
  return paragraphs(
    describePrd(ledger.prd?.text, 'What was asked for. Where the code differs, document the code.'),
    listing('What this job has built', "The summaries are the builders' own: check them against the code.", built),
    describeVersion(job, nextVersion),
    describePages(job),
    describeWorkspace(request),
    describeFeedback(ledger, request),
    section(
      'Your task',
      request.findings.length > 0 ? 'Resolve everything listed above.' : 'Bring the documentation up to date.',
    ),
  );
}

function describeVersion({ config, now }: Job, nextVersion: string | undefined): Part {
  if (!config.ship.version || !nextVersion) return section('Version', 'Change no version number.');
  return section(
    'Version',
    `Set this version wherever the project states its own, and head the changelog's entry with it. Today is ${now.toISOString().slice(0, 10)}.`,
    quote(nextVersion),
  );
}

function describePages({ ledger }: Job): Part {
  const pages = ledger.plan?.pages ?? {};
  const last = [...ledger.orders.values()].findLast(({ role, closed }) => role === 'doc-writer' && closed)?.closed;
  // A run that completes has a detail only if printing failed.
  const unprinted = last?.ending === 'complete' && last.detail;
  return (
    Object.keys(pages).length > 0 &&
    section(
      'Pages',
      'The plan asks for these, at these paths.',
      quoteData(pages),
      pages.pdf &&
        `Do not write the PDF: a browser prints it from the ${pages.terms ? 'terms' : 'landing'} page once you are done, so give that page print styles.`,
      unprinted && paragraphs('Last time, printing failed. Remove the cause:', quote(unprinted)),
    )
  );
}
