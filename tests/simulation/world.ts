import { observeDrift } from '../../src/app/observe/drift.ts';
import { machineWork } from '../../src/briefs/machine-work.ts';
import { conclude } from '../../src/pipeline/conclude/conclude.ts';
import type { Delivery } from '../../src/pipeline/conclude/delivery.ts';
import { record, type MutableJob } from '../../src/pipeline/ledger/job.ts';
import { emptyLedger } from '../../src/pipeline/ledger/ledger.ts';
import { timedWaits } from '../../src/pipeline/ledger/waits.ts';
import { admit, type Admitted } from '../../src/pipeline/orders/admit.ts';
import { lostBefore, nextOrderId, ticketFor, type OrderRequest } from '../../src/pipeline/orders/request.ts';
import { desired, type Effect } from '../../src/pipeline/output/effects.ts';
import { waitingFor } from '../../src/pipeline/output/status.ts';
import { applyCommand, type Steering } from '../../src/pipeline/people/commands.ts';
import { revise, type Remark } from '../../src/pipeline/people/feedback.ts';
import { evaluateApproval, evaluateMerge, type Approval, type Person } from '../../src/pipeline/people/reviews.ts';
import { advance, type AdvanceResult } from '../../src/pipeline/steps/advance.ts';
import { progressOf } from '../../src/pipeline/steps/progress.ts';
import { planInputs } from '../../src/pipeline/tasks/plan.ts';
import { prdInputs } from '../../src/pipeline/tasks/prd.ts';
import { Config, settingsFor } from '../../src/schema/config.ts';
import type { Plan } from '../../src/schema/contract.ts';
import type { Check, Order } from '../../src/schema/order.ts';
import { isGreen, Result } from '../../src/schema/result.ts';
import type { Route } from '../../src/schema/route.ts';
import type { Style } from '../../src/schema/style.ts';
import type { Ticket } from '../../src/schema/work.ts';
import { diligent, planOf, runChecks, sprint, type Act, type Agent } from './agents.ts';
import { Git, type Edits } from './git.ts';
import { operationsOver, passOver, type Inspector } from './operations.ts';

export * from './agents.ts';

export const OWNER: Person = { login: 'owner', isBot: false, permission: 'admin' };
export const WRITER: Person = { login: 'writer', isBot: false, permission: 'write' };
export const READER: Person = { login: 'reader', isBot: false, permission: 'read' };
export const BOT: Person = { login: 'helper[bot]', isBot: true, permission: 'write' };

export const MINUTE = 60_000;
const EPOCH = Date.parse('2026-01-05T09:00:00Z');

export interface Script {
  route?: Route;
  /** What the planner answers or, on `build` and `eval`, what the repository holds. */
  plan?: Plan;
  agent?: Agent;
  /** Without one, the product is Slipway's own. */
  style?: Partial<Style>;
}

/** A job, with its script and what came of it. `unsaved` is its whole journal. */
export interface Played extends MutableJob {
  plan: Plan;
  agent?: Agent;
  /** From the latest pass. */
  advanced: AdvanceResult;
  effects: Map<string, Effect>;
}

type Outcome = Pick<Run, 'result' | 'work'> & Pick<Act, 'isDropped'>;

export interface Run extends Admitted<Played> {
  id: string;
  order: Pick<Order, 'checks' | 'resumes'>;
  result: Result;
  work?: Delivery['work'];
  endsAt: number;
}

/**
 * One repository with its runners and its clock, driven the way the App drives the kernel.
 *
 *     const world = new World({ loops: 2 });
 *     const job = world.start({ plan: planOf(sprint(1), sprint(2, { needs: [1] })) });
 *     await world.until(job, 'ship');
 */
export class World {
  git = new Git();
  main = this.git.commit({ 'README.md': 'A project', 'src/index.js': 'The entry point' }).commit;
  config: Config;
  time = EPOCH;
  jobs: Played[] = [];
  running: Run[] = [];
  /** Overrides what the App would find in guards, pre-ship or CI. */
  inspector?: Inspector;
  operations = operationsOver(this.git, (...asked) => this.inspector?.(...asked));
  onPass?: () => void;
  /** How long an order with no agent takes. */
  checkMinutes = 0;
  #reviews = 0;
  /** Results that the runner kept, by the order whose artifact never arrived. */
  #kept = new Map<string, Outcome>();

  constructor(config: unknown = {}) {
    this.config = Config.parse(config);
  }

  get minutes() {
    return (this.time - EPOCH) / MINUTE;
  }

