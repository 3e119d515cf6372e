import type { Ledger, TrackedFinding } from '../pipeline/ledger/ledger.ts';
import type { OrderRequest } from '../pipeline/orders/request.ts';
import { withoutHistory } from './findings.ts';
import { listing, paragraphs, type Part } from './prose.ts';

const REMARKS =
  'Give each an entry in `replies`, under its id: a sentence or two, which that person will read. ' +
  'Carry out a request. A question gets an answer and no rewrite. Change nothing that nobody asked about.';

const FINDINGS =
  'Each of these blocks the work, and will be checked again. Fix its cause. ' +
  'Where one has a `decision`, a person has settled it: do as they say.';

/** What people and judges want of a producer. */
export function describeFeedback(ledger: Ledger, { task, findings }: OrderRequest): Part {
  const advice = ledger.advice.filter((each) => each.task === undefined || each.task === task.id);
  const isRemark = ({ raiser }: TrackedFinding) => raiser === 'person';
  return paragraphs(
    listing(
      'Guidance',
      'People gave this with an approval or a retry. Follow whatever bears on your work; the latest comes last.',
      advice.map(({ by, text }) => ({ by, text })),
    ),
    listing(
      'Remarks from people',
      REMARKS,
      findings.filter(isRemark).map(({ id, by, file, line, detail }) => ({ id, by, file, line, text: detail })),
    ),
    listing(
      'Findings to resolve',
      FINDINGS,
      findings
        .filter((finding) => !isRemark(finding))
        .map((finding) => ({
          ...withoutHistory(finding),
          decision: finding.decision,
          failedFixes: finding.fixes || undefined,
        })),
    ),
  );
}
