import type { RaisedFinding } from '../../schema/evidence.ts';
import type { Finding } from '../../schema/finding.ts';
import { keyOf } from '../../schema/hash.ts';
import type { Producer } from '../../schema/role.ts';
import { TaskId } from '../../schema/task.ts';
import { isDocsOnly, raisedBy, stateOf, type Ledger } from '../ledger/ledger.ts';
import type { Task } from './task.ts';

export function landedFixes(ledger: Ledger): TaskId[] {
  const fixes: TaskId[] = [];
  for (let number = 1; stateOf(ledger, `fix:${number}`).landed; number += 1) fixes.push(`fix:${number}`);
  return fixes;
}

/** Work that has landed is mended by a `fix` task. Each has its own attempts. */
export const currentFix = (ledger: Ledger): TaskId => `fix:${landedFixes(ledger).length + 1}`;

const builderFor = ({ cause }: Finding): Producer => (cause === 'ui' ? 'ui-builder' : 'builder');

/** For findings about the PR's head. */
export const byCause =
  (ledger: Ledger): Task['ownerOf'] =>
  (finding) => {
    if (finding.cause === 'docs') return { owner: { task: 'docs', role: 'doc-writer' } };
    if (finding.cause === 'spec' && !isDocsOnly(ledger)) return { owner: { task: 'plan', role: 'planner' } };
    return { owner: { task: currentFix(ledger), role: builderFor(finding) } };
  };

/** For findings about a candidate: its own producers mend it, unless the plan is at fault. */
export const toProducers =
  (ledger: Ledger, task: TaskId, producers: Producer[]): Task['ownerOf'] =>
  (finding) => {
    if (finding.cause === 'spec' && ledger.planDraft) return byCause(ledger)(finding);
    const role = producers.includes(builderFor(finding)) ? builderFor(finding) : (producers[0] ?? 'builder');
    return { owner: { task, role } };
  };

const sameThing = (finding: Finding) => keyOf(finding.file, finding.title.trim().toLowerCase());

/** Gives each finding the identity it had before, or a new one, and an owner if it blocks. Duplicates merge. */
export function identify(
  ledger: Ledger,
  task: Pick<Task, 'id' | 'ownerOf'>,
  findings: Finding[],
  blocks: (finding: Finding) => boolean = () => true,
): RaisedFinding[] {
  const earlier = raisedBy(ledger, task.id);
  const ids = new Set(earlier.map(({ id }) => id));
  const idByThing = new Map(earlier.map((finding) => [sameThing(finding), finding.id]));

  const raised = new Map<string, RaisedFinding>();
  for (const finding of findings) {
    const thing = sameThing(finding);
    const id =
      finding.id && ids.has(finding.id)
        ? finding.id
        : (idByThing.get(thing) ?? `f${keyOf(task.id, thing).slice(0, 8)}`);
    if (raised.get(id)?.owner) continue;
    const question = finding.cause === 'product' ? questionOf(finding) : undefined;
    raised.set(id, { ...finding, id, question, ...(blocks(finding) && task.ownerOf(finding)) });
  }
  return [...raised.values()];
}

const questionOf = ({ question, title, detail }: Finding) =>
  question ?? { text: `${title}: ${detail}`, options: [], recommendation: '' };
