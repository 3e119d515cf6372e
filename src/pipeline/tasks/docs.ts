import { isDoc, isPage } from '../../guards/paths.ts';
import type { Criterion } from '../../schema/contract.ts';
import type { Finding } from '../../schema/finding.ts';
import type { TaskId } from '../../schema/task.ts';
import { byCause, toProducers } from '../graph/owners.ts';
import { askedOf, candidateFor, candidateProofs } from '../graph/proofs.ts';
import { needsDocWriter, plansDocs } from '../graph/release.ts';
import type { Task } from '../graph/task.ts';
import { documentKey } from '../ledger/document-key.ts';
import type { Job } from '../ledger/job.ts';
import { ownedBy, raisedBy, stateOf, type Ledger } from '../ledger/ledger.ts';

const CRITERIA = [
  { id: 'D1', text: 'Every claim, command and example that this change adds or alters is true of the code.' },
  { id: 'D2', text: 'A newcomer can find and use what this job added or changed, from the docs alone.' },
  {
    id: 'D3',
    text: 'Every new fact that is not in the code (a name, a price, an address) comes from the source material.',
  },
];

/** It exists if the plan has work for the doc writer, or once anyone else has. */
export function docsTasks(job: Job, needs: TaskId[]): Task[] {
  const { ledger } = job;
  const { round, candidate } = stateOf(ledger, 'docs');
  // It waits for a green head, unless it is the doc writer who must make it so.
  const waitingForIt = ownedBy(ledger, 'docs').flatMap(({ raiser, deferred }) => (deferred ? [] : raiser));
  return needsDocWriter(job) || ownedBy(ledger, 'docs').length > 0 || (round ?? candidate)
    ? [
        docsTask(
          job,
          needs.filter((id) => !waitingForIt.includes(id)),
        ),
      ]
    : [];
}

function docsTask(job: Job, needs: TaskId[]): Task {
  const { ledger } = job;
  const inputs = documentKey(ledger.plan);
  const subject = candidateFor(ledger, 'docs', inputs);
  const judge = {
    role: 'design-evaluator' as const,
    criteria:
      subject?.files.length === 0 ? uncheckedRequests(ledger) : [...criteriaFor(job), ...askedOf(ledger, 'docs')],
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
    prints: true,
    subject,
    proofs: candidateProofs(job, subject, { task: 'docs', judges: judge.criteria.length > 0 ? [judge] : [], guards }),
    ownerOf: (finding) => (isBuilders(finding) ? byCause(ledger)(finding) : toWriter(finding)),
  };
}

/** A version or a change note alone need not teach anyone to use the change. */
const criteriaFor = (job: Job) =>
  plansDocs(job) ? [...CRITERIA, ...writtenByBuilders(job.ledger)] : CRITERIA.filter(({ id }) => id !== 'D2');

/** Pre-ship and CI look again by themselves. What a person or a judge asked for needs a judge, even if nothing changed. */
const uncheckedRequests = (ledger: Ledger) =>
  askedOf(ledger, 'docs').filter(({ id }) => !raisedBy(ledger, 'ship').some((finding) => finding.id === id));

/** Design review covers every doc and page that the job changed, whoever changed it. */
function writtenByBuilders(ledger: Ledger): Criterion[] {
  const landings = [...ledger.tasks].flatMap(([id, state]) => (id === 'docs' ? [] : state.landings));
  const files = new Set(landings.flatMap((landing) => landing.files).filter((file) => isDoc(file) || isPage(file)));
  const text = `What this job changed earlier in these files is true and clear: ${[...files].join(', ')}`;
  return files.size > 0 ? [{ id: 'D4', text }] : [];
}
