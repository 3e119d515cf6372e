import { reword } from '../../git/reword.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import type { RepoOperations } from '../../pipeline/steps/repo-operations.ts';
import { recordPaths, recordsOf } from '../../schema/names.ts';
import { ciMessage, cleaningMessage, recordsMessage, withMarker, withoutMarker } from '../../views/branch/commits.ts';
import { records } from '../../views/branch/records.ts';
import type { Pass } from '../context.ts';
import { ownCommits, signatureRule, signed } from './own-commits.ts';

type RecordKeeping = Pick<RepoOperations, 'writeRecords' | 'removeRecords' | 'removeMarkers'>;

/** Puts a job's records on its branch, and takes off again what is there only for review: records and skip markers. */
export function recordKeeping(pass: Pass): RecordKeeping {
  const { mirror, remote, defaultHead, unforceable, author } = pass;
  const withoutRecords = ({ ledger }: Job, commit: string) =>
    mirror.restore(commit, ledger.base, [recordsOf(ledger.issue)]);

  async function commitOn(parent: string, tree: string, message: string) {
    return tree === (await mirror.treeOf(parent)) ? parent : mirror.commit({ tree, parents: [parent], message });
  }

  const removeFrom = async (job: Job, commit: string) =>
    commitOn(commit, await withoutRecords(job, commit), cleaningMessage(job.ledger, author));

  /** The branch as if it had never held the records. A person's commits, and all before them, stay as they are. */
  async function rewrite(job: Job): Promise<string> {
    const { head, base } = job.ledger;
    const ours = await ownCommits(pass, head.commit, base);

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

  /** Commits from before signatures were required are signed too, if the branch may be forced. */
  async function headAt(job: Job, commit: string) {
    const { head, base, issue } = job.ledger;
    const isAppended = unforceable.has(issue) && (await mirror.isAncestor(head.commit, commit));
    return { commit: await signed(pass, job, commit, isAppended ? head.commit : base), code: head.code };
  }

  /** If the last commit that is not Slipway's has no signature, there is none to keep. */
  async function isTheirsSigned({ ledger: { head, base } }: Job) {
    const [oldest] = await ownCommits(pass, head.commit, base);
    return (await mirror.objects.header(oldest?.parents[0] ?? head.commit)).isSigned;
  }

  /** Slipway cannot sign for a person, so their commits, and all before them, keep their ids and their markers. */
  async function unmarkOwn({ ledger }: Job): Promise<string> {
    const { head, base } = ledger;
    const [oldest] = await ownCommits(pass, head.commit, base);
    if (oldest) return reword(mirror, head.commit, [...oldest.parents, base, defaultHead], withoutMarker);
    const [theirs] = await mirror.log(head.commit, { most: 1, only: 'first-parent' });
    if (!theirs || withoutMarker(theirs.message) === theirs.message) return head.commit;
    return mirror.commit({ tree: head.commit, parents: [head.commit], message: ciMessage(ledger, author) });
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
      const message = recordsMessage(job.ledger, author);
      // GitHub opens no pull request without a commit, even if the default branch has these very records.
      const commit = head.pushed
        ? await commitOn(head.commit, tree, message)
        : await mirror.commit({ tree, parents: [head.commit], message });
      return headAt(job, commit);
    },

    async removeRecords(job) {
      const { head, base, issue } = job.ledger;
      const rewritten = unforceable.has(issue) ? undefined : await rewrite(job);
      // GitHub closes a pull request that is left with no commit.
      const isUsable = rewritten && !(await mirror.isAncestor(rewritten, base));
      return headAt(job, isUsable ? rewritten : await removeFrom(job, head.commit));
    },

    async removeMarkers(job) {
      const { head, base } = job.ledger;
      const rule = await signatureRule(pass, job);
      if (rule === 'required' || (rule && (await isTheirsSigned(job)))) return headAt(job, await unmarkOwn(job));
      return headAt(job, await reword(mirror, head.commit, [base, defaultHead], withoutMarker));
    },
  };
}
