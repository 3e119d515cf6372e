import { z } from 'zod';
import { Verdict } from './answers.ts';

/** What one sprint leaves for those who come after it. It is written whether the sprint passed, failed or was held. */
export const Handoff = z.object({
  date: z.iso.date(),
  sprint: z.int(),
  /** `HELD` is a sprint that stopped without a FAIL. */
  verdict: z.enum([...Verdict.options, 'HELD']),
  loops_used: z.int(),
  total_loops_allowed: z.int(),
  session_summary: z.string(),
  /** Measured from the diff. A package is a folder under `packages/` and the like, or `.` for the root. */
  packages_modified: z.array(z.object({ name: z.string(), files: z.int(), test_files: z.int() })),
  /** In the whole suite, after the sprint. Null when the test runner is unknown. */
  tests_passed: z.int().nullable(),
  documentation: z.array(z.string()),
  pending_work: z.array(z.string()),
  evaluator_patterns: z.array(z.string()),
  builder_strengths: z.array(z.string()),
});
export type Handoff = z.infer<typeof Handoff>;
