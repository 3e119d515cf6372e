import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { filesOf } from '../schema/contract.ts';
import type { AgentOrder, Check, Order } from '../schema/order.ts';
import { type CheckResult, hasLostTests, isGreen, passedTests, Result } from '../schema/result.ts';
import { isJudge, writesFiles } from '../schema/role.ts';
import type { Artifact } from './artifact.ts';
import { completeBrief } from './brief.ts';
import { type Bench, CHECK_SHARE, runChecks } from './checks.ts';
import type { Deadline } from './deadline.ts';
import { stockDownloads } from './dependencies.ts';
import { runAgent } from './engines/index.ts';
import { Halt } from './halt.ts';
import { gatherImages } from './images.ts';
import { log } from './log.ts';
import type { Site, Station } from './site.ts';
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
}

/** Carries out an order's parts in turn. The result grows as it goes, so an early ending keeps what came before. */
export class Execution {
  readonly result: Result;
  readonly #order: Order;
  readonly #means: Means;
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
    const { baseline, base, checks, onRed, capture } = this.#order;
    const { site, store, artifact, deadline } = this.#means;
    if (baseline && base) {
      this.result.baseline = [];
      await this.#check(
        'baseline',
        baseline,
        await site.station('base', this.#order, store, base),
        this.result.baseline,
      );
    }
    await this.#check('check', checks, station, this.result.checks);
    if (onRed === 'stop' && this.#isRed()) return false;
    if (capture) {
      const { capturePages } = await import('./browser/capture.ts');
      const { workspace, launcher } = station;
      this.result.pages = await capturePages({
        capture,
        workspace: workspace.dir,
        evidenceDir: artifact.evidenceDir,
        launcher,
        signal: deadline.signal,
      });
    }
    return true;
  }

  #isRed() {
    const { testFloor } = this.#order;
    const { checks, baseline = [] } = this.result;
    const floor = testFloor && (passedTests(baseline) ?? testFloor.passed);
    return !checks.every(isGreen) || hasLostTests(floor, checks);
  }

  async #check(label: Bench['label'], checks: Check[], { workspace, launcher }: Station, results: CheckResult[]) {
    const { site, artifact, deadline } = this.#means;
    const { cache, job } = site;
    await stockDownloads({
      checks,
      workspace,
      launcher,
      cache,
      repository: job.repository,
      signal: deadline.share(CHECK_SHARE / 2),
    });
    for await (const result of runChecks(checks, { label, workspace, launcher, deadline, artifact }))
      results.push(result);
  }

  async #employ(agent: AgentOrder, station: Station) {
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

  async #call(agent: AgentOrder, { launcher }: Station) {
    const { site, store, artifact, deadline } = this.#means;
    const { checks, pages } = this.result;
    if (agent.images) await store.fetchCommits([agent.images.commit]);
    const images = await gatherImages({ agent, pages, artifactDir: artifact.dir, store }, site.images);
    const brief = completeBrief(agent.brief, checks, await artifact.scrubber.value(pages));
    const folder = join(site.root, 'engine');
    await mkdir(folder);
    deadline.enforce();

    log(`Starting the ${agent.role}.`);
    this.result.startupMs = Math.round(performance.now() - this.#commandsMs);
    const assignment = { issue: this.#order.issue, agent, brief, images, job: site.job, launcher, folder, deadline };
    const { transcript, ...outcome } = await runAgent(assignment);
    Object.assign(this.result, outcome);
    await artifact.addEvidence('transcript.log', transcript);
  }

  async #print({ workspace, launcher }: Station) {
    const { print } = this.#order;
    if (!print?.length || this.result.ending !== 'complete') return;
    const { printPages } = await import('./browser/print.ts');
    const failures = await printPages({
      print,
      workspace: workspace.dir,
      launcher,
      signal: this.#means.deadline.signal,
    });
    if (failures.length > 0) this.result.detail = failures.join('\n');
  }

  async #collect(agent: AgentOrder, { workspace }: Station, before: Survey) {
    const { artifact } = this.#means;
    const forced = (this.#order.print ?? []).map(({ pdf }) => pdf);
    const changes = await changesSince(workspace, agent.role, { deliverables: deliverablesOf(agent), forced }, before);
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
      const unforeseen = deadline.signal.aborted ? deadline.halt : new Halt('lost', String(error));
      const { ending, message } = error instanceof Halt ? error : unforeseen;
      Object.assign(this.result, { ending, detail: message });
    }
  }
}

const deliverablesOf = ({ contract }: AgentOrder) => (contract ? filesOf(contract) : []);
