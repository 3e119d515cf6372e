import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { filesOf } from '../schema/contract.ts';
import type { AgentOrder, Check, Order } from '../schema/order.ts';
import { hasLostTests, isGreen, passedTests, Result } from '../schema/result.ts';
import { isJudge, writesFiles } from '../schema/role.ts';
import { NO_SPACE } from '../schema/run-log.ts';
import type { CheckContext } from './checks/checks.ts';
import { retryIfPassing } from './checks/passing-faults.ts';
import { runChecks } from './checks/repeated-checks.ts';
import { StaleFiles } from './checks/stale-files.ts';
import { UntouchedBase } from './checks/untouched-base.ts';
import { completeBrief } from './engines/brief.ts';
import { gatherImages } from './engines/images.ts';
import { runAgent } from './engines/index.ts';
import type { Deadline } from './processes/deadline.ts';
import type { Artifact } from './result/artifact.ts';
import { Finishing } from './result/finishing.ts';
import { Halt } from './result/halt.ts';
import { logGroup } from './result/log-group.ts';
import { log } from './result/log.ts';
import type { Meter } from './result/meter.ts';
import { changesSince, tamperedFiles } from './workspace/changes.ts';
import { fullDisk, haltIfDiskFull } from './workspace/disk.ts';
import type { Checkout, OrderDirs } from './workspace/order-dirs.ts';
import type { Store } from './workspace/store.ts';
import { refuseSubmoduleEdits } from './workspace/submodule-edits.ts';
import { surveyAll, surveyTracked, untouched, type Survey } from './workspace/survey.ts';
import { commitWork } from './workspace/work.ts';

export interface OrderContext {
  dirs: OrderDirs;
  store: Store;
  artifact: Artifact;
  deadline: Deadline;
  meter: Meter;
}

/** Carries out an order's parts in turn. The result grows as it goes, so an early ending keeps what came before. */
export class Execution {
  readonly result: Result;
  readonly #order: Order;
  readonly #context: OrderContext;
  #base: UntouchedBase | undefined;

  constructor(order: Order, context: OrderContext) {
    this.result = Result.parse({ order: order.id, ending: 'complete', costUsd: 0 });
    this.#order = order;
    this.#context = context;
  }

  async run(preparing: Promise<Checkout>) {
    await this.#ending(async () => {
      const checkout = await preparing;
      await haltIfDiskFull(this.#context.dirs.root);
      const proceed = await this.#inspect(checkout);
      if (proceed && this.#order.agent) await this.#runAgent(this.#order.agent, checkout);
    });
    this.result.seconds = Math.round(performance.now()) / 1000;
    return this.result;
  }

  /** Baseline, checks and pages. Says whether the agent is to be called. */
  async #inspect(checkout: Checkout) {
    const { baseline, base, onRed, capture, untouched: terms } = this.#order;
    this.#base = terms && new UntouchedBase(terms, this.#order, this.#context, checkout, this.result);
    await this.#base?.beforeChecks();
    if (baseline && base) await logGroup('Baseline', () => this.#countTests(baseline, base));
    await logGroup('Checks', () => this.#check(checkout));
    await checkout.services.sharePorts();
    if (onRed === 'stop' && this.#isRed()) return false;
    if (capture) await logGroup('Pages', () => this.#capture(capture, checkout));
    return true;
  }

  async #capture(capture: NonNullable<Order['capture']>, { workspace, launcher }: Checkout) {
    const { capturePages } = await import('./browser/capture.ts');
    const { evidenceDir } = this.#context.artifact;
    const { signal } = this.#agentsTime();
    this.result.pages = await capturePages({ capture, workspace: workspace.dir, evidenceDir, launcher, signal });
  }

  /** The role's time, counted from now. Its pages have as long. */
  #agentsTime() {
    return this.#context.deadline.within(this.#order.agent?.timeoutMinutes);
  }

  #isRed() {
    const { testFloor } = this.#order;
    const { checks, baseline = [] } = this.result;
    const floor = testFloor && (passedTests(baseline) ?? testFloor.passed);
    return !checks.every(isGreen) || hasLostTests(floor, checks);
  }

  #checkContext(label: CheckContext['label'], checkout: Checkout): CheckContext {
    return { ...this.#context, ...checkout, label };
  }

