import { isUnstarted, styleOf } from '../../guards/style/style.ts';
import { Fact } from '../../schema/fact.ts';
import type { Style } from '../../schema/style.ts';
import type { Pass } from '../context.ts';

const RECENT_COMMITS = 100;
/** The job that created a product is among its repository's first. */
const EARLIEST_JOBS = 20;

export const recentCommits = ({ mirror, defaultHead }: Pass) =>
  mirror.log(defaultHead, { most: RECENT_COMMITS, only: 'no-merges' });

export async function readStyle(pass: Pass): Promise<Style> {
  const tree = await pass.mirror.snapshot(pass.defaultHead);
  const isNew = (await isUnstarted(tree)) && (await pass.mirror.tags(pass.remote)).length === 0;
  const isOwn = isNew || (await wasCreatedBySlipway(pass));
  return styleOf(tree, await recentCommits(pass), isOwn);
}

/** Whether a job that shipped found no product and left one. */
async function wasCreatedBySlipway({ journal, mirror }: Pass): Promise<boolean> {
  const hasProduct = async (commit: string) => !(await isUnstarted(await mirror.snapshot(commit)));
  for (const issue of (await journal.issues()).slice(0, EARLIEST_JOBS)) {
    const history = await journal.read(issue);
    const facts =
      history.integrity === 'intact' ? history.facts.flatMap((fact) => Fact.safeParse(fact).data ?? []) : [];
    const from = facts.find((fact) => fact.type === 'started')?.commit;
    const to = facts.filter((fact) => fact.type === 'ended').find(({ how }) => how === 'shipped')?.commit;
    // The default branch may have been rewritten since.
    if (!from || !to || !(await mirror.objects.has(from)) || !(await mirror.objects.has(to))) continue;
    if (await hasProduct(from)) return false;
    if (await hasProduct(to)) return true;
  }
  return false;
}
