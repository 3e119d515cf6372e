import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { filesOf } from '../schema/contract.ts';
import type { AgentOrder, Check, Order } from '../schema/order.ts';
import { hasLostTests, isGreen, passedTests, Result } from '../schema/result.ts';
import { isJudge, writesFiles } from '../schema/role.ts';
import { NO_SPACE } from '../schema/run-log.ts';
import type { Artifact } from './artifact.ts';
import { completeBrief } from './brief.ts';
import type { Bench } from './checks.ts';
import type { Deadline } from './deadline.ts';
import { fullDisk, haltIfDiskFull } from './disk.ts';
import { runAgent } from './engines/index.ts';
import { Finishing } from './finishing.ts';
import { Halt } from './halt.ts';
import { gatherImages } from './images.ts';
import { log } from './log.ts';
import type { Meter } from './meter.ts';
import { retryIfPassing } from './passing-faults.ts';
import { runChecks } from './repeated-checks.ts';
import type { Site, Station } from './site.ts';
import { StaleFiles } from './stale-files.ts';
import { UntouchedBase } from './untouched-base.ts';
import { changesSince, tamperedFiles } from './workspace/changes.ts';
import type { Store } from './workspace/store.ts';
import { refuseSubmoduleEdits } from './workspace/submodule-edits.ts';
import { type Survey, surveyAll, surveyTracked, untouched } from './workspace/survey.ts';
import { commitWork } from './workspace/work.ts';

export interface Means {
  site: Site;
  store: Store;
  artifact: Artifact;
  deadline: Deadline;
  meter: Meter;
}

/** Carries out an order's parts in turn. The result grows as it goes, so an early ending keeps what came before. */
export class Execution {
  readonly result: Result;
  readonly #order: Order;
  readonly #means: Means;
  #base: UntouchedBase | undefined;
  /** Time that went to the repository's own commands. */
  #commandsMs = 0;

  constructor(order: Order, means: Means) {
    this.result = Result.parse({ order: order.id, ending: 'complete', costUsd: 0 });
    this.#order = order;
    this.#means = means;
  }

  async run(preparing: Promise<Station>) {
    await this.#ending(async () => {
      const station = await preparing;
      await haltIfDiskFull(this.#means.site.root);
      const startedAt = performance.now();
      const proceed = await this.#inspect(station);
      this.#commandsMs = performance.now() - startedAt;
      if (proceed && this.#order.agent) await this.#employ(this.#order.agent, station);
    });
    this.result.seconds = Math.round(performance.now()) / 1000;
    return this.result;
  }

  /** Baseline, checks and pages. Says whether the agent is to be called. */
  async #inspect(station: Station) {
    const { baseline, base, onRed, capture, untouched: terms } = this.#order;
    const { artifact } = this.#means;
    this.#base = terms && new UntouchedBase(terms, this.#order, this.#means, station, this.result);
    await this.#base?.beforeChecks();
    if (baseline && base) await this.#countTests(baseline, base);
    await this.#check(station);
    await station.services.sharePorts();
    if (onRed === 'stop' && this.#isRed()) return false;
    if (capture) {
      const { capturePages } = await import('./browser/capture.ts');
      const { workspace, launcher } = station;
      this.result.pages = await capturePages({
        capture,
        workspace: workspace.dir,
        evidenceDir: artifact.evidenceDir,
        launcher,
        signal: this.#agentsTime().signal,
      });
    }
    return true;
  }

