import { isProtected } from '../../guards/paths.ts';
import type { Check } from '../../schema/order.ts';
import type { CheckResult } from '../../schema/result.ts';
import type { CheckoutContext } from '../execution.ts';
import { shell } from '../processes/launcher.ts';
import { decoded } from '../workspace/listing.ts';
import { differences, surveyTracked } from '../workspace/survey.ts';
import { isExplainedBy, rewritesBetween, rewrittenAgain } from './rewrites.ts';
import type { UntouchedBase } from './untouched-base.ts';

/** Finds tracked files that the checks regenerated, so that what they tested is not what would ship. */
export function watchStaleFiles({ workspace, launcher, deadline }: CheckoutContext, base: UntouchedBase) {
  /** The command that last wrote each file. */
  const writers = new Map<string, string>();
  let latest = workspace.tree;

  async function afterCommand({ run }: Check) {
    const { tree } = await surveyTracked(workspace);
    for (const { path } of await differences(workspace, latest, tree)) writers.set(path, run);
    latest = tree;
  }

  /** Turns each command red that found a file stale. */
  async function mark(results: CheckResult[]): Promise<CheckResult[]> {
    const stale = await findStale();
    return results.map((result) => {
      const files = stale.filter(({ path }) => writers.get(path) === result.run).map(({ path }) => decoded(path));
      if (files.length === 0) return result;
      const list = `${files.slice(0, 20).join(', ').slice(0, 4000)}${files.length > 20 ? ' and more' : ''}`;
      const output = `This command rewrites ${list}, so what is committed is stale. Run it, and keep what it writes.`;
      return { ...result, status: 'failed', output };
    });
  }

  async function findStale() {
    const all = await rewritesBetween(workspace, workspace.tree, latest);
    // Nobody could commit a protected file fresh.
    const rewrites = all.filter(({ path }) => !isProtected(decoded(path)));
    if (rewrites.length === 0) return [];
    const onBase = await base.rewrites();
    const changed = await base.changedFiles();
    const suspects = rewrites.filter((each) => changed.has(each.path) || !isExplainedBy(onBase, each));
    if (suspects.length === 0) return [];

    const always = await rewrittenAgain(workspace, async () => {
      for (const run of new Set(writers.values()))
        await launcher.run({ argv: shell(run), signal: deadline.forCommand() });
    });
    return suspects.filter((each) => !isExplainedBy(always, each));
  }

  return { afterCommand, mark };
}
