import { z } from 'zod';
import { Question } from './finding.ts';
import { Sha } from './order.ts';
import { Gate } from './role.ts';
import { TaskId } from './task.ts';

export const HoldRule = z.enum([
  // Stopping rules.
  'attempts',
  'same-finding',
  'identical',
  'red-twice',
  'rounds',
  'failed',
  'malformed',
  'allowance',
  'lost',
  'timeout',
  'usage-limit',
  'revisions',
  'clock',
  'alarm',
  'stop',
  // The runner needs a person.
  'credential',
  'refused',
  'unequipped',
  'environment',
  // GitHub Actions needs a person.
  'workflow',
  'stuck-run',
  'artifact-quota',
  // The repository needs a person. The first two lift themselves once it is put right.
  'config',
  'records',
  'push-refused',
  'rewritten',
  'ci',
  'journal',
  'fault',
]);
export type HoldRule = z.infer<typeof HoldRule>;

/** With a `task`, a wait stops that task and its dependants. Without, it stops the job. */
const wait = z.object({ id: z.string(), task: TaskId.optional() });

export const Wait = z.discriminatedUnion('kind', [
  wait.extend({ kind: z.literal('gate'), gate: Gate, key: z.string(), commit: Sha }),
  wait.extend({ kind: z.literal('decision'), finding: z.string(), question: Question }),
  wait.extend({ kind: z.literal('hold'), rule: HoldRule, detail: z.string().optional() }),
  wait.extend({ kind: z.literal('pause'), by: z.string() }),
  wait.extend({ kind: z.literal('provider'), until: z.string(), isOutage: z.boolean().optional() }),
  /** The pause before a lost run is tried again. */
  wait.extend({ kind: z.literal('backoff'), until: z.string() }),
]);
export type Wait = z.infer<typeof Wait>;
export type WaitOf<Kind extends Wait['kind']> = Extract<Wait, { kind: Kind }>;