  start({ route = 'prd', plan = planOf(sprint(1)), agent, style }: Script = {}): Played {
    const ledger = emptyLedger(this.jobs.length + 1);
    const job = {
      ledger,
      config: this.config,
      now: new Date(this.time),
      unsaved: [],
      plan,
      agent,
      effects: new Map(),
    } as unknown as Played;
    const issue = { title: 'A to-do list', text: 'A to-do list for the terminal.' };
    const head = { commit: this.main, code: this.git.code(this.main) };
    record(job, {
      type: 'started',
      by: 'owner',
      ...issue,
      route,
      chosen: false,
      baseBranch: 'main',
      ...head,
      sources: [],
      style: { isOwn: !style, changeNote: { kind: 'none' }, subjects: 'capitalised', signsOff: false, ...style },
    });
    const given = { author: 'issue' as const, answers: [] };
    if (route !== 'prd') record(job, { type: 'prd-drafted', ...given, ...issue, inputs: prdInputs(ledger) });
    if (route === 'build' || route === 'eval') {
      record(job, { type: 'plan-drafted', ...given, inputs: planInputs(ledger), plan, defaulted: [] });
    }
    this.jobs.push(job);
    return job;
  }

  // Time.

  /** One pass of the App: conclude what has finished, advance, admit, publish. */
  async pass() {
    for (const run of this.running.filter(({ endsAt }) => endsAt <= this.time)) this.#finish(run);
    for (const job of this.jobs.filter(({ ledger }) => !ledger.end))
      await observeDrift(passOver(this.git, this.main), job);
    for (const job of this.jobs) job.advanced = await advance(job, this.operations);
    const advanced = new Map(this.jobs.map((job) => [job, job.advanced]));
    for (const admitted of admit(advanced, this.config.runner.slots)) this.#order(admitted);
    for (const job of this.jobs) this.#publish(job);
    this.onPass?.();
  }

  sleep(minutes: number) {
    this.time += Math.round(minutes * MINUTE);
    for (const job of this.jobs) job.now = new Date(this.time);
  }

  /** Moves the clock to the next thing that happens by itself. False if only a person can move things on. */
  skip(): boolean {
    const live = this.jobs.filter(({ ledger }) => !ledger.end);
    const times = [
      ...this.running.map(({ endsAt }) => endsAt),
      ...this.jobs.flatMap(({ ledger }) => timedWaits(ledger).map(({ until }) => Date.parse(until))),
      ...live.flatMap(({ advanced }) => (advanced.watching ? this.time + MINUTE : [])),
    ];
    if (times.length > 0) this.sleep(Math.max(0, Math.min(...times) - this.time) / MINUTE);
    return times.length > 0;
  }

  /** Plays on until a person is needed. */
  async settle() {
    for (let passes = 0; passes < 2000; passes += 1) {
      await this.pass();
      if (!this.skip()) return;
    }
    throw new Error('The repository never comes to rest.');
  }

  /** Plays on, approving each gate, until the job is at `stop` or needs more than an approval. */
  async until(job: Played, stop?: 'prd' | 'plan' | 'ship') {
    for (;;) {
      await this.settle();
      const wait = this.waitingFor(job);
      if (wait === stop || !['prd', 'plan', 'ship'].includes(wait ?? '') || this.approve(job).length === 0) return wait;
    }
  }

  async ship(job: Played) {
    if ((await this.until(job)) === 'merge') this.merge(job);
    await this.settle();
    return job.ledger.end?.how;
  }

  waitingFor = (job: Played) => waitingFor(job, progressOf(job));

  // People. Each act is journalled at once, and followed up by the next pass.

