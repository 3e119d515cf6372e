import { z } from 'zod';
import { Plan } from './contract.ts';
import { Finding, Question } from './finding.ts';

export const Verdict = z.enum(['PASS', 'NEEDS_WORK', 'FAIL']);
export type Verdict = z.infer<typeof Verdict>;

/** Answers to a person's review comments, by finding id. */
const replies = z.array(z.object({ id: z.string(), text: z.string() })).optional();

const PrdAnswer = z.object({ title: z.string().trim().min(1), prd: z.string().trim().min(1), replies });
const PlanAnswer = Plan.extend({ replies });

export const CommitMessage = z.object({ subject: z.string(), body: z.string() });

/** What the pull request opens with. `sections` answers the other headings of the repository's template. */
export const PullSummary = z.object({
  what: z.string(),
  why: z.string(),
  howToTry: z.string(),
  sections: z.array(z.object({ heading: z.string(), text: z.string() })).optional(),
});
export type PullSummary = z.infer<typeof PullSummary>;

export const WorkAnswer = z.object({
  status: z.enum(['ready', 'blocked', 'needs-input']),
  summary: z.string(),
  question: Question.optional(),
  /** Work that was noticed and left, for the handoff. */
  pending: z.array(z.string()).optional(),
  commitMessage: CommitMessage.optional(),
  pullSummary: PullSummary.optional(),
  replies,
});
export type WorkAnswer = z.infer<typeof WorkAnswer>;

export const CriterionResult = z.object({
  id: z.string(),
  status: z.enum(['PASS', 'FAIL']),
  evidence: z.string().trim().min(1),
});

export const ReviewAnswer = z.object({ findings: z.array(Finding), summary: z.string() });
export type ReviewAnswer = z.infer<typeof ReviewAnswer>;

export const EvaluatorAnswer = ReviewAnswer.extend({
  verdict: Verdict,
  criteria: z.array(CriterionResult),
  strengths: z.array(z.string()).optional(),
});
export type EvaluatorAnswer = z.infer<typeof EvaluatorAnswer>;

const Grade = z.object({ score: z.number().min(1).max(5), evidence: z.string().trim().min(1) });
export const Grades = z.object({ coherence: Grade, originality: Grade, craft: Grade, functionality: Grade });
export type Grades = z.infer<typeof Grades>;

const DesignAnswer = EvaluatorAnswer.extend({ grades: Grades });

export const ANSWERS = {
  prd: PrdAnswer,
  plan: PlanAnswer,
  work: WorkAnswer,
  review: ReviewAnswer,
  evaluation: EvaluatorAnswer,
  design: DesignAnswer,
};
