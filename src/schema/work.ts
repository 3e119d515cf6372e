import { z } from 'zod';
import { CodeTree, Reason, Sha } from './order.ts';
import { JudgeName, Producer, Role } from './role.ts';
import { TaskId } from './task.ts';

/** A commit on its way to the PR branch, and where it came from. */
export const Work = z.object({
  commit: Sha,
  /** The PR head that it builds on, that head's code, and the sprints that had landed there. */
  base: Sha,
  baseCode: CodeTree,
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
  code: CodeTree,
  files: z.array(z.string()),
  lines: z.int(),
  /** The pages among them that a person can open: not deleted, and no test's. */
  pages: z.array(z.string()).default([]),
  addsPage: z.boolean(),
});
export type Candidate = z.infer<typeof Candidate>;

const ticket = z.object({
  id: z.string(),
  hash: z.string(),
  task: TaskId,
  inputs: z.string(),
  attempt: z.int(),
  reason: Reason,
  from: Work,
  /** The findings that a producer was given. A proof has none. */
  answers: z.array(z.string()),
  allowanceUsd: z.number(),
  timeoutMinutes: z.number(),
  /** The model that ran in place of the role's own, since this was a last attempt. */
  escalatedTo: z.string().optional(),
});

const ProofTicket = ticket.extend({
  actor: z.enum([...JudgeName.options, 'checks', 'doctor']),
  role: Role.optional(),
  code: CodeTree.optional(),
  /** The proof's key, and that of the machine checks that run first. */
  key: z.string(),
  checksKey: z.string().optional(),
});
export type ProofTicket = z.infer<typeof ProofTicket>;

/** What the journal remembers of an order, which is a file beside the facts. A task has one open per actor at most. */
export const Ticket = z.discriminatedUnion('actor', [ticket.extend({ actor: Producer, role: Producer }), ProofTicket]);
export type Ticket = z.infer<typeof Ticket>;
export type Actor = Ticket['actor'];

export const isProving = <T extends Ticket>(order: T): order is T & ProofTicket => !(order.actor in Producer.enum);
