import type { Order, Rewrite, Untouched } from '../../schema/order.ts';
import { isGreen, type CheckResult, type Result } from '../../schema/result.ts';
import type { OrderContext } from '../execution.ts';
import { readable } from '../workspace/listing.ts';
import type { Checkout } from '../workspace/order-dirs.ts';
import { differences, surveyAll } from '../workspace/survey.ts';
import { haltIfBroken } from './broken-environment.ts';
import { retryIfPassing } from './passing-faults.ts';
import { runChecks } from './repeated-checks.ts';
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
  readonly #terms: Untouched;
  readonly #order: Order;
  readonly #context: OrderContext;
  readonly #work: Checkout;
  readonly #result: Result;
  #examined: Examined | undefined;

  constructor(terms: Untouched, order: Order, context: OrderContext, work: Checkout, result: Result) {
    this.#terms = terms;
    this.#order = order;
    this.#context = context;
    this.#work = work;
    this.#result = result;
  }

  async beforeChecks() {
    const { examine, rewrites, checks } = this.#terms;
    if (examine === 'first') return this.#haltIfBroken(await this.#examine());
    // The base's services may want the same ports, so a judge's cannot be running by then.
    const judgeNeedsServices = this.#order.onRed === 'stop' && checks.some(({ kind }) => kind === 'service');
    if (examine === 'if-needed' && !rewrites && judgeNeedsServices) await this.#examine();
  }

  /** Ends the order if its own checks met an obstacle that is there without the work. */
  async afterChecks(results: CheckResult[]) {
    if (this.#terms.examine === 'here') return this.#haltIfBroken(await this.#record(this.#work, results));
    const comparable = results.filter(
      ({ run, obstacle }) => obstacle && this.#terms.checks.some((check) => check.run === run),
    );
    if (comparable.length === 0) return;
    const examined = await this.#examine();
    const isShared = ({ run, obstacle }: CheckResult) =>
      comparable.some((own) => own.run === run && own.obstacle?.kind === obstacle?.kind);
    this.#haltIfBroken({ ...examined, checks: examined.checks.map(this.#markIfSlow).filter(isShared) });
  }

  readonly #markIfSlow = (result: CheckResult): CheckResult => {
    const { commandMinutes = Infinity } = this.#order;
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
    return this.#examined?.rewrites ?? this.#terms.rewrites;
  }

  /** The files that the job had changed before this order. */
  async changedFiles() {
    const { workspace } = this.#work;
    await workspace.store.fetchCommits([this.#terms.commit]);
    return new Set((await differences(workspace, this.#terms.commit, workspace.tree)).map(({ path }) => path));
  }

  async #examine() {
    if (this.#examined) return this.#examined;
    const { commit, checks } = this.#terms;
    const { dirs, store, artifact, deadline } = this.#context;
    // The base's servers may want the same ports.
    if (!this.#work.launcher.sandbox.isolatesLoopback) await this.#work.services.stop();
    const checkout = await dirs.checkout('clean', this.#order, store, commit);
    const context = { ...checkout, label: 'base' as const, dirs, artifact, deadline };
    const results = await runChecks(checks, context).finally(() => checkout.services.stop());
    await retryIfPassing(this.#order, results, checkout);
    return this.#record(checkout, results);
  }

  async #record({ workspace }: Checkout, checks: CheckResult[]) {
    const files = (await workspace.trackedFiles()).map(readable);
    // A full disk fails this too, and is reported by the command that met it.
    const { tree } = await surveyAll(workspace, { deliverables: [], forced: [] }).catch(() => workspace);
    const rewrites = await rewritesBetween(workspace, workspace.tree, tree);
    this.#result.untouched = {
      commit: this.#terms.commit,
      code: workspace.tree,
      checks: checks.map((check) => (isGreen(check) ? { ...check, output: '' } : check)),
      rewrites: rewrites.length <= REPORTED_REWRITES ? rewrites : undefined,
    };
    return (this.#examined = { checks, rewrites, files });
  }

  #haltIfBroken({ checks, files }: Examined) {
    haltIfBroken(checks, this.#terms, files);
  }
}
