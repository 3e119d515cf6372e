import { z } from 'zod';
import { Effort, Engine, Price, Sandbox } from './config.ts';
import { Contract, Criterion } from './contract.ts';
import { Finding } from './finding.ts';
import { Role } from './role.ts';

/** Raised whenever an older Action could misread an order. */
export const ORDER_FORMAT = 1;

export const Sha = z.string().regex(/^[0-9a-f]{40}$/);
/** What `code` means in a fact: the id of a commit's tree without `.slipway/`. */
export const CodeTree = Sha;
export const OrderId = z.string().regex(/^\d+-\d+$/);

export const Reason = z.enum(['build', 'fix', 'conflict', 'revise']);
export type Reason = z.infer<typeof Reason>;

const CheckKind = z.enum(['setup', 'service', 'build', 'lint', 'test', 'check', 'verify']);
/** A command that must pass. A service passes if it becomes `ready`, and is still running after the others. */
export const Check = z.object({ kind: CheckKind, name: z.string(), run: z.string(), ready: z.string().optional() });
export type Check = z.infer<typeof Check>;

/** A file that commands wrote: its new blob, and how many lines they added and removed. */
export const Rewrite = z.object({ path: z.string(), id: z.string(), lines: z.int() });
export type Rewrite = z.infer<typeof Rewrite>;

/** The project without the job's work. What its commands do there is not held against the work. */
export const Untouched = z.strictObject({
  commit: Sha,
  checks: z.array(Check),
  /** `here`: the order's own checks run on that very code. `first`: before them. `if-needed`: to explain what they find. */
  examine: z.enum(['here', 'first', 'if-needed']),
  /** What they write there, if an earlier order found out. */
  rewrites: z.array(Rewrite).optional(),
  /** What the job is to deliver, which may be what a command lacks. Before there is a plan, the files are unknown. */
  promised: z.strictObject({ text: z.string(), files: z.array(z.string()).optional() }),
});
export type Untouched = z.infer<typeof Untouched>;

export const AgentOrder = z.strictObject({
  role: Role,
  engine: Engine,
  model: z.string().optional(),
  effort: Effort.optional(),
  price: Price.optional(),
  /** The role's prompt. The same for every order of that role, so that it caches. */
  instructions: z.string(),
  /** This order's task. The Action appends what only it can know: check results and page measurements. */
  brief: z.string(),
  /** JSON Schema of the answer. */
  schema: z.record(z.string(), z.unknown()),
  allowanceUsd: z.number().positive(),
  silenceMinutes: z.number().positive(),
  /** Counted from the agent's start. Without it, the agent has what is left of the order's time. */
  timeoutMinutes: z.number().positive().optional(),
  /** Images from the issue, as blobs in the repository's object store, reachable from `commit`. */
  images: z.strictObject({ commit: Sha, paths: z.array(z.string()) }).optional(),

  // The rest is handed to the `command` engine as it stands.
  sprint: z.int().nullable(),
  attempt: z.int(),
  reason: Reason,
  contract: Contract.nullable(),
  findings: z.array(Finding),
  criteria: z.array(Criterion),
});
export type AgentOrder = z.infer<typeof AgentOrder>;

/** One Actions run. Its parts run in the order in which they stand here. */
export const Order = z.strictObject({
  format: z.literal(ORDER_FORMAT),
  id: OrderId,
  issue: z.int(),
  /** Orders for this same work whose runs were lost. If the runner kept the result of one, it uploads that. */
  resumes: z.array(OrderId),
  /** For the whole run. */
  timeoutMinutes: z.number().positive(),
  /** For each of the project's commands. Without it, one has a share of the order's time. */
  commandMinutes: z.number().positive().optional(),
  sandbox: Sandbox,
  /** Try the runner itself, and `checks` on it. Only diagnoses come back. */
  doctor: z.strictObject({ engines: z.array(Engine), keyPath: z.string().optional() }).optional(),
  /** What is checked out. `.slipway/` is never part of a workspace. */
  commit: Sha,
  /** The default branch, and its newest commit that `commit` contains. */
  upstream: z.strictObject({ branch: z.string(), commit: Sha }).optional(),
  /** Where the work under judgement began: `git diff base` in the workspace shows it. */
  base: Sha.optional(),
  untouched: Untouched.optional(),
  /** Tests to count on `base`, when the journal has no count for it. */
  baseline: z.array(Check).optional(),
  checks: z.array(Check),
  /** If present, it is red for fewer tests to pass than this, or else than in `baseline`. */
  testFloor: z.strictObject({ passed: z.int().optional() }).optional(),
  /** A judge is not called on red. A planner or builder is, and is told. */
  onRed: z.enum(['stop', 'continue']),
  /** Pages to photograph and measure: paths in the workspace or, with `serve`, on the server it starts. */
  capture: z.strictObject({ serve: z.string().optional(), urls: z.array(z.string()) }).optional(),
  agent: AgentOrder.optional(),
  /** Pages to print once the agent is done. The PDF becomes part of its work. */
  print: z.array(z.strictObject({ page: z.string(), pdf: z.string() })).optional(),
  /** Applied to the files that the agent changed. */
  formatter: z.string().optional(),
});
export type Order = z.infer<typeof Order>;

/** The one run that may carry out an order. */
export const Binding = z.object({ run: z.number(), attempt: z.int() });
export type Binding = z.infer<typeof Binding>;
