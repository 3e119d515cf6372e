import { isPage } from '../../guards/paths.ts';
import { documentKey } from '../document-key.ts';
import type { Job } from '../job.ts';
import { byCause, toProducers } from '../owners.ts';
import type { Task } from '../task.ts';
import { askedOf, candidateFor, candidateProofs } from './proofs.ts';

const CRITERIA = [
  { id: 'D1', text: 'Every claim, command and example in the changed docs and pages is true of the code.' },
  { id: 'D2', text: 'A newcomer can find and use what this job added or changed, from the docs alone.' },
  {
    id: 'D3',
    text: 'Every fact that is not in the code (a name, a price, an address) comes from the source material.',
  },
];

export function docsTask(job: Job, needs: string[]): Task {
  const { ledger } = job;
  const inputs = documentKey(ledger.plan);
  const subject = candidateFor(ledger, 'docs', inputs);
  const judge = {
    role: 'design-evaluator' as const,
    criteria: [...CRITERIA, ...askedOf(ledger, 'docs')],
    pages: { urls: subject?.files.filter(isPage) ?? [], isNew: subject?.addsPage ?? false },
  };
  const guards = { docsOnly: true, pages: Object.values(ledger.plan?.pages ?? {}) };
  const toWriter = toProducers(ledger, 'docs', ['doc-writer']);
  return {
    id: 'docs',
    needs,
    owns: [],
    inputs,
    delivers: 'code',
    producers: ['doc-writer'],
    subject,
    proofs: candidateProofs(job, subject, { task: 'docs', judges: [judge], guards }),
    route: (finding) => (finding.cause === 'code' ? byCause(ledger)(finding) : toWriter(finding)),
  };
}
