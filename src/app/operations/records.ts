import { reword } from '../../git/reword.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import type { RepoOperations } from '../../pipeline/steps/repo-operations.ts';
import { AUTHOR, recordPaths, recordsOf } from '../../schema/names.ts';
import { cleaningMessage, recordsMessage, withMarker, withoutMarker } from '../../views/branch/commits.ts';
import { records } from '../../views/branch/records.ts';
import type { Pass } from '../context.ts';

const MOST_COMMITS = 1000;

type RecordKeeping = Pick<RepoOperations, 'writeRecords' | 'removeRecords' | 'removeMarkers'>;

/** Puts a job's records on its branch, and takes off again what is there only for review: records and skip markers. */
export function recordKeeping({ mirror, remote, defaultHead, unforceable }: Pass): RecordKeeping {
  const withoutRecords = ({ ledger }: Job, commit: string) =>
    mirror.restore(commit, ledger.base, [recordsOf(ledger.issue)]);

  async function commitOn(parent: string, tree: string, message: string) {
    return tree === (await mirror.treeOf(parent)) ? parent : mirror.commit({ tree, parents: [parent], message });
  }

  const removeFrom = async (job: Job, commit: string) =>
    commitOn(commit, await withoutRecords(job, commit), cleaningMessage(job.ledger));

  /** The branch as if it had never held the records. A person's commits, and all before them, stay as they are. */
  async function rewrite(job: Job): Promise<string> {
    const { head, base } = job.ledger;
    const commits = await mirror.log(head.commit, { most: MOST_COMMITS, without: base, only: 'first-parent' });
    const theirs = commits.findIndex(({ committer }) => committer !== AUTHOR);
    const ours = commits.slice(0, theirs < 0 ? undefined : theirs).toReversed();

    let tip = await removeFrom(job, ours[0]?.parents[0] ?? head.commit);
    for (const {
      id,
      parents: [parent, ...merged],
      message: written,
    } of ours) {
      // A commit from before the repository had a workflow with secrets would start it when pushed again.
      const message = withMarker(job.ledger, written);
      const tree = await withoutRecords(job, id);
      if (parent === tip && message === written && tree === (await mirror.treeOf(id))) tip = id;
      else if (merged.length === 0) tip = await commitOn(tip, tree, message);
      else tip = await mirror.commit({ tree, parents: [tip, ...merged], message });
    }
    return tip;
  }

  return {
    async writeRecords(job) {
      const { head, recorded, issue, unrecorded } = job.ledger;
      const folder = recordsOf(issue);
      // Records that were removed come back with the new ones, so that one commit holds them all.
      const isKept = recorded && !head.hasRecords && (await mirror.fetchCommits(remote, [recorded])).length === 0;
      const whole = isKept ? await mirror.restore(head.commit, recorded, [folder]) : head.commit;
      const stale = new Map(unrecorded.has('plan') ? [[recordPaths.contracts(issue), null]] : []);
      const tree = await mirror.edit(await mirror.edit(whole, stale), records(job));
      const message = recordsMessage(job.ledger);
      // GitHub opens no pull request without a commit, even if the default branch has these very records.
      const commit = head.pushed
        ? await commitOn(head.commit, tree, message)
        : await mirror.commit({ tree, parents: [head.commit], message });
      return { commit, code: head.code };
    },

    async removeRecords(job) {
      const { head, base, issue } = job.ledger;
      const rewritten = unforceable.has(issue) ? undefined : await rewrite(job);
      // GitHub closes a pull request that is left with no commit.
      const isUsable = rewritten && !(await mirror.isAncestor(rewritten, base));
      return { commit: isUsable ? rewritten : await removeFrom(job, head.commit), code: head.code };
    },

    async removeMarkers({ ledger: { head, base } }) {
      return { commit: await reword(mirror, head.commit, [base, defaultHead], withoutMarker), code: head.code };
    },
  };
}
