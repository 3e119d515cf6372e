import type { Change, Snapshot } from '../../schema/change.ts';
import type { Contract } from '../../schema/contract.ts';
import type { Cause } from '../../schema/finding.ts';
import { coveredBy, covers, isVisualDeliverable } from '../paths.ts';

/** An agent's work, and what it was allowed to do. */
export interface GuardInput {
  changes: Change[];
  before: Snapshot;
  after: Snapshot;
  contract?: Contract;
  /** The project's commands and checks. */
  commands: string[];
  /** The `verify` commands that apply to this work. */
  verify?: string[];
  /** Deliverables of the other sprints that are running. */
  ownedByOthers: string[];
  /** The contracts of the sprints that have landed. */
  landed?: Contract[];
  /** The doc writer's work. */
  docsOnly: boolean;
  /** Tells the job's change note, which is a doc and needs no contract. */
  isNote?: (path: string) => boolean;
  /** Set if the job makes no release, to the default branch's files. */
  keepsVersionOf?: Snapshot;
  /** The plan's pages, which must exist. */
  pages: string[];
  /** Files that a merge left in conflict. */
  conflicted: string[];
  /** Files that the project's commands wrote, which are nobody's to refuse. */
  regenerated?: string[];
}

/** Both names of a renamed file. */
export const pathsOf = ({ path, from }: Change) => (from ? [from, path] : [path]);

/** Tells the paths that a contract lists under `changesTests`. */
export const announcedBy = (contract: Contract | undefined) => coveredBy(contract?.changesTests ?? []);

/** Tells the paths that a contract delivers or announces. */
export const namedBy = (contract: Contract | undefined) =>
  coveredBy([...(contract?.deliverables ?? []).map(({ file }) => file), ...(contract?.changesTests ?? [])]);

/** Who must put a file right. */
export function causeFor({ contract, docsOnly }: GuardInput, path: string): Cause {
  if (docsOnly) return 'docs';
  const deliverables = contract?.deliverables ?? [];
  const visual = deliverables.filter(isVisualDeliverable);
  const onlyVisual = visual.length > 0 && visual.length === deliverables.length;
  return onlyVisual || visual.some(({ file }) => covers(file, path)) ? 'ui' : 'code';
}
