import { z } from 'zod';
import { Commands } from './config.ts';

const text = z.string().trim().min(1);

export const Deliverable = z.looseObject({
  file: text,
  description: z.string(),
  action: z.enum(['create', 'modify', 'delete']),
  acceptance: z.array(text).min(1),
  kind: z.string().optional(),
  url: z.string().optional(),
});
export type Deliverable = z.infer<typeof Deliverable>;

/** One sprint. Fields that Slipway does not know are kept. */
export const Contract = z.looseObject({
  sprint: z.int().min(1),
  title: text,
  complexity: z.enum(['simple', 'complex']),
  needs: z.array(z.int()),
  verify: z.array(text).min(1),
  deliverables: z.array(Deliverable).min(1),
  changesTests: z.array(text).optional(),
  /** Earlier `verify` commands, or whole sprints by number, that stop applying. */
  retires: z.array(z.union([text, z.int()])).optional(),
  constraints: z.array(z.string()).optional(),
  notes: z.union([z.string(), z.array(z.string())]).optional(),
});
export type Contract = z.infer<typeof Contract>;

export const Bump = z.enum(['none', 'patch', 'minor', 'major']);
export type Bump = z.infer<typeof Bump>;

/** What the doc writer makes beyond README, changelog and version. Each value is the file's path. */
export const Pages = z.strictObject({ landing: text.optional(), terms: text.optional(), pdf: text.optional() });
export type Pages = z.infer<typeof Pages>;

export const Plan = z.object({
  /** The pull request's. */
  title: text.optional(),
  bump: Bump,
  /** Whether the issue asks for a release. */
  release: z.boolean().optional(),
  /** Whether there is anything to document. */
  docs: z.boolean().optional(),
  sprints: z.array(Contract).min(1),
  commands: Commands.optional(),
  pages: Pages.optional(),
});
export type Plan = z.infer<typeof Plan>;

export const Criterion = z.object({ id: z.string(), text: z.string() });
export type Criterion = z.infer<typeof Criterion>;

export const filesOf = ({ deliverables }: Contract) => deliverables.map(({ file }) => file);

/** From a deliverable's index, and an index into its `acceptance`. */
export const criterionId = (deliverable: number, index: number) => `${deliverable + 1}.${index + 1}`;
