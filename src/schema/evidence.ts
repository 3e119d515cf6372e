import { z } from 'zod';
import { CriterionResult, Grades, Verdict } from './answers.ts';
import { Finding } from './finding.ts';
import { Sha } from './order.ts';
import { CheckResult, PageReport } from './result.ts';
import { JudgeName, Producer } from './role.ts';
import { TaskId } from './task.ts';

/** A finding once Slipway has given it an identity and, if it blocks, its one owner. */
export const RaisedFinding = Finding.extend({
  id: z.string(),
  owner: z.object({ task: TaskId, role: Producer }).optional(),
  /** Its owner runs later in the line, so the task that raised it does not wait. */
  deferred: z.boolean().optional(),
  /** The person who asked for it, and the review comment to answer. */
  by: z.string().optional(),
  thread: z.number().optional(),
});
export type RaisedFinding = z.infer<typeof RaisedFinding>;

export const PreshipRow = z.object({
  /** The last four are only in older journals. */
  name: z.enum([
    'ci',
    'deliverables',
    'version',
    'changelog',
    'test-count',
    'secrets',
    'placeholders',
    'suite',
    'findings',
    'design',
    'parallel',
  ]),
  status: z.enum(['pass', 'fail', 'not-applicable']),
  detail: z.string(),
  /** Checks that had not passed, and did not count. Without `by`, `ship.ignoreChecks` named it. */
  setAside: z.array(z.object({ name: z.string(), by: z.string().optional() })).optional(),
});
export type PreshipRow = z.infer<typeof PreshipRow>;

/** A `gates.signoff` rule that applies. Its key changes when its paths do. */
export const Signoff = z.object({ key: z.string(), paths: z.array(z.string()), by: z.array(z.string()) });
export type Signoff = z.infer<typeof Signoff>;

const outcome = z.object({
  task: TaskId,
  key: z.string(),
  verdict: Verdict,
  commit: Sha,
  attempt: z.int(),
  findings: z.array(RaisedFinding),
  order: z.string().optional(),
});

const KINDS = {
  judge: outcome.extend({
    proof: JudgeName,
    summary: z.string(),
    criteria: z.array(CriterionResult.extend({ text: z.string() })),
    grades: Grades.optional(),
    score: z.number().optional(),
    strengths: z.array(z.string()).optional(),
    pages: z.array(PageReport).optional(),
  }),
  checks: outcome.extend({ proof: z.enum(['checks']), checks: z.array(CheckResult) }),
  guards: outcome.extend({
    proof: z.enum(['guards']),
    outside: z.array(z.string()).optional(),
    editedTests: z.array(z.string()).optional(),
  }),
  preship: outcome.extend({
    proof: z.enum(['preship']),
    rows: z.array(PreshipRow).optional(),
    /** The version to release, and what the changelog says of it. */
    version: z.string().optional(),
    releaseNotes: z.string().optional(),
    signoffs: z.array(Signoff).optional(),
  }),
  ci: outcome.extend({ proof: z.enum(['ci']), rows: z.array(PreshipRow).optional() }),
  approval: outcome.extend({
    proof: z.enum(['approval', 'signoff']),
    /** Absent if the configuration approves. */
    by: z.string().optional(),
    review: z.number().optional(),
  }),
  doctor: outcome.extend({ proof: z.enum(['doctor']) }),
};
const { judge, ...others } = KINDS;

/** The outcome of one proof. It counts for as long as its key is the one that the proof has. */
export const Evidence = z.discriminatedUnion('proof', [judge, ...Object.values(others)]);
export type Evidence = z.infer<typeof Evidence>;
export type EvidenceKind = keyof typeof KINDS;
export type EvidenceOf<Kind extends EvidenceKind> = z.infer<(typeof KINDS)[Kind]>;

/** The evidence, if it is of this kind. */
export function asKind<E extends Evidence, Kind extends EvidenceKind>(evidence: E | undefined, kind: Kind) {
  return evidence && evidence.proof in KINDS[kind].shape.proof.enum ? (evidence as E & EvidenceOf<Kind>) : undefined;
}
