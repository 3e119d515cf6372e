import { isDoc, isPage } from '../../guards/paths.ts';
import { documentKey } from '../document-key.ts';
import type { Criterion } from '../../schema/contract.ts';
import type { Finding } from '../../schema/finding.ts';
import type { Job } from '../job.ts';
import type { Ledger } from '../ledger.ts';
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
    criteria: [...CRITERIA, ...writtenByBuilders(ledger), ...askedOf(ledger, 'docs')],
    pages: { urls: subject?.pages ?? [], isNew: subject?.addsPage ?? false },
  };
  const guards = { docsOnly: true, pages: Object.values(ledger.plan?.pages ?? {}) };
  const isBuilders = ({ cause, file }: Finding) =>
    cause === 'code' ||
    (cause === 'ui' &&
      file !== undefined &&
      !isDoc(file) &&
      !subject?.files.includes(file) &&
      !guards.pages.includes(file));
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
    route: (finding) => (isBuilders(finding) ? byCause(ledger)(finding) : toWriter(finding)),
  };
}

/** Design review covers every doc and page that the job changed, whoever changed it. */
function writtenByBuilders(ledger: Ledger): Criterion[] {
  const landings = [...ledger.tasks].flatMap(([id, state]) => (id === 'docs' ? [] : state.landings));
  const files = new Set(landings.flatMap((landing) => landing.files).filter((file) => isDoc(file) || isPage(file)));
  const text = `Those that still exist of these files, changed earlier in this job, are true and clear: ${[...files].join(', ')}`;
  return files.size > 0 ? [{ id: 'D4', text }] : [];
}
