import { announcePull, close, closeReferenced, logEvent, openPulls, touch } from '../lifecycle.ts';
import { urlsOf } from '../shapes/accounts.ts';
import { commitSummaryShape } from '../shapes/commits.ts';
import { timestamp, type Login, type Pull, type Repo } from '../state/records.ts';
import type { StandInState } from '../state/state.ts';
import { bare, NO_COMMIT } from './bare.ts';

export interface RefMove {
  ref: string;
  before: string;
  after: string;
}

const PUSH_EVENT_COMMITS = 2048;

/** Custom refs send no webhook and touch no pull request. */
export const isWatched = (ref: string) => /^refs\/(heads|tags)\//.test(ref);

export async function moveRef(standIn: StandInState, repo: Repo, by: Login, move: RefMove) {
  await bare(standIn, repo).run(['update-ref', move.ref, move.after, move.before]);
  if (isWatched(move.ref)) await refMoved(standIn, repo, by, move);
}

/** Everything that follows when a branch or tag moves. */
export async function refMoved(standIn: StandInState, repo: Repo, by: Login, { ref, before, after }: RefMove) {
  const git = bare(standIn, repo);
  const [created, deleted] = [before === NO_COMMIT, after === NO_COMMIT];
  const forced = !created && !deleted && !(await git.contains(after, before));
  const range = created ? ['-1', after] : [`-${PUSH_EVENT_COMMITS}`, `${before}..${after}`];
  const commits = deleted ? [] : await git.log(...range);
  standIn.db.repos.update(repo, { pushedAt: timestamp() });
  standIn.events.emit('refMoved', { repo, ref, after });

  standIn.announce('push', by, repo.id, () => {
    const { web } = urlsOf(standIn, repo.id);
    const shown = commits.map((commit) => ({
      ...commitSummaryShape(commit),
      distinct: true,
      url: `${web}/commit/${commit.sha}`,
    }));
    const compare = `${web}/compare/${before}...${after}`;
    const history = { commits: shown, head_commit: shown.at(-1) ?? null, compare, base_ref: null };
    return { ref, before, after, created, deleted, forced, pusher: { name: by }, ...history };
  });

  for (const issue of openPulls(standIn, repo)) {
    if ([issue.pull.head, issue.pull.base].some((branch) => ref === `refs/heads/${branch}`)) {
      await followBranches(standIn, issue, by);
    }
  }
  if (ref === `refs/heads/${repo.defaultBranch}`) {
    for (const { message } of commits) closeReferenced(standIn, repo, message, by);
  }
}

/** Brings an open pull request into line with its two branches. */
export async function followBranches(standIn: StandInState, issue: Pull, by: Login) {
  const git = bare(standIn, standIn.db.repos.get(issue.repoId));
  const [head, base] = await Promise.all([git.tipOf(issue.pull.head), git.tipOf(issue.pull.base)]);
  if (!head || !base) {
    logEvent(standIn, issue, by, head ? 'base_ref_deleted' : 'head_ref_deleted');
    return close(standIn, issue, by);
  }
  const common = await git.mergeBase(base, head);
  if (!common) return close(standIn, issue, by);
  const headMoved = head !== issue.pull.headSha;
  if (headMoved) await moveHead(standIn, issue, by, head, base);
  // Nothing is left to merge: either the base took the head in, or the head was reset to the base.
  if (common === head) close(standIn, issue, by, { mergedAs: headMoved ? undefined : base });
}

async function moveHead(standIn: StandInState, issue: Pull, by: Login, after: string, base: string) {
  const { db } = standIn;
  const git = bare(standIn, db.repos.get(issue.repoId));
  const before = issue.pull.headSha;
  const forced = !(await git.contains(after, before));
  const changed = (await git.run(['diff', '-z', '--name-only', before, after])).bytes.toString().split('\0');
  await git.run(['update-ref', `refs/pull/${issue.number}/head`, after]);

  if (forced) logEvent(standIn, issue, by, 'head_ref_force_pushed', { commit_id: after });
  for (const comment of db.reviewComments.where('issueId', issue.id)) {
    if (changed.includes(comment.place.path)) db.reviewComments.update(comment, { outdated: true });
  }
  for (const review of standIn.faults.strikes('moveApprovals') ? db.reviews.where('issueId', issue.id) : []) {
    if (review.state === 'APPROVED') db.reviews.update(review, { commit: after });
  }
  touch(standIn, issue, { pull: { ...issue.pull, headSha: after, baseSha: base } });
  announcePull(standIn, issue, 'synchronize', by, { before, after });
}
