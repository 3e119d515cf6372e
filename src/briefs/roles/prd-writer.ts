import type { Job } from '../../pipeline/ledger/job.ts';
import type { OrderRequest } from '../../pipeline/orders/request.ts';
import { describeIssue, describePrd } from '../documents.ts';
import { describeFeedback } from '../feedback.ts';
import { paragraphs, section } from '../prose.ts';

export function briefPrdWriter({ ledger }: Job, request: OrderRequest): string {
  const { prd } = ledger;
  // When a job is sent back for a PRD, the issue's text was only standing in for one.
  const current = prd?.author === 'issue' && request.findings.length === 0 ? undefined : prd;
  return paragraphs(
    describeIssue(ledger),
    describePrd(current?.text, 'As it stands. People may have edited it; their words stay unless they ask otherwise.'),
    describeFeedback(ledger, request),
    section(
      'Your task',
      current
        ? 'Revise the PRD, and answer with the whole of it. Leave the rest word for word, so that the diff shows only what was asked.'
        : 'Read the repository, then write the PRD for this issue.',
    ),
  );
}
