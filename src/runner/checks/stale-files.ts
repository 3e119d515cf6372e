import { isProtected } from '../../guards/paths.ts';
import type { Check } from '../../schema/order.ts';
import type { CheckResult } from '../../schema/result.ts';
import type { Deadline } from '../processes/deadline.ts';
import { shell } from '../processes/launcher.ts';
import { readable } from '../workspace/listing.ts';
import type { Checkout } from '../workspace/order-dirs.ts';
import { differences, surveyTracked } from '../workspace/survey.ts';
import { isExplainedBy, rewritesBetween, rewrittenAgain } from './rewrites.ts';
import type { UntouchedBase } from './untouched-base.ts';

/** Finds tracked files that the checks regenerated, so that what they tested is not what would ship. */
export class StaleFiles {
  readonly #checkout: Checkout;
  /** The command that last wrote each file. */
  readonly #writers = new Map<string, string>();
  #tree: string;

  constructor(checkout: Checkout) {
    this.#checkout = checkout;
    this.#tree = checkout.workspace.tree;
  }

  readonly afterCommand = async ({ run }: Check) => {
    const { workspace } = this.#checkout;
    const { tree } = await surveyTracked(workspace);
    for (const { path } of await differences(workspace, this.#tree, tree)) this.#writers.set(path, run);
    this.#tree = tree;
  };

  /** Turns each command red that found a file stale. */
  async mark(results: CheckResult[], base: UntouchedBase, deadline: Deadline): Promise<CheckResult[]> {
    const stale = await this.#find(base, deadline);
    return results.map((result) => {
      const files = stale
        .filter(({ path }) => this.#writers.get(path) === result.run)
        .map(({ path }) => readable(path));
      if (files.length === 0) return result;
      const list = `${files.slice(0, 20).join(', ').slice(0, 4000)}${files.length > 20 ? ' and more' : ''}`;
      const output = `This command rewrites ${list}, so what is committed is stale. Run it, and keep what it writes.`;
      return { ...result, status: 'failed', output };
    });
  }

  async #find(base: UntouchedBase, deadline: Deadline) {
    const { workspace, launcher } = this.#checkout;
    // Nobody could commit a protected file fresh.
    const rewrites = (await rewritesBetween(workspace, workspace.tree, this.#tree)).filter(
      ({ path }) => !isProtected(readable(path)),
    );
    if (rewrites.length === 0) return [];
    const onBase = await base.rewrites();
    const changed = await base.changedFiles();
    const suspects = rewrites.filter((each) => changed.has(each.path) || !isExplainedBy(onBase, each));
    if (suspects.length === 0) return [];

    const writers = [...new Set(this.#writers.values())];
    const always = await rewrittenAgain(workspace, async () => {
      for (const run of writers) await launcher.run({ argv: shell(run), signal: deadline.forCommand() });
    });
    return suspects.filter((each) => !isExplainedBy(always, each));
  }
}
