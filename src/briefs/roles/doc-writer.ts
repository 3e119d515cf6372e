import { plansDocs, releasePlan } from '../../pipeline/graph/release.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import { landedContracts, stateOf } from '../../pipeline/ledger/ledger.ts';
import type { OrderRequest } from '../../pipeline/orders/request.ts';
import { sprintId } from '../../schema/task.ts';
import { describeContribution } from '../contribution.ts';
import { describePrd, outline } from '../documents.ts';
import { describeFeedback } from '../feedback.ts';
import type { BriefInputs } from '../inputs.ts';
import { listing, paragraphs, quote, quoteData, section, type Part } from '../prose.ts';
import { describeWorkspace } from '../workspace.ts';

export function briefDocWriter(job: Job, request: OrderRequest, inputs: BriefInputs): string {
  const { ledger } = job;
  const built = landedContracts(ledger).map((contract) => ({
    ...outline(contract),
    summary: stateOf(ledger, sprintId(contract.sprint)).products.findLast(({ finished }) => finished)?.summary,
  }));
  return paragraphs(
    describePrd(ledger.prd?.text, 'What was asked for. Where the code differs, document the code.'),
    listing('What this job has built', "The summaries are the builders' own: check them against the code.", built),
    describeVersion(job, inputs.nextVersion),
    describeContribution(job, request, inputs),
    describePages(job, request),
    describeWorkspace(request),
    describeFeedback(ledger, request),
    section('Your task', instructionFor(job, request)),
  );
}

function instructionFor(job: Job, { findings }: OrderRequest): string {
  if (findings.length > 0) return 'Resolve everything listed above, and change nothing else.';
  return plansDocs(job)
    ? 'Bring the documentation up to date.'
    : 'Prepare the release. The plan has nothing else to document.';
}

function describeVersion(job: Job, nextVersion: string | undefined): Part {
  const { version, note } = releasePlan(job);
  if (version === 'as-told')
    return section('Version', 'Change the version only if a person has asked for that, as quoted below.');
  if (!nextVersion) return section('Version', 'Change no version number.');
  return section(
    'Version',
    `Set this version in what you write${note.kind === 'release-entry' ? ", and head the changelog's entry with it" : ''}. Once you are done, Slipway sets it in the manifests, lockfiles and version files that state one. Today is ${job.now.toISOString().slice(0, 10)}.`,
    quote(nextVersion),
  );
}

function describePages({ ledger }: Job, request: OrderRequest): Part {
  const pages = ledger.plan?.pages ?? {};
  const last = [...ledger.orders.values()].findLast(({ role, closed }) => role === request.role && closed)?.closed;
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
