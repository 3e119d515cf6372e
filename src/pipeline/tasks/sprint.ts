import { posix } from 'node:path';
import { coveredBy, isCode, isPage, isTest, isVisual, isVisualDeliverable } from '../../guards/paths.ts';
import { criteriaOf } from '../../guards/plan.ts';
import { filesOf, type Contract, type Deliverable } from '../../schema/contract.ts';
import type { Producer } from '../../schema/role.ts';
import { sprintId } from '../../schema/task.ts';
import type { Candidate } from '../../schema/work.ts';
import { commandsOf } from '../graph/checks.ts';
import { toProducers } from '../graph/owners.ts';
import { candidateFor, candidateProofs, type Judge } from '../graph/proofs.ts';
import type { Task } from '../graph/task.ts';
import { documentKey } from '../ledger/document-key.ts';
import type { Job } from '../ledger/job.ts';
import { ownedBy, type Ledger } from '../ledger/ledger.ts';
import { planInputs } from './plan.ts';

const holdsLogic = (deliverable: Deliverable) =>
  !isVisualDeliverable(deliverable) || (isCode(deliverable.file) && !isPage(deliverable.file));

export function sprintTask(job: Job, contract: Contract): Task {
  const { ledger } = job;
  const id = sprintId(contract.sprint);
  const inputs = documentKey(contract);
  const subject = candidateFor(ledger, id, inputs);
  // A job with no recorded style was planned for two builders wherever it has both kinds.
  const producers = buildersOf(contract, !ledger.start?.style);
  const judges = subject ? judgesOf(contract, subject, commandsOf(job).serve) : [];
  return {
    id,
    needs: [...contract.needs.map(sprintId), ...(inQuestion(ledger, contract) ? (['plan'] as const) : [])],
    owns: filesOf(contract),
    inputs,
    delivers: 'code',
    producers,
    subject,
    proofs: candidateProofs(job, subject, { task: id, contract, judges }),
    ownerOf: toProducers(ledger, id, producers),
    contract,
  };
}

/** A sprint goes on while the plan is being revised, unless a person or the new draft may change it. */
function inQuestion(ledger: Ledger, contract: Contract): boolean {
  if (ledger.planDraft?.inputs !== planInputs(ledger)) return true;
  if (ownedBy(ledger, 'plan').some(({ raiser, state }) => raiser === 'person' && state === 'due')) return true;
  const drafted = ledger.planDraft.plan.sprints.find(({ sprint }) => sprint === contract.sprint);
  return documentKey(drafted) !== documentKey(contract);
}

export const shareOf = ({ deliverables }: Contract, isUi: boolean) =>
  deliverables.filter((each) => isVisualDeliverable(each) === isUi);

/** One builder owns a slice, tests included. Two share a sprint only if neither needs the other's half. */
export function buildersOf(contract: Contract, isSplit = false): Producer[] {
  const [visual, others] = [shareOf(contract, true), shareOf(contract, false)];
  if (visual.length === 0) return ['builder'];

  return (isSplit ? others.length > 0 : standApart(visual, others)) ? ['builder', 'ui-builder'] : ['ui-builder'];
}

/** Static pages stand apart from code that is kept elsewhere, if neither half names a file of the other. */
function standApart(visual: Deliverable[], others: Deliverable[]): boolean {
  const isStatic = visual.every(({ file, url = file }) => isVisual(file) && isVisual(url));
  const isBesidePages = coveredBy(visual.map(({ file }) => posix.dirname(file)));
  const names = (some: Deliverable[], files: Deliverable[]) => {
    const words = new Set(JSON.stringify(some).match(/[\w-]+(?:\.\w+)+/g));
    return files.some(({ file }) => words.has(posix.basename(file)));
  };
  return (
    isStatic &&
    others.some(({ file }) => isCode(file) && !isTest(file)) &&
    !others.some(({ file }) => isBesidePages(file)) &&
    !names(visual, others) &&
    !names(others, visual)
  );
}

export function judgesOf(contract: Contract, work?: Candidate, serve?: string): Judge[] {
  const visual = contract.deliverables.filter(isVisualDeliverable);
  const isNew =
    (work?.addsPage ?? false) || visual.some(({ action, kind, url }) => action === 'create' && kind === 'ui' && url);
  const isPromised = coveredBy(visual.map(({ file }) => file));
  const extra = work?.pages.filter((page) => !isPromised(page)) ?? [];
  const text = `These pages, which the contract does not name, work and look finished: ${extra.join(', ')}`;
  const design = [...criteriaOf(contract, isVisualDeliverable), ...(extra.length > 0 ? [{ id: 'P1', text }] : [])];
  // In an app that is served, a page's path is not its address.
  const urls = [...new Set([...urlsOf(visual), ...(serve ? [] : extra)])];
  const judges: Judge[] = [
    { role: 'evaluator', criteria: criteriaOf(contract, holdsLogic) },
    { role: 'design-evaluator', criteria: design, pages: { urls, isNew } },
  ];
  return judges.filter(({ criteria }) => criteria.length > 0);
}

export const urlsOf = (deliverables: Deliverable[]) => [
  ...new Set(
    deliverables.flatMap(({ url, file, action }) => (action === 'delete' ? [] : (url ?? (isPage(file) ? file : [])))),
  ),
];
