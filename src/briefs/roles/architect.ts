import type { Job } from '../../pipeline/job.ts';
import type { Request } from '../../pipeline/request.ts';
import { describeIssue, describePrd } from '../documents.ts';
import { plain } from '../findings.ts';
import { listing, paragraphs, section } from '../prose.ts';

export const briefArchitect = ({ ledger }: Job, { findings }: Request) =>
  paragraphs(
    describeIssue(ledger),
    describePrd(ledger.prd?.text, 'The draft to audit.'),
    listing(
      'What you found before',
      'The writer has revised the PRD since. Report one again, with its id, only if it still stands. Start no new hunt.',
      findings.map(plain),
    ),
    section('Your task', 'Audit the PRD against the issue and the repository in your workspace.'),
  );
