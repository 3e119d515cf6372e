import { z } from 'zod';
import { CommitMessage, PullSummary } from './answers.ts';
import { Contract, Plan } from './contract.ts';
import { Evidence, RaisedFinding } from './evidence.ts';
import { Notice } from './notice.ts';
import { Binding, CodeTree, Rewrite, Sha } from './order.ts';
import { CheckResult, Ending } from './result.ts';
import { Gate, Producer } from './role.ts';
import { Route } from './route.ts';
import { RunFigures } from './run-figures.ts';
import { Style } from './style.ts';
import { TaskId } from './task.ts';
import { Wait } from './wait.ts';
import { Candidate, Ticket } from './work.ts';

/** A workflow that may hand a secret to a job's code, and whether a skip marker stops it. */
export const SecretWorkflow = z.object({ file: z.string(), skippable: z.boolean() });
export type SecretWorkflow = z.infer<typeof SecretWorkflow>;

const fact = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), at: z.string(), ...shape });

const task = TaskId;
const order = z.string();
const login = z.string();
const author = z.enum(['agent', 'person', 'issue']);
/** The findings that a producer was given, each with its reply if it wrote one. */
const answers = z.array(z.object({ id: z.string(), reply: z.string().optional() }));
const batch = z.array(z.object({ task, candidate: Sha }));

