import { z } from 'zod';

/** `status.json`: written for readers, never read back by the App. */
export const Status = z.object({
  issue: z.int(),
  seq: z.int(),
  pullRequest: z.int().nullable(),
  stage: z.string(),
  waitingFor: z.enum(['resume', 'hold', 'decision', 'prd', 'plan', 'ship', 'merge']).nullable(),
  holds: z.array(z.object({ rule: z.string(), message: z.string(), sprint: z.int().optional() })),
  decisions: z.array(z.object({ id: z.string(), sprint: z.int().nullable(), question: z.string() })),
  spentUsd: z.number(),
  sprints: z.array(
    z.object({ sprint: z.int(), status: z.enum(['waiting', 'running', 'landed', 'held']), attempts: z.int() }),
  ),
});
export type Status = z.infer<typeof Status>;
