import { z } from 'zod';
import { Reason, Sha } from './order.ts';
import { Role } from './role.ts';

/** A commit on its way to the PR branch, and where it came from. */
export const Work = z.object({
  commit: Sha,
  /** The PR head that it builds on, that head's code, and the sprints that had landed there. */
  base: Sha,
  baseCode: Sha,
  after: z.array(z.int()),
  /** Where agents' changes begin. Differs from `base` when git merged the default branch in first. */
  since: Sha,
  /** The default branch's commit that it brings in. */
  merges: Sha.optional(),
  /** The version that the job goes on to in that merge, since another has released. */
  setsVersion: z.string().optional(),
  conflicted: z.array(z.string()),
});
export type Work = z.infer<typeof Work>;

export const Candidate = Work.extend({
  /** The tree without `.slipway/`. */
  code: Sha,
  files: z.array(z.string()),
  lines: z.int(),
  /** The pages among them that a person can open: not deleted, and no test's. */
  pages: z.array(z.string()).default([]),
  addsPage: z.boolean(),
});
export type Candidate = z.infer<typeof Candidate>;

/** What the journal remembers of an order. The order itself is a file beside the facts. */
export const Ticket = z.object({
  id: z.string(),
  hash: z.string(),
  task: z.string(),
  inputs: z.string(),
  /** A producer's role or a proof's name. A task has one open order per actor at most. */
  actor: z.string(),
  role: Role.optional(),
  attempt: z.int(),
  reason: Reason,
  from: Work,
  code: Sha.optional(),
  /** For a proof: its key, and that of the machine checks that run first. */
  key: z.string().optional(),
  checksKey: z.string().optional(),
  /** For a producer: the findings it was given. */
  answers: z.array(z.string()),
  allowanceUsd: z.number(),
  timeoutMinutes: z.number(),
});
export type Ticket = z.infer<typeof Ticket>;
