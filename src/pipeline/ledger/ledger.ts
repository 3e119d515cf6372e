import type { Contract, Plan } from '../../schema/contract.ts';
import { asKind, type Evidence, type EvidenceKind, type RaisedFinding } from '../../schema/evidence.ts';
import type { FactOf, SecretWorkflow } from '../../schema/fact.ts';
import type { Gate, Producer } from '../../schema/role.ts';
import { ROUTES, type Route } from '../../schema/route.ts';
import { TaskId } from '../../schema/task.ts';
import type { Wait, WaitOf } from '../../schema/wait.ts';
import type { Actor, Candidate, Ticket, Work } from '../../schema/work.ts';

/** A value with the position and time of the fact that brought it. */
export type Dated<T> = T & { seq: number; at: string };

/** One job's facts, indexed and summed. It holds no policy. */
export interface Ledger {
  issue: number;
  seq: number;
  /** When the last fact was written. */
  at?: string;
  start?: FactOf<'started'>;
  route?: Route;
  end?: Dated<FactOf<'ended'>>;
  doctor?: Dated<FactOf<'doctor-called'>>;

  /** The PR branch. Until it first moves, it is the starting commit and is not on GitHub. */
  head: { commit: string; code: string; at: string; pushed: boolean; hasRecords: boolean };
  /** The code that a ship approval is about: the head's, before merges of the default branch that nobody had to mend. */
  reviewedCode: string;
  /** The last head that had the records. */
  recorded?: string;
  /** The position of the last push by a person. */
  lastPushSeq: number;
  /** The newest commit of the default branch that the head contains. */
  base: string;
  drift?: FactOf<'drifted'>;
  /** Merges of the default branch in a row that were not clean, and during which it moved again. */
  overtakenMerges: number;
  batch?: Dated<FactOf<'stacked'>>;
  /** Tasks whose records are not yet on the branch. */
  unrecorded: Set<TaskId>;

  prd?: Dated<FactOf<'prd-drafted'>> & { key: string };
  planDraft?: Dated<FactOf<'plan-drafted'>>;
  /** The approved plan. Sprints go on under it while a new draft waits. */
  plan?: Plan;
  /** Every plan that a later one replaced. */
  formerPlans: Plan[];
  /** The contract of every landing, in order. */
  delivered: Contract[];
  survey?: FactOf<'surveyed'>;
  testCounts: Map<string, number | null>;

  tasks: Map<TaskId, TaskState>;
  /** The newest evidence under each key, and all evidence in order. */
  evidence: Map<string, Dated<Evidence>>;
  history: Dated<Evidence>[];
  findings: Map<string, TrackedFinding>;
  /** The positions from which CI has to be read again. */
  ciChanges: number[];
  waivers: FactOf<'waived'>[];
  /** The workflows that get only approved code. While there are any, Slipway's commits carry a skip marker. */
  withheldFrom: SecretWorkflow[];
  /** The branch may have such commits, so it must not be merged. */
  isMarked: boolean;

  orders: Map<string, OrderState>;
  open: Map<string, OrderState>;

  spentUsd: number;
  budget?: { stop: number; alarm: number };
  alarmCleared: boolean;
  /** Running time counts from this position. */
  clockFrom: number;

  waits: Map<string, Dated<Wait>>;
  /** Every wait that was ever opened. */
  waited: Dated<Wait>[];
  revisions: Record<Gate, number>;
  revisionsSinceReset: Record<Gate, number>;
  decisions: { question: string; answer: string; by: string }[];
  advice: Dated<FactOf<'advised'>>[];
  /** Every answer, remark and piece of guidance, oldest first. */
  said: { text: string; question?: string }[];

  heard: Map<string, FactOf<'heard'>>;
  notices: Dated<FactOf<'noted'>>[];
  intents: Map<string, FactOf<'intended'>>;
  published: Map<string, FactOf<'published'>>;
}

export interface TaskState {
  /** Rounds of production. Never reset. */
  attempts: number;
  /** Attempts that count against `loops`, since a person last reset them. */
  charged: number;
  /** Attempts in a row whose machine checks were red. */
  red: Set<number>;
  /** Failing verdicts by proof. */
  failures: Map<Source, number>;
  /** What each proof found when it last ran. */
  found: Map<Source, RaisedFinding[]>;
  /** Each actor's orders since its last complete one. */
  failedOrders: Map<Actor, FactOf<'closed'>[]>;
  seenCode: Set<string>;
  repeated: boolean;
  /** When a person last gave it fresh attempts with `retry` or `replan`. */
  resetSeq?: number;
  /** A document that was refused, for its producer to mend. */
  refused?: string;

  /** Where the current round's producers began, and what each has left so far. */
  round?: Work & { inputs: string };
  parts: Map<Producer, FactOf<'produced'>>;
  products: FactOf<'produced'>[];
  candidate?: Dated<Candidate> & { inputs: string; touched: boolean };
  /** Its batch was red, so it lands alone. */
  single: boolean;
  landed?: Dated<{ inputs: string; contract?: Contract }>;
  /** Every candidate of this task that landed. */
  landings: Candidate[];
}

