import type { Job } from '../../pipeline/ledger/job.ts';
import { AUTHOR, branchOf, GITHUB_COMMITTER, unsignedRefOf } from '../../schema/names.ts';
import type { LoggedCommit } from '../../schema/style.ts';
import type { Pass } from '../context.ts';
import { isTransient } from '../faults.ts';
import { push, PushRefused } from '../push.ts';
import { warn } from '../warn.ts';

const MOST_COMMITS = 1000;

/** A commit that a person has amended or rebased is theirs. */
const isOwn = (pass: Pass, { author, committer }: LoggedCommit) =>
  [pass.author, AUTHOR].includes(committer === GITHUB_COMMITTER ? author : committer);

/** Slipway's commits from `without` or a person's last, whichever is later, up to `head`. Oldest first. */
export async function ownCommits(pass: Pass, head: string, without: string): Promise<LoggedCommit[]> {
  const commits = await pass.mirror.log(head, { most: MOST_COMMITS, without, only: 'first-parent' });
  const theirs = commits.findIndex((commit) => !isOwn(pass, commit));
  return commits.slice(0, theirs < 0 ? undefined : theirs).toReversed();
}

/** Only an admin can read whether a classic protection asks for signatures, so any may. */
export async function signatureRule({ client }: Pass, { ledger }: Job): Promise<'required' | 'possible' | undefined> {
  const base = client.info.defaultBranch;
  const [isProtected, ...rules] = await Promise.all([
    client.hasClassicProtection(base),
    client.branchRules(base),
    client.branchRules(branchOf(ledger.issue)),
  ]);
  if (rules.flat().some(({ type }) => type === 'required_signatures')) return 'required';
  return isProtected ? 'possible' : undefined;
}

/**
 * Where signatures are required, has GitHub make Slipway's commits after `without` again, and returns the new head.
 * Trees and messages stay. The branch does not move here: it moves with the journal, as ever.
 */
export async function signed(pass: Pass, job: Job, head: string, without: string): Promise<string> {
  const rule = head !== without && (await signatureRule(pass, job));
  if (!rule) return head;
  try {
    return await remake(pass, job, head, without);
  } catch (error) {
    // Most protected branches ask for no signatures, and one that does will still refuse the merge.
    if (rule === 'required' || isTransient(error)) throw error;
    warn(pass, error, 'Could not have GitHub sign commits; going on without', { job: job.ledger.issue });
    return head;
  }
}

async function remake(pass: Pass, job: Job, head: string, without: string): Promise<string> {
  const { mirror, client } = pass;
  const own = await ownCommits(pass, head, without);
  const headers = await Promise.all(own.map(({ id }) => mirror.objects.header(id)));
  const first = headers.findIndex(({ isSigned }) => !isSigned);
  if (first < 0) return head;

  // The API makes a commit only from a tree that GitHub has.
  const outcome = await push(pass, [{ ref: unsignedRefOf(job.ledger.issue), to: head }]);
  if (!outcome.ok)
    throw outcome.reason === 'refused' ? new PushRefused(outcome.detail) : new Error('A push was raced.');

  let tip: string | undefined;
  for (const { id, parents, message } of own.slice(first)) {
    const tree = await mirror.treeOf(id);
    tip = await client.createSignedCommit({ tree, parents: tip ? parents.with(0, tip) : parents, message });
  }
  if (!tip || (await mirror.fetchCommits(pass.remote, [tip])).length > 0)
    throw new Error(`GitHub made the commit ${tip}, but would not send it.`);
  return tip;
}
