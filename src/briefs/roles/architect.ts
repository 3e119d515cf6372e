import type { Job } from '../../pipeline/ledger/job.ts';
import type { OrderRequest } from '../../pipeline/orders/request.ts';
import { describeIssue, describePrd } from '../documents.ts';
import { withoutHistory } from '../findings.ts';
import { listing, paragraphs, section } from '../prose.ts';

export const briefArchitect = ({ ledger }: Job, { findings }: OrderRequest) =>
  paragraphs(
    describeIssue(ledger),
    describePrd(ledger.prd?.text, 'The draft to audit.'),
    listing(
      'What you found before',
      'The writer has revised the PRD since. Report one again, with its id, only if it still stands. Start no new hunt.',
      findings.map(withoutHistory),
    ),
    section('Your task', 'Audit the PRD against the issue and the repository in your workspace.'),
  );
