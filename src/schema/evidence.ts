import { z } from 'zod';
import { CriterionResult, Grades, Verdict } from './answers.ts';
import { Finding } from './finding.ts';
import { Sha } from './order.ts';
import { CheckResult, PageReport } from './result.ts';
import { Role } from './role.ts';

/** A finding once Slipway has given it an identity and, if it blocks, its one owner. */
export const RaisedFinding = Finding.extend({
  id: z.string(),
  owner: z.object({ task: z.string(), role: Role }).optional(),
  /** Its owner runs later in the line, so the task that raised it does not wait. */
  deferred: z.boolean().optional(),
  /** The person who asked for it, and the review comment to answer. */
  by: z.string().optional(),
  thread: z.number().optional(),
});
export type RaisedFinding = z.infer<typeof RaisedFinding>;

export const PreshipRow = z.object({
  name: z.enum([
    'suite',
    'ci',
    'findings',
    'design',
    'deliverables',
    'version',
    'changelog',
    'test-count',
    'secrets',
    'placeholders',
    'parallel',
  ]),
  status: z.enum(['pass', 'fail', 'not-applicable']),
  detail: z.string(),
});
export type PreshipRow = z.infer<typeof PreshipRow>;

/** A `gates.signoff` rule that applies. Its key changes when its paths do. */
export const Signoff = z.object({ key: z.string(), paths: z.array(z.string()), by: z.array(z.string()) });
export type Signoff = z.infer<typeof Signoff>;

/** The outcome of one proof. It is never invalidated: it matches a key or it does not. */
export const Evidence = z.object({
  task: z.string(),
  /** `guards`, `checks`, a judge's role (`reviewer:<lens>`), `preship`, `ci`, `approval`, `signoff` or `doctor`. */
  proof: z.string(),
  key: z.string(),
  verdict: Verdict,
  commit: Sha,
  attempt: z.int(),
  findings: z.array(RaisedFinding),
  order: z.string().optional(),

  // From judges.
  summary: z.string().optional(),
  criteria: z.array(CriterionResult.extend({ text: z.string() })).optional(),
  grades: Grades.optional(),
  score: z.number().optional(),
  strengths: z.array(z.string()).optional(),
  pages: z.array(PageReport).optional(),

  // From machine checks.
  checks: z.array(CheckResult).optional(),
  outside: z.array(z.string()).optional(),
  editedTests: z.array(z.string()).optional(),

  // From pre-ship.
  rows: z.array(PreshipRow).optional(),
  /** The version to release, and what the changelog says of it. */
  version: z.string().optional(),
  releaseNotes: z.string().optional(),
  signoffs: z.array(Signoff).optional(),

  /** Who approved or signed off. Absent for a standing approval. */
  by: z.string().optional(),
  /** The review that gave an approval. */
  review: z.number().optional(),
});
export type Evidence = z.infer<typeof Evidence>;