  /** The role's time, counted from now. Its pages have as long. */
  #agentsTime() {
    return this.#means.deadline.within(this.#order.agent?.timeoutMinutes);
  }

  #isRed() {
    const { testFloor } = this.#order;
    const { checks, baseline = [] } = this.result;
    const floor = testFloor && (passedTests(baseline) ?? testFloor.passed);
    return !checks.every(isGreen) || hasLostTests(floor, checks);
  }

  #bench(label: Bench['label'], station: Station): Bench {
    return { ...this.#means, ...station, label };
  }

  async #countTests(checks: Check[], commit: string) {
    const { site, store } = this.#means;
    const station = await site.station('base', this.#order, store, commit);
    this.result.baseline = [];
    await runChecks(checks, this.#bench('baseline', station), this.result.baseline);
    await station.services.stop();
    await retryIfPassing(this.#order, this.result.baseline, station);
  }

  async #check(station: Station) {
    const { checks, onRed, untouched: terms } = this.#order;
    const stale = onRed === 'stop' && terms && terms.examine !== 'here' ? new StaleFiles(station) : undefined;
    const bench = { ...this.#bench('check', station), afterCommand: stale?.afterCommand };
    const results = await runChecks(checks, bench, this.result.checks);
    await retryIfPassing(this.#order, results, station);
    await this.#base?.afterChecks(results);
    if (stale && this.#base && results.every(isGreen))
      this.result.checks = await stale.mark(results, this.#base, this.#means.deadline);
  }

  async #employ(agent: AgentOrder, station: Station) {
    station.services.pause();
    const before = await this.#survey(agent, station);
    await this.#call(agent, station);
    if (this.result.ending === 'complete')
      await this.#ending(() => refuseSubmoduleEdits(station.workspace, agent.role, before.inSubmodules));
    if (writesFiles(agent.role)) {
      await this.#ending(() => this.#print(station));
      await this.#collect(agent, station, before);
    } else if (isJudge(agent.role) && this.result.ending === 'complete') {
      const files = await tamperedFiles(station.workspace, before);
      if (files.length === 0) return;
      this.result.answer = undefined;
      throw new Halt(
        'malformed',
        `A judge must not change the work. This one changed ${files.slice(0, 20).join(', ')}.`,
      );
    }
  }

  /** The files as the project's commands left them. */
  async #survey(agent: AgentOrder, { workspace }: Station) {
    if (this.#order.checks.length === 0 && !this.#order.capture) return untouched(workspace);
    await workspace.renewGit();
    if (writesFiles(agent.role)) return surveyAll(workspace, { deliverables: deliverablesOf(agent), forced: [] });
    return isJudge(agent.role) ? surveyTracked(workspace) : untouched(workspace);
  }

  async #call(agent: AgentOrder, { launcher, services }: Station) {
    const { site, store, artifact, meter } = this.#means;
    const { checks, pages } = this.result;
    if (agent.images) await store.fetchCommits([agent.images.commit]);
    const images = await gatherImages({ agent, pages, artifactDir: artifact.dir, store }, site.images);
    const brief = completeBrief(agent.brief, checks, await artifact.scrubber.value(pages));
    const folder = join(site.root, 'engine');
    await mkdir(folder);
    await haltIfDiskFull(site.root);
    const deadline = this.#agentsTime();
    deadline.enforce();

    log(`Starting the ${agent.role}.`);
    this.result.startupMs = Math.round(performance.now() - this.#commandsMs);
    const assignment = { issue: this.#order.issue, agent, brief, images, job: site.job, launcher, folder, deadline };
    services.resume();
    const { transcript, ...outcome } = await meter(() => runAgent(assignment));
    services.pause();
    Object.assign(this.result, outcome);
    await artifact.addEvidence('transcript.log', transcript);
    // On a full disk, an agent's crash or silence is only the consequence.
    if (['malformed', 'timeout', 'lost'].includes(outcome.ending))
      await this.#ending(() => haltIfDiskFull(site.root, NO_SPACE.exec(outcome.detail ?? '')?.[0]));
  }

  async #print({ workspace, launcher }: Station) {
    const { print } = this.#order;
    if (!print?.length || this.result.ending !== 'complete') return;
    const { printPages } = await import('./browser/print.ts');
    const failures = await printPages({ print, workspace: workspace.dir, launcher, signal: this.#agentsTime().signal });
    if (failures.length > 0) this.result.detail = failures.join('\n');
  }

  async #collect(agent: AgentOrder, station: Station, before: Survey) {
    const { workspace } = station;
    const { artifact } = this.#means;
    const forced = (this.#order.print ?? []).map(({ pdf }) => pdf);
    const expected = { deliverables: deliverablesOf(agent), forced };
    const left = await changesSince(workspace, agent.role, expected, before);
    const { changes, regenerated } = await new Finishing(this.#order, this.#means, station, expected, left).run(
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
    const { deadline } = this.#means;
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