/** Everything that the journal can say. Released journals must keep folding: add to this, never reinterpret it. */
export const Fact = z.discriminatedUnion('type', [
  // The job.
  fact('started', {
    by: login,
    title: z.string(),
    text: z.string(),
    route: Route,
    /** Whether a person chose the route. */
    chosen: z.boolean(),
    baseBranch: z.string(),
    commit: Sha,
    code: CodeTree,
    sources: z.array(z.string()),
    images: z.object({ commit: Sha, paths: z.array(z.string()) }).optional(),
    style: Style.optional(),
    /** From the repository's earlier jobs. */
    figures: RunFigures.optional(),
  }),
  fact('rerouted', { route: Route }),
  fact('ended', {
    how: z.enum(['shipped', 'cancelled', 'merged-without-passing', 'evaluated']),
    cause: z.enum(['command', 'issue-closed', 'pull-closed']).optional(),
    /** The merge on the default branch. */
    commit: Sha.optional(),
    code: CodeTree.optional(),
  }),
  fact('revived', {}),
  /** An admin took a forged or rewound journal as it stands. */
  fact('accepted', { by: login }),

  // People.
  /** Marks a comment, review or button as dealt with. */
  fact('heard', { source: z.string(), comment: z.number().optional(), opening: z.boolean().optional() }),
  fact('revised', { gate: Gate, by: login, findings: z.array(RaisedFinding) }),
  fact('advised', { by: login, text: z.string(), task: task.optional() }),
  fact('decided', { decision: z.string(), by: login, answer: z.string() }),
  fact('reset', { by: login, task: task.optional(), clearsAlarm: z.boolean().optional() }),
  fact('budgeted', { by: login, stop: z.number(), alarm: z.number() }),
  /** Someone else's check is set aside, and its findings closed. Without `by`, `ship.ignoreChecks` has come to name it. */
  fact('waived', {
    by: login.optional(),
    check: z.string(),
    /** Who reported it, and on what code. The same name from anyone else, or on other code, still counts. */
    reporters: z.array(z.string()),
    code: CodeTree,
    findings: z.array(z.string()),
  }),
  fact('doctor-called', { commit: Sha, code: CodeTree, on: z.int() }),

  // Orders.
  fact('ordered', { ticket: Ticket }),
  fact('bound', { order, ...Binding.shape, url: z.string() }),
  fact('running', { order }),
  fact('stopping', { order }),
  fact('closed', {
    order,
    ending: Ending,
    detail: z.string().optional(),
    costUsd: z.number(),
    estimated: z.boolean(),
    replays: order.optional(),
    /** Lost orders that had only replayed that same result. */
    repeats: z.array(order).optional(),
    seconds: z.number().optional(),
    finishedAt: z.string().optional(),
    denials: z.array(z.string()).optional(),
    artifact: z.number().optional(),
  }),

  // Producing.
  fact('prd-drafted', { author, inputs: z.string(), title: z.string(), text: z.string(), answers }),
  fact('plan-drafted', { author, inputs: z.string(), plan: Plan, defaulted: z.array(z.string()), answers }),
  fact('produced', {
    task,
    role: Producer,
    inputs: z.string(),
    commit: Sha,
    /** Unfinished work is kept as the next order's starting point. */
    finished: z.boolean(),
    summary: z.string(),
    pending: z.array(z.string()),
    commitMessage: CommitMessage.optional(),
    pullSummary: PullSummary.optional(),
    answers,
    /** Files that the project's commands wrote, and the agent did not. */
    regenerated: z.array(z.string()).optional(),
    /** Edits to protected paths, offered to a person instead. */
    dropped: z.object({ paths: z.array(z.string()), patch: z.string() }).optional(),
  }),
  /** A producer's attempt gave nothing to prove: an invalid plan, a credential, a question. */
  fact('returned', { task, red: z.boolean(), findings: z.array(RaisedFinding), refused: z.string().optional() }),
  fact('proposed', {
    task,
    inputs: z.string(),
    by: z.enum(['agent', 'git']),
    candidate: Candidate,
    findings: z.array(RaisedFinding),
  }),
  /** A candidate and its findings are of no use to the sprint's new contract. */
  fact('abandoned', { task }),
  /** The plan has changed what a task is to do, so what it was faulted for before is gone. */
  fact('superseded', { task }),
  /** What has gone wrong with a task so far was mended, or is not its doing. It counts towards no stopping rule. */
  fact('excused', { task }),

  // Proving.
  fact('surveyed', {
    code: CodeTree,
    checks: z.array(CheckResult),
    commit: Sha.optional(),
    rewrites: z.array(Rewrite).optional(),
  }),
  fact('counted', { key: z.string(), passed: z.int().nullable() }),
  fact('proved', { evidence: Evidence }),
  /** The red machine checks of an unchanged candidate ran again, with no agent. */
  fact('rechecked', { task, isGreen: z.boolean() }),
  /** The repository's CI had passed this code, and has since failed or started on a new commit. */
  fact('ci-changed', {}),
  /** From here on, these workflows get only approved code. An empty list ends that. */
  fact('ci-withheld', { workflows: z.array(SecretWorkflow) }),
  /** The review behind this approval was dismissed. */
  fact('withdrawn', { key: z.string() }),

  // Landing.
  fact('adopted', { task, inputs: z.string() }),
  fact('stacked', { batch, onto: Sha, ontoCode: CodeTree, commit: Sha, code: CodeTree }),
  fact('split', { tasks: z.array(task) }),
  fact('landed', { task, contract: Contract.optional() }),
  fact('moved', {
    by: z.enum(['landing', 'records', 'cleaning', 'unmarking', 'person']),
    commit: Sha,
    code: CodeTree,
    /** A person's push has brought back records that had been removed. */
    restoresRecords: z.boolean().optional(),
    /** It only brings in the default branch. */
    keepsApproval: z.boolean().optional(),
  }),
  /** The default branch has commits that the PR lacks. */
  fact('drifted', { commit: Sha, urgent: z.boolean(), released: z.boolean().optional() }),
  fact('caught-up', { commit: Sha }),

  // Waiting.
  fact('waiting', { wait: Wait }),
  fact('lifted', { id: z.string() }),

  // Telling. `on` is the issue or pull request where it was asked.
  fact('noted', { notice: Notice, on: z.int().optional() }),
  fact('intended', { keys: z.array(z.string()), by: z.string() }),
  fact('published', {
    key: z.string(),
    id: z.number().optional(),
    url: z.string().optional(),
    nodeId: z.string().optional(),
    /** For a gate: when it opened by GitHub's clock, and the last review before that. */
    openedAt: z.string().optional(),
    lastReview: z.number().optional(),
    /** For a merge that is not made yet: when it joined the merge queue, or that the branch must be up to date first. */
    queuedAt: z.string().optional(),
    isBehind: z.boolean().optional(),
  }),
]);
export type Fact = z.infer<typeof Fact>;
export type FactOf<Type extends Fact['type']> = Extract<Fact, { type: Type }>;

/** A fact before it is stamped and journalled. */
export type NewFact<F = Fact> = F extends unknown ? Omit<F, 'at'> : never;