  approve(job: Played, approval: Partial<Approval> = {}) {
    const review = { id: (this.#reviews += 1), person: OWNER, submittedAt: job.now.toISOString() };
    const facts = evaluateApproval(job, { ...review, sawContent: true, isContested: false, remarks: [], ...approval });
    record(job, ...facts);
    return facts;
  }

  requestChanges(job: Played, ...remarks: Remark[]) {
    record(job, revise(job, 'owner', remarks));
  }

  /** Gives the refusal, if there is one. */
  command(job: Played, command: Steering, person = OWNER) {
    // The App revives a job itself, once GitHub says that its issue and pull request are open.
    const revives = command.name === 'resume' && job.ledger.end?.how === 'cancelled';
    const outcome = revives ? [{ type: 'revived' }] : applyCommand(job, command, person);
    if (typeof outcome === 'string') return outcome;
    record(job, ...outcome);
    return undefined;
  }

  push(job: Played, edits: Edits) {
    record(job, { type: 'moved', by: 'person', ...this.git.edit(job.ledger.head.commit, edits) });
  }

  editPrd(job: Played, text: string) {
    this.push(job, {});
    record(job, {
      type: 'prd-drafted',
      author: 'person',
      inputs: prdInputs(job.ledger),
      title: 'Edited',
      text,
      answers: [],
    });
  }

  editPlan(job: Played, plan: Plan) {
    this.push(job, {});
    record(job, {
      type: 'plan-drafted',
      author: 'person',
      inputs: planInputs(job.ledger),
      plan,
      defaulted: [],
      answers: [],
    });
  }

  /** Someone else's commit on the default branch. */
  pushToMain(edits: Edits) {
    this.main = this.git.edit(this.main, edits).commit;
  }

  /** GitHub's "Update branch" button, which does nothing on a conflict. */
  updateBranch(job: Played) {
    const { commit, code, conflicts } = this.git.merge(job.ledger.head.commit, this.main);
    if (conflicts.length > 0 || job.ledger.base === this.main) return;
    record(job, { type: 'moved', by: 'person', commit, code });
  }

  reroute(job: Played, route: 'prd' | 'plan') {
    record(job, { type: 'rerouted', route });
    const { title, text } = job.ledger.start!;
    if (route === 'plan')
      record(job, { type: 'prd-drafted', author: 'issue', inputs: prdInputs(job.ledger), title, text, answers: [] });
  }

  callDoctor(job: Played) {
    record(job, { type: 'doctor-called', commit: this.main, code: this.git.code(this.main), on: job.ledger.issue });
  }

  /** GitHub's merge button, which does nothing on a conflict. */
  merge(job: Played, merger = OWNER) {
    const { commit, code, conflicts } = this.git.merge(this.main, job.ledger.head.commit);
    if (conflicts.length > 0) return;
    this.main = commit;
    record(job, ...evaluateMerge(job, merger, { commit, code }));
  }

  // The App's edges.

  #order(admitted: Admitted<Played>) {
    const { job, request, allowanceUsd, escalatedTo } = admitted;
    const id = nextOrderId(job.ledger);
    const timeoutMinutes = request.role ? settingsFor(job.config, request.role).timeoutMinutes : 20;
    const ticket = ticketFor(request, { id, hash: id, allowanceUsd, timeoutMinutes, escalatedTo });
    const order = {
      checks: machineWork(job, request, job.ledger.base).checks,
      resumes: lostBefore(job.ledger, request),
    };
    record(job, { type: 'ordered', ticket });

    const replays = order.resumes.find((lost) => this.#kept.has(lost));
    const { isDropped, ...outcome } = replays
      ? this.#kept.get(replays)!
      : this.#carryOut(job, request, ticket, order.checks);
    const run = { ...admitted, id, order, endsAt: this.time + Math.round(outcome.result.seconds! * 1000) };
    if (isDropped) this.#kept.set(id, outcome);
    const lost = { result: Result.parse({ order: id, ending: 'lost', costUsd: null }) };
    this.running.push({
      ...run,
      ...(isDropped ? lost : { ...outcome, result: { ...outcome.result, order: id, replays } }),
    });
  }

  #carryOut(job: Played, request: OrderRequest, ticket: Ticket, ordered: Check[]): Outcome {
    const { role, proof, from } = request;
    const files = this.git.files(from.commit);
    const checks = runChecks(ordered, files);
    const urls = proof?.kind === 'judge' ? (proof.pages?.urls ?? []) : [];
    const call = role && (!proof || checks.every(isGreen)) && { ...request, job, role, ticket, files };
    const act: Act = call
      ? { costUsd: 0.1, pages: urls.map(photograph), ...diligent(call, job.plan), ...job.agent?.(call) }
      : {};
    const { edits, minutes = call ? 1 : this.checkMinutes, isDropped, ...told } = act;
    const result = Result.parse({
      order: ticket.id,
      ending: 'complete',
      costUsd: 0,
      checks,
      seconds: minutes * 60,
      ...told,
    });
    const isSent = edits && result.secrets.length === 0;
    return { result, isDropped, work: isSent ? { commit: this.git.edit(from.commit, edits).commit } : undefined };
  }

  #finish(run: Run) {
    const { job, id, order, result, work } = run;
    this.running = this.running.filter((other) => other !== run);
    record(job, ...conclude(job, { ticket: job.ledger.open.get(id)!, order: order as Order, result, work }));
  }

  #publish(job: Played) {
    for (const [key, effect] of desired(job, job.advanced.progress)) {
      job.effects.set(key, effect);
      if (effect.kind === 'dispatch') {
        const { order } = effect;
        const run = job.ledger.seq;
        record(
          job,
          { type: 'bound', order, run, attempt: 1, url: `https://github.test/runs/${run}` },
          { type: 'running', order },
        );
      } else if (effect.kind === 'gate') {
        record(job, { type: 'published', key, openedAt: job.now.toISOString(), lastReview: this.#reviews });
      } else {
        const id = key === 'pull' ? 100 + job.ledger.issue : job.ledger.seq;
        record(job, { type: 'published', key, id, url: `https://github.test/${effect.kind}/${id}` });
      }
    }
  }
}

const photograph = (url: string) => ({
  url,
  width: 375,
  screenshot: 'evidence/page-375.png',
  overflowPx: 0,
  violations: [],
  consoleErrors: [],
  brokenLinks: [],
  blocked: [],
});
