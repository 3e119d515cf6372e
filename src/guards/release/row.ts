import type { Change, Snapshot } from '../../schema/change.ts';
import type { Bump } from '../../schema/contract.ts';
import type { Finding } from '../../schema/finding.ts';
import type { ReleasePlan } from '../../schema/style.ts';

/** A whole job's work, as it would ship. */
export interface Release {
  /** From the merge base to the head. */
  changes: Change[];
  /** The default branch. */
  before: Snapshot;
  after: Snapshot;
  bump: Bump;
  plan: ReleasePlan;
  /** The doc writer has been sent back for the change note once. */
  wasNoteAskedFor?: boolean;
  tags: string[];
  testsPassed: number | undefined;
  /** The plan's pages, which are the doc writer's to fix wherever they lie. */
  pages?: string[];
}

export type Versioned = Pick<Release, 'before' | 'after' | 'changes' | 'pages'>;

export interface RowOutcome {
  status: 'pass' | 'fail' | 'not-applicable';
  detail: string;
  findings: Finding[];
}

export const notApplicable = (detail: string): RowOutcome => ({ status: 'not-applicable', detail, findings: [] });

/** Passes, with this detail, unless there are findings. */
export function outcome(findings: Finding[], detail: string): RowOutcome {
  const [first, ...others] = findings;
  if (!first) return { status: 'pass', detail, findings };
  const more = others.length > 0 ? `, and ${others.length} more` : '';
  return { status: 'fail', detail: `${first.title} (${first.file})${more}.`, findings };
}

export const readmesOf = (tree: Snapshot) =>
  [...tree.files.keys()].filter((path) => /^readme([._-][\w-]+)?(\.(md|markdown|rst|adoc|txt))?$/i.test(path));