  async #countTests(checks: Check[], commit: string) {
    const { dirs, store } = this.#context;
    const checkout = await dirs.checkout('base', this.#order, store, commit);
    this.result.baseline = [];
    await runChecks(checks, this.#checkContext('baseline', checkout), this.result.baseline);
    await checkout.services.stop();
    await retryIfPassing(this.#order, this.result.baseline, checkout);
  }

  async #check(checkout: Checkout) {
    const { checks, onRed, untouched: terms } = this.#order;
    const stale = onRed === 'stop' && terms && terms.examine !== 'here' ? new StaleFiles(checkout) : undefined;
    const context = { ...this.#checkContext('check', checkout), afterCommand: stale?.afterCommand };
    const results = await runChecks(checks, context, this.result.checks);
    await retryIfPassing(this.#order, results, checkout);
    await this.#base?.afterChecks(results);
    if (stale && this.#base && results.every(isGreen))
      this.result.checks = await stale.mark(results, this.#base, this.#context.deadline);
  }

  async #runAgent(agent: AgentOrder, checkout: Checkout) {
    checkout.services.pause();
    const before = await this.#survey(agent, checkout);
    await logGroup(`Agent: ${agent.role}`, () => this.#call(agent, checkout));
    if (this.result.ending === 'complete')
      await this.#ending(() => refuseSubmoduleEdits(checkout.workspace, agent.role, before.inSubmodules));
    if (writesFiles(agent.role)) {
      await this.#ending(() => this.#print(checkout));
      await logGroup('Collecting the work', () => this.#collect(agent, checkout, before));
    } else if (isJudge(agent.role) && this.result.ending === 'complete') {
      const files = await tamperedFiles(checkout.workspace, before);
      if (files.length === 0) return;
      this.result.answer = undefined;
      throw new Halt(
        'malformed',
        `A judge must not change the work. This one changed ${files.slice(0, 20).join(', ')}.`,
      );
    }
  }

  /** The files as the project's commands left them. */
  async #survey(agent: AgentOrder, { workspace }: Checkout) {
    if (this.#order.checks.length === 0 && !this.#order.capture) return untouched(workspace);
    await workspace.renewGit();
    if (writesFiles(agent.role)) return surveyAll(workspace, { deliverables: deliverablesOf(agent), forced: [] });
    return isJudge(agent.role) ? surveyTracked(workspace) : untouched(workspace);
  }

  async #call(agent: AgentOrder, { launcher, services }: Checkout) {
    const { dirs, store, artifact, meter } = this.#context;
    const { checks, pages } = this.result;
    if (agent.images) await store.fetchCommits([agent.images.commit]);
    const images = await gatherImages({ agent, pages, artifactDir: artifact.dir, store }, dirs.images);
    const brief = completeBrief(agent.brief, checks, await artifact.scrubber.value(pages));
    const folder = join(dirs.root, 'engine');
    await mkdir(folder);
    await haltIfDiskFull(dirs.root);
    const deadline = this.#agentsTime();
    deadline.enforce();

    log(`Starting the ${agent.role}.`);
    const run = { issue: this.#order.issue, agent, brief, images, runContext: dirs.job, launcher, folder, deadline };
    services.resume();
    const { transcript, ...outcome } = await meter(() => runAgent(run));
    services.pause();
    Object.assign(this.result, outcome);
    await artifact.addEvidence('transcript.log', transcript);
    // On a full disk, an agent's crash or silence is only the consequence.
    if (['malformed', 'timeout', 'lost'].includes(outcome.ending))
      await this.#ending(() => haltIfDiskFull(dirs.root, NO_SPACE.exec(outcome.detail ?? '')?.[0]));
  }

  async #print({ workspace, launcher }: Checkout) {
    const { print } = this.#order;
    if (!print?.length || this.result.ending !== 'complete') return;
    const { printPages } = await import('./browser/print.ts');
    const failures = await printPages({ print, workspace: workspace.dir, launcher, signal: this.#agentsTime().signal });
    if (failures.length > 0) this.result.detail = failures.join('\n');
  }

  async #collect(agent: AgentOrder, checkout: Checkout, before: Survey) {
    const { workspace } = checkout;
    const { artifact } = this.#context;
    const forced = (this.#order.print ?? []).map(({ pdf }) => pdf);
    const expected = { deliverables: deliverablesOf(agent), forced };
    const left = await changesSince(workspace, agent.role, expected, before);
    const { changes, regenerated } = await new Finishing(this.#order, this.#context, checkout, expected, left).run(
      this.#base,
    );
    if (regenerated.length > 0) this.result.regenerated = regenerated;
    const work = await commitWork(workspace, changes);
    if (!work) return;
    this.result.secrets = await artifact.scrubber.secretsIn(work);
    if (this.result.secrets.length === 0) await work.bundle(artifact.bundleFile);
  }

  /** Turns a failure into the order's ending. One that nobody foresaw is the environment's. */
  async #ending(step: () => Promise<void>) {
    const { deadline } = this.#context;
    try {
      await step();
    } catch (error) {
      const cause = String(error);
      const failure = NO_SPACE.test(cause) ? fullDisk(cause) : new Halt('lost', cause);
      const unforeseen = deadline.signal.aborted ? deadline.halt : failure;
      const { ending, message } = error instanceof Halt ? error : unforeseen;
      Object.assign(this.result, { ending, detail: message });
    }
  }
}

const deliverablesOf = ({ contract }: AgentOrder) => (contract ? filesOf(contract) : []);
