import { skipsWorkflows } from '../actions/skipping.ts';
import { announcePull, closeReferenced, close, logEvent, openPulls, touch } from '../lifecycle.ts';
import { urlsOf } from '../shapes/accounts.ts';
import { commitSummaryShape } from '../shapes/commits.ts';
import type { Site } from '../site.ts';
import { type Login, type Pull, type Repo, timestamp } from '../state/records.ts';
import { bare, NO_COMMIT } from './bare.ts';

export interface RefMove {
  ref: string;
  before: string;
  after: string;
}

const PUSH_EVENT_COMMITS = 2048;

/** Custom refs send no webhook and touch no pull request. */
export const isWatched = (ref: string) => /^refs\/(heads|tags)\//.test(ref);

export async function moveRef(site: Site, repo: Repo, by: Login, move: RefMove) {
  await bare(site, repo).run(['update-ref', move.ref, move.after, move.before]);
  if (isWatched(move.ref)) await refMoved(site, repo, by, move);
}

/** Everything that follows when a branch or tag moves. */
export async function refMoved(site: Site, repo: Repo, by: Login, { ref, before, after }: RefMove) {
  const git = bare(site, repo);
  const [created, deleted] = [before === NO_COMMIT, after === NO_COMMIT];
  const forced = !created && !deleted && !(await git.contains(after, before));
  const range = created ? ['-1', after] : [`-${PUSH_EVENT_COMMITS}`, `${before}..${after}`];
  const commits = deleted ? [] : await git.log(...range);
  site.db.repos.update(repo, { pushedAt: timestamp() });
  const [head] = commits.length > 0 || deleted ? commits.slice(-1) : await git.log('-1', after);
  if (head && !skipsWorkflows(head.message)) site.ciStarts.push({ repoId: repo.id, ref, commit: after });

  site.announce('push', by, repo, () => {
    const { web } = urlsOf(site, repo.id);
    const shown = commits.map((commit) => ({
      ...commitSummaryShape(commit),
      distinct: true,
      url: `${web}/commit/${commit.sha}`,
    }));
    const compare = `${web}/compare/${before}...${after}`;
    const history = { commits: shown, head_commit: shown.at(-1) ?? null, compare, base_ref: null };
    return { ref, before, after, created, deleted, forced, pusher: { name: by }, ...history };
  });

  for (const issue of openPulls(site, repo)) {
    if ([issue.pull.head, issue.pull.base].some((branch) => ref === `refs/heads/${branch}`)) {
      await followBranches(site, issue, by);
    }
  }
  if (ref === `refs/heads/${repo.defaultBranch}`) {
    for (const { message } of commits) closeReferenced(site, repo, message, by);
  }
}

/** Brings an open pull request into line with its two branches. */
export async function followBranches(site: Site, issue: Pull, by: Login) {
  const git = bare(site, site.db.repos.get(issue.repoId));
  const [head, base] = await Promise.all([git.tipOf(issue.pull.head), git.tipOf(issue.pull.base)]);
  if (!head || !base) {
    logEvent(site, issue, by, head ? 'base_ref_deleted' : 'head_ref_deleted');
    return close(site, issue, by);
  }
  const common = await git.mergeBase(base, head);
  if (!common) return close(site, issue, by);
  const headMoved = head !== issue.pull.headSha;
  if (headMoved) await moveHead(site, issue, by, head, base);
  // Nothing is left to merge: either the base took the head in, or the head was reset to the base.
  if (common === head) close(site, issue, by, { mergedAs: headMoved ? undefined : base });
}

async function moveHead(site: Site, issue: Pull, by: Login, after: string, base: string) {
  const { db } = site;
  const git = bare(site, db.repos.get(issue.repoId));
  const before = issue.pull.headSha;
  const forced = !(await git.contains(after, before));
  const changed = (await git.run(['diff', '-z', '--name-only', before, after])).bytes.toString().split('\0');
  await git.run(['update-ref', `refs/pull/${issue.number}/head`, after]);

  if (forced) logEvent(site, issue, by, 'head_ref_force_pushed', { commit_id: after });
  for (const comment of db.reviewComments.where('issueId', issue.id)) {
    if (changed.includes(comment.place.path)) db.reviewComments.update(comment, { outdated: true });
  }
  for (const review of site.faults.moveApprovals ? db.reviews.where('issueId', issue.id) : []) {
    if (review.state === 'APPROVED') db.reviews.update(review, { commit: after });
  }
  touch(site, issue, { pull: { ...issue.pull, headSha: after, baseSha: base } });
  announcePull(site, issue, 'synchronize', by, { before, after });
}
