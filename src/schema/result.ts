import { z } from 'zod';
import { Diagnosis } from './diagnosis.ts';
import { Check, OrderId, Rewrite, Sha } from './order.ts';

/** The artifact holds these two files, and evidence under `evidence/`. */
export const RESULT_FILE = 'result.json';
/** Present if files changed: one commit at BUNDLE_REF, whose only parent is the order's commit. */
export const BUNDLE_FILE = 'work.bundle';
export const BUNDLE_REF = 'refs/slipway/result';

export const TestCount = z.object({ passed: z.int(), failed: z.int(), skipped: z.int() });
export type TestCount = z.infer<typeof TestCount>;

/** What kept a command from doing its work at all. `what` is the missing thing, the refused hosts, or the line that says it. */
export const Obstacle = z.object({
  kind: z.enum([
    'script',
    'module',
    'file',
    'program',
    'exit',
    'time',
    'space',
    'port',
    'refused',
    'network',
    'sandbox',
  ]),
  what: z.string().max(300),
});
export type Obstacle = z.infer<typeof Obstacle>;

export const CheckResult = Check.extend({
  /** `flaky` both failed and passed. `unstartable` is exit 126 or 127. `not-run` follows a time-out, or a failed set-up or service. */
  status: z.enum(['passed', 'flaky', 'failed', 'unstartable', 'not-run']),
  /** The end of the output. */
  output: z.string().max(16_000),
  seconds: z.number(),
  /** Absent when the test runner is unknown. */
  tests: TestCount.optional(),
  obstacle: Obstacle.optional(),
});
export type CheckResult = z.infer<typeof CheckResult>;

export const isGreen = ({ status }: CheckResult) => status === 'passed' || status === 'flaky';

export const passedTests = (results: CheckResult[]) => results.find(({ kind }) => kind === 'test')?.tests?.passed;

/** A runner whose count is unknown is never compared. One that stops counting has been cut short. */
export const hasLostTests = (before: number | null | undefined, results: CheckResult[]) =>
  (passedTests(results) ?? 0) < (before ?? 0);

export const PageReport = z.object({
  url: z.string(),
  width: z.int(),
  /** Path in the artifact. Absent if the page did not load. */
  screenshot: z.string().optional(),
  error: z.string().optional(),
  overflowPx: z.number(),
  violations: z.array(z.object({ id: z.string(), impact: z.string(), help: z.string(), targets: z.array(z.string()) })),
  consoleErrors: z.array(z.string()),
  brokenLinks: z.array(z.string()),
  /** Requests that the sandbox refused. They are no fault of the page. */
  blocked: z.array(z.string()),
});
export type PageReport = z.infer<typeof PageReport>;

export const Ending = z.enum([
  /** Everything the order asked for ran, or checks were red and said to stop. */
  'complete',
  /** The agent exited non-zero, gave no answer, or changed files that it may not. */
  'malformed',
  /** The agent used up its allowance. */
  'allowance',
  /** Silent for too long, over the order's timeout, or cancelled. */
  'timeout',
  /** The environment failed in a way that may pass: no download, a port in use, or no connection to the model. */
  'lost',
  /** The provider's usage limit. See `resetsAt`. */
  'usage-limit',
  /** The provider was overloaded or failing for longer than the run could wait. */
  'outage',
  /** The provider turned the request down, and would do so again. */
  'refused',
  /** The model credential is missing or was rejected. */
  'credential',
  /** The runner lacks something (sandbox, browser, agent program, a price) or cannot read the order. */
  'unequipped',
  /** The repository cannot be checked out or run on this runner, whatever an agent does. */
  'environment',
  /** The work is past the limits on size or file count. */
  'oversized',
]);
export type Ending = z.infer<typeof Ending>;

export const Result = z.object({
  order: OrderId,
  /** The lost order whose kept result this is. No model was called again. */
  replays: OrderId.optional(),
  /** Earlier orders that replayed it too, and so called no model either. */
  repeats: z.array(OrderId).optional(),
  ending: Ending,
  /** Why, and how to fix it, for any ending but `complete`. */
  detail: z.string().max(16_000).optional(),
  resetsAt: z.iso.datetime().optional(),
  /** 0 if no model was called; null if one was and its cost is unknown. */
  costUsd: z.number().nonnegative().nullable(),
  /** What the project's commands did on the order's untouched base, if they ran there. */
  untouched: z
    .object({ commit: Sha, code: Sha, checks: z.array(CheckResult), rewrites: z.array(Rewrite).optional() })
    .optional(),
  baseline: z.array(CheckResult).optional(),
  checks: z.array(CheckResult).default([]),
  pages: z.array(PageReport).default([]),
  /** Unvalidated: the App parses it against the role's schema. */
  answer: z.unknown().optional(),
  /** The files in the bundle that the project's commands wrote, and the agent did not. */
  regenerated: z.array(z.string()).optional(),
  /** Tool calls that the engine refused. */
  denials: z.array(z.string()).default([]),
  /** Credentials in added lines. The bundle is then withheld. */
  secrets: z.array(z.object({ file: z.string(), line: z.int(), rule: z.string() })).default([]),
  diagnoses: z.array(Diagnosis).default([]),
  /** How long the run took, without its time in the queue. */
  seconds: z.number().nonnegative().optional(),
});
export type Result = z.infer<typeof Result>;