/** What can raise a finding: a proof, a producer that gives up, a merge in git, or a person. */
export type Source = Evidence['proof'] | 'producer' | 'merge' | 'person';

export interface TrackedFinding extends RaisedFinding {
  /** The task and proof that raised it. Both are `person` for a requested change. */
  raiser: TaskId | 'person';
  source: Source;
  /** A `note` has no owner and blocks nothing. `asking` awaits a person; `answered` awaits its owner's landing. */
  state: 'note' | 'asking' | 'due' | 'answered' | 'closed';
  fixes: number;
  decision?: string;
  reply?: string;
  /** When its owner's answer landed. */
  fixedSeq?: number;
}

export type OrderState = Dated<Ticket> & {
  binding?: FactOf<'bound'>;
  runningSince?: string;
  stoppingSince?: string;
  closed?: FactOf<'closed'>;
};

export const emptyLedger = (issue: number): Ledger => ({
  issue,
  seq: 0,
  head: { commit: '', code: '', at: '', pushed: false, hasRecords: false },
  reviewedCode: '',
  overtakenMerges: 0,
  lastPushSeq: 0,
  base: '',
  unrecorded: new Set(),
  formerPlans: [],
  delivered: [],
  testCounts: new Map(),
  tasks: new Map(),
  evidence: new Map(),
  history: [],
  findings: new Map(),
  ciChanges: [],
  waivers: [],
  withheldFrom: [],
  isMarked: false,
  orders: new Map(),
  open: new Map(),

  spentUsd: 0,
  alarmCleared: false,
  clockFrom: 0,
  waits: new Map(),
  waited: [],
  revisions: { prd: 0, plan: 0, ship: 0 },
  revisionsSinceReset: { prd: 0, plan: 0, ship: 0 },
  decisions: [],
  advice: [],
  said: [],
  heard: new Map(),
  notices: [],
  intents: new Map(),
  published: new Map(),
});

export const emptyTask = (): TaskState => ({
  attempts: 0,
  charged: 0,
  red: new Set(),
  failures: new Map(),
  found: new Map(),
  failedOrders: new Map(),
  seenCode: new Set(),
  repeated: false,
  parts: new Map(),
  products: [],
  single: false,
  landings: [],
});

export const stateOf = (ledger: Ledger, task: TaskId) => ledger.tasks.get(task) ?? emptyTask();

export const passed = (ledger: Ledger, key: string) => ledger.evidence.get(key)?.verdict === 'PASS';

export const evidenceFor = <Kind extends EvidenceKind>(ledger: Ledger, kind: Kind, key: string) =>
  asKind(ledger.evidence.get(key), kind);

export const historyOf = <Kind extends EvidenceKind>(ledger: Ledger, kind: Kind) =>
  ledger.history.flatMap((evidence) => asKind(evidence, kind) ?? []);

/** Nothing, until a job has started. */
export const routeOf = ({ route }: Ledger) => route && ROUTES[route];

export const isDocsOnly = (ledger: Ledger) => routeOf(ledger)?.contracts === 'none';

export const ordersOf = (ledger: Ledger, task: TaskId) =>
  [...ledger.open.values()].filter((order) => order.task === task);

export const waitsOf = <Kind extends Wait['kind']>(ledger: Ledger, kind: Kind) =>
  [...ledger.waits.values()].filter((wait): wait is Dated<WaitOf<Kind>> => wait.kind === kind);

export const isOpen = ({ state }: TrackedFinding) => state === 'asking' || state === 'due' || state === 'answered';

/** The open findings that a task must answer. */
export const ownedBy = (ledger: Ledger, task: TaskId) =>
  [...ledger.findings.values()].filter((finding) => finding.owner?.task === task && isOpen(finding));

export const raisedBy = (ledger: Ledger, task: TaskId) =>
  [...ledger.findings.values()].filter(({ raiser }) => raiser === task);

export const pullOf = (ledger: Ledger) => ledger.published.get('pull');

/** The contract that each landed sprint landed under. */
export const landedContracts = (ledger: Ledger) =>
  [...ledger.tasks.values()].flatMap(({ landed }) => landed?.contract ?? []).toSorted((a, b) => a.sprint - b.sprint);

/** The commit of a task's newest work that has not landed, if it has any. */
export function unlandedWork(ledger: Ledger, task: TaskId): string | undefined {
  const { candidate, parts, round } = stateOf(ledger, task);
  const commit = [...parts.values()].at(-1)?.commit ?? candidate?.commit;
  return commit === round?.base ? undefined : commit;
}

/** The last order to have ended, of one task or of any. */
export const lastClosed = (ledger: Ledger, task: TaskId | undefined) =>
  [...ledger.orders.values()].findLast((order) => order.closed && (!task || order.task === task));
