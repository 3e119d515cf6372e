import { coveredBy, isDoc, isVisual } from '../../guards/paths.ts';
import { Cause } from '../../schema/finding.ts';
import { ROLES, type Producer } from '../../schema/role.ts';
import { TaskId } from '../../schema/task.ts';
import { currentFix, toProducers } from '../graph/owners.ts';
import { askedOf, candidateFor, candidateProofs, type Judge } from '../graph/proofs.ts';
import type { Task } from '../graph/task.ts';
import type { Job } from '../ledger/job.ts';
import { landedContracts, ownedBy, stateOf, type Ledger } from '../ledger/ledger.ts';
import { urlsOf } from './sprint.ts';

const BUILDERS: Producer[] = ['builder', 'ui-builder'];

/** Mends code that has landed. It exists only while there is something to mend. */
export function fixTasks(job: Job, needs: TaskId[]): Task[] {
  const { ledger } = job;
  const id = currentFix(ledger);
  const findings = ownedBy(ledger, id);
  const producers = BUILDERS.filter((role) => findings.some(({ owner }) => owner?.role === role));
  // What is wrong with its own work is moot once all that it was for is waived.
  if (producers.length === 0 || findings.every(({ raiser }) => raiser === id)) return [];

  const inputs = [id, ...replansFor(ledger, id)].join(' ');
  const subject = candidateFor(ledger, id, inputs);
  const files = subject?.files ?? [];
  const mends = (cause: Cause) => producers.some((role) => ROLES[role].concern === cause);
  const judges: Judge[] = [];
  if (mends('code') || !files.every(isVisual)) {
    judges.push({ role: 'evaluator', criteria: askedOf(ledger, id, 'builder') });
  }
  if (mends('ui') || files.some((file) => isVisual(file) || isDoc(file))) {
    const pages = { urls: pagesShowing(ledger, files, subject?.pages ?? []), isNew: subject?.addsPage ?? false };
    judges.push({ role: 'design-evaluator', criteria: askedOf(ledger, id, 'ui-builder'), pages });
  }
  const proofs = candidateProofs(job, subject, { task: id, judges });
  const ownerOf = toProducers(ledger, id, producers);
  const prints = stateOf(ledger, 'docs').landed !== undefined;
  return [{ id, needs, owns: [], inputs, delivers: 'code', producers, subject, proofs, ownerOf, prints }];
}

/** Each plan that a blocked builder asked for. Its work goes on from whatever that plan has landed. */
const replansFor = ({ findings }: Ledger, id: TaskId) =>
  [...findings.values()].flatMap(({ raiser, source, fixedSeq }) =>
    raiser === id && source === 'producer' && fixedSeq ? fixedSeq : [],
  );

function pagesShowing(ledger: Ledger, files: string[], pages: string[]): string[] {
  const deliverables = landedContracts(ledger).flatMap((contract) => contract.deliverables);
  const touched = deliverables.filter(({ file }) => files.some(coveredBy([file])));
  const isListed = coveredBy(touched.map(({ file }) => file));
  const unlisted = pages.filter((path) => !isListed(path));
  return [...urlsOf(touched), ...unlisted];
}
