import type { Rewrite, Untouched } from '../../schema/order.ts';
import { isGreen, type CheckResult } from '../../schema/result.ts';
import type { CheckoutContext } from '../execution.ts';
import { decoded } from '../workspace/listing.ts';
import { differences, surveyAll } from '../workspace/survey.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { haltIfBroken } from './broken-environment.ts';
import { runChecksAt } from './repeated-checks.ts';
import { rewritesBetween } from './rewrites.ts';

/** More than this is not worth the journal's space, and is found again when it is needed. */
const REPORTED_REWRITES = 200;
/** A command that needs this much of its time without the work is only slow, if the work takes it over. */
const SLOW_SHARE = 3 / 4;

interface Examined {
  checks: CheckResult[];
  rewrites: Rewrite[];
  files: string[];
}

/** What the project's commands do without the job's work. That tells a fault of the work from one that was there. */
export class UntouchedBase {
  readonly #untouched: Untouched;
  readonly #context: CheckoutContext;
  #examined: Examined | undefined;

  constructor(untouched: Untouched, context: CheckoutContext) {
    this.#untouched = untouched;
    this.#context = context;
  }

  async beforeChecks() {
    const { examine, rewrites, checks } = this.#untouched;
    if (examine === 'first') return haltIfBroken(this.#untouched, await this.#examine());
    // The base's services may want the same ports, so a judge's cannot be running by then.
    const judgeNeedsServices = this.#context.order.onRed === 'stop' && checks.some(({ kind }) => kind === 'service');
    if (examine === 'if-needed' && !rewrites && judgeNeedsServices) await this.#examine();
  }

  /** Ends the order if its own checks met an obstacle that is there without the work. */
  async afterChecks(results: CheckResult[]) {
    if (this.#untouched.examine === 'here')
      return haltIfBroken(this.#untouched, await this.#record(this.#context.workspace, results));
    const comparable = results.filter(
      ({ run, obstacle }) => obstacle && this.#untouched.checks.some((check) => check.run === run),
    );
    if (comparable.length === 0) return;
    const examined = await this.#examine();
    const isShared = ({ run, obstacle }: CheckResult) =>
      comparable.some((own) => own.run === run && own.obstacle?.kind === obstacle?.kind);
    haltIfBroken(this.#untouched, { ...examined, checks: examined.checks.map(this.#markIfSlow).filter(isShared) });
  }

  readonly #markIfSlow = (result: CheckResult): CheckResult => {
    const { commandMinutes = Infinity } = this.#context.order;
    if (result.obstacle || result.seconds < commandMinutes * 60 * SLOW_SHARE) return result;
    const what = `It takes ${Math.round(result.seconds)} seconds without the change.`;
    return { ...result, obstacle: { kind: 'time', what } };
  };

  /** The files that the commands write there. */
  async rewrites() {
    return this.knownRewrites ?? (await this.#examine()).rewrites;
  }

  /** The same, if that takes no run. */
  get knownRewrites() {
    return this.#examined?.rewrites ?? this.#untouched.rewrites;
  }

  /** The files that the job had changed before this order. */
  async changedFiles() {
    const { workspace } = this.#context;
    await workspace.store.fetchCommits([this.#untouched.commit]);
    return new Set((await differences(workspace, this.#untouched.commit, workspace.tree)).map(({ path }) => path));
  }

  async #examine() {
    if (this.#examined) return this.#examined;
    const { commit, checks } = this.#untouched;
    const { launcher, services } = this.#context;
    // The base's servers may want the same ports.
    if (!launcher.sandbox.isolatesLoopback) await services.stop();
    const results: CheckResult[] = [];
    return this.#record(await runChecksAt(commit, checks, { ...this.#context, label: 'base' }, results), results);
  }

  async #record(workspace: Workspace, checks: CheckResult[]) {
    const files = (await workspace.trackedFiles()).map(decoded);
    // A full disk fails this too, and is reported by the command that met it.
    const { tree } = await surveyAll(workspace, { deliverables: [], forced: [] }).catch(() => workspace);
    const rewrites = await rewritesBetween(workspace, workspace.tree, tree);
    this.#context.result.untouched = {
      commit: this.#untouched.commit,
      code: workspace.tree,
      checks: checks.map((check) => (isGreen(check) ? { ...check, output: '' } : check)),
      rewrites: rewrites.length <= REPORTED_REWRITES ? rewrites : undefined,
    };
    return (this.#examined = { checks, rewrites, files });
  }
}
