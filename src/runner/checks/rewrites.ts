import { setTimeout as sleep } from 'node:timers/promises';
import type { Rewrite } from '../../schema/order.ts';
import { fromListing } from '../workspace/listing.ts';
import { differences, surveyTracked } from '../workspace/survey.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Time stamps count seconds at the finest, or else differ anyway. */
const TICK_MS = 1000;

/** The files that differ between two trees, with their new content and the size of the change. */
export async function rewritesBetween(workspace: Workspace, from: string, to: string): Promise<Rewrite[]> {
  const changed = await differences(workspace, from, to);
  if (changed.length === 0) return [];
  const rows = fromListing(await workspace.store.git(['diff-tree', '-r', '-z', '--numstat', from, to]));
  const sizes = new Map(
    rows.map((row) => {
      const [added, removed, ...path] = row.split('\t');
      // A binary file has no lines to count.
      return [path.join('\t'), Number(added) + Number(removed) || 1];
    }),
  );
  return changed.map(({ path, id }) => ({ path, id, lines: sizes.get(path) ?? 1 }));
}

/** Whether a rewrite goes no further than one that happens without the work. */
export const isExplainedBy = (known: Rewrite[], { path, lines }: Rewrite) =>
  known.some((each) => each.path === path && lines <= each.lines);

/** What commands rewrite every time, such as a time stamp. Running them once more shows it. */
export async function rewrittenAgain(workspace: Workspace, runAgain: () => Promise<unknown>) {
  const [{ tree }] = await Promise.all([surveyTracked(workspace), sleep(TICK_MS)]);
  await runAgain();
  return rewritesBetween(workspace, tree, (await surveyTracked(workspace)).tree);
}
