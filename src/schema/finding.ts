import { z } from 'zod';

export const Severity = z.enum(['critical', 'high', 'medium', 'low']);
export type Severity = z.infer<typeof Severity>;

export const Cause = z.enum(['code', 'ui', 'docs', 'spec', 'product']);
export type Cause = z.infer<typeof Cause>;

export const Question = z.object({ text: z.string(), options: z.array(z.string()), recommendation: z.string() });
export type Question = z.infer<typeof Question>;

export const Finding = z.object({
  severity: Severity,
  cause: Cause,
  title: z.string().min(1),
  detail: z.string(),
  file: z.string().optional(),
  line: z.int().optional(),
  id: z.string().optional(),
  /** For a `product` finding: what to ask the person. */
  question: Question.optional(),
});
export type Finding = z.infer<typeof Finding>;
