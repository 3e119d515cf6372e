import { z } from 'zod';
import { Diagnosis } from './diagnosis.ts';
import { Problem } from './problem.ts';
import { Gate } from './role.ts';

export const Refusal = z.enum([
  'no-job',
  'already-started',
  'finished',
  /** The issue or pull request is closed. */
  'reopen',
  'not-approver',
  'nothing-held',
  /** Only `budget` lifts the stop. */
  'needs-budget',
  'needs-admin',
  /** The hold lifts itself once the file is put right. */
  'needs-valid-file',
  'budget-too-low',
  'not-paused',
  'no-decision',
  'which-decision',
  'no-signoff',
  'own-check',
  'no-plan',
  'nothing-to-revise',
  'too-intricate',
  /** Someone who is not a writer changed the issue after the job was asked for. */
  'edited',
]);
export type Refusal = z.infer<typeof Refusal>;

/** Why an image in an issue was left out. */
export const ImageProblem = z.enum(['elsewhere', 'refused', 'format', 'size', 'count']);
export type ImageProblem = z.infer<typeof ImageProblem>;

/** Something to tell people that is not a wait. */
export const Notice = z.discriminatedUnion('about', [
  z.object({ about: z.literal('status') }),
  z.object({ about: z.literal('help'), typed: z.string().optional(), nearest: z.string().optional() }),
  z.object({ about: z.literal('refusal'), why: Refusal }),
  z.object({ about: z.literal('problems'), problems: z.array(Problem) }),
  z.object({
    about: z.literal('uncounted-approval'),
    login: z.string(),
    why: z.enum(['no-gate', 'too-early', 'other-content', 'changes-requested', 'opposed']),
  }),
  z.object({ about: z.literal('standing-approval'), gate: Gate }),
  z.object({ about: z.literal('images-left-out'), images: z.array(z.object({ url: z.string(), why: ImageProblem })) }),
  z.object({ about: z.literal('runner-offline'), order: z.string() }),
  z.object({ about: z.literal('unskippable-ci'), files: z.array(z.string()) }),
  z.object({ about: z.literal('merge-refused'), detail: z.string() }),
  z.object({ about: z.literal('dequeued'), commit: z.string(), reason: z.string() }),
  /** `waive` named no check that was failing or pending. These are the head's. */
  z.object({
    about: z.literal('nothing-to-waive'),
    typed: z.string(),
    checks: z.array(z.object({ name: z.string(), state: z.enum(['pending', 'passed', 'failed']) })),
  }),
  z.object({ about: z.literal('release-refused'), detail: z.string() }),
  /** The merged commit failed these checks or, if none is named, could not be checked. */
  z.object({ about: z.literal('release-unchecked'), failed: z.array(z.string()), cause: z.string().optional() }),
  z.object({ about: z.literal('doctor'), diagnoses: z.array(Diagnosis) }),
  /** The result of `/slipway eval`, which has no pull request. */
  z.object({ about: z.literal('evaluated') }),
  z.object({ about: z.literal('merged-without-passing') }),
]);
export type Notice = z.infer<typeof Notice>;
