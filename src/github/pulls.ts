import { z } from 'zod';
import type { Api, Since } from './api.ts';
import { statusOf } from './errors.ts';
import { fields, Ignored, maybe, Text, Time, User } from './fields.ts';
import { NEWEST_FIRST } from './issues.ts';
import type { RepositoryInfo } from './repositories.ts';

const Side = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.number() }).nullish() });

const Pull = fields({
  number: z.number(),
  node_id: z.string(),
  state: z.enum(['open', 'closed']),
  draft: z.boolean().default(false),
  merged_at: maybe(Time),
  merge_commit_sha: maybe(z.string()),
  merged_by: User,
  mergeable_state: Text,
  body: Text,
  title: z.string(),
  head: Side,
  base: Side,
  user: User,
  html_url: z.string(),
  updated_at: Time,
}).transform(({ mergeCommitSha, mergedBy, head, base, ...pull }) => ({
  ...pull,
  merged: pull.mergedAt !== undefined,
  // Until the merge, this field names a trial commit.
  mergeCommit: pull.mergedAt && mergeCommitSha,
  /** Only `pull` knows: lists leave it out. */
  mergedBy: mergedBy.login === 'ghost' ? undefined : mergedBy,
  headRef: head.ref,
  headSha: head.sha,
  /** A fork can name its branch like one of Slipway's. */
  isFork: head.repo?.id !== base.repo?.id,
}));
export type Pull = z.infer<typeof Pull>;

const Pulls = z.array(Pull);
const Merged = z.object({ sha: z.string() }).transform(({ sha }) => sha);
const QueueEntry = z.object({ enqueuedAt: Time }).transform(({ enqueuedAt }) => enqueuedAt);
const Enqueued = z
  .object({ enqueuePullRequest: z.object({ mergeQueueEntry: QueueEntry }) })
  .transform(({ enqueuePullRequest }) => enqueuePullRequest.mergeQueueEntry);
const QueuePlace = z
  .object({
    node: z.object({
      state: z.string(),
      mergeQueueEntry: maybe(QueueEntry),
      timelineItems: z.object({ nodes: z.array(z.object({ createdAt: Time, reason: Text })) }),
    }),
  })
  .transform(({ node }) => ({
    isOpen: node.state === 'OPEN',
    queuedAt: node.mergeQueueEntry,
    removal: node.timelineItems.nodes[0],
  }));

const ENQUEUE = `mutation ($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $head }) { mergeQueueEntry { enqueuedAt } }
}`;
const QUEUE_PLACE = `query ($id: ID!) { node(id: $id) { ... on PullRequest {
  state
  mergeQueueEntry { enqueuedAt }
  timelineItems(last: 1, itemTypes: [REMOVED_FROM_MERGE_QUEUE_EVENT]) {
    nodes { ... on RemovedFromMergeQueueEvent { createdAt reason } }
  }
} } }`;

type MergeMethod = 'merge' | 'squash' | 'rebase';
const METHOD_FORBIDDEN = /not allowed|must not contain merge commits/i;

export const pulls = (api: Api, repository: RepositoryInfo) => ({
  /** Last updated first. Pages are short, because each entry is large. */
  pullsSince(since: Since) {
    const route = 'GET /repos/{owner}/{repo}/pulls';
    return api.recent(route, { state: 'all', ...NEWEST_FIRST, per_page: 30 }, Pulls, since, 'updatedAt');
  },

  openPulls: () => api.list('GET /repos/{owner}/{repo}/pulls', { state: 'open' }, Pulls),

  pull: (pull_number: number) => api.get('GET /repos/{owner}/{repo}/pulls/{pull_number}', { pull_number }, Pull),

  /** The branch's open pull request, or else its newest. */
  async findPull(branch: string): Promise<Pull | undefined> {
    const head = `${repository.owner}:${branch}`;
    const listed = await api.list('GET /repos/{owner}/{repo}/pulls', { state: 'all', head }, Pulls);
    const own = listed.filter((pull) => pull.headRef === branch && !pull.isFork).sort((a, b) => b.number - a.number);
    return own.find((pull) => pull.state === 'open') ?? own[0];
  },

  createPull({ branch, title, body }: { branch: string; title: string; body: string }) {
    const params = { head: branch, base: repository.defaultBranch, title, body, draft: true };
    return api.write('POST /repos/{owner}/{repo}/pulls', params, Pull);
  },

  updatePull: (pull_number: number, { title, body, state }: Partial<Pick<Pull, 'title' | 'body' | 'state'>>) =>
    api.write('PATCH /repos/{owner}/{repo}/pulls/{pull_number}', { pull_number, title, body, state }, Pull),

  setDraft(nodeId: string, draft: boolean) {
    const mutation = draft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview';
    const query = `mutation ($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { pullRequest { isDraft } } }`;
    return api.graphql(query, { id: nodeId }, Ignored);
  },

  /** Adds it to the merge queue only if its head is still `head`, and returns GitHub's time of that. */
  enqueue: (nodeId: string, head: string) => api.graphql(ENQUEUE, { id: nodeId, head }, Enqueued),

  /** Since when it has been in the merge queue, and when and why it last left. */
  queuePlace: (nodeId: string) => api.graphql(QUEUE_PLACE, { id: nodeId }, QueuePlace),

  /** Merges only if the head is still `sha` (409 otherwise), and returns the resulting commit. */
  merge(pull_number: number, sha: string): Promise<string> {
    const mergeBy = (merge_method: MergeMethod) =>
      api.write('PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge', { pull_number, sha, merge_method }, Merged);
    // Settings, branch protection and rulesets can each forbid a method, and the App cannot read them all.
    const elseBy = (method: MergeMethod) => (error: unknown) => {
      if (statusOf(error) === 405 && METHOD_FORBIDDEN.test(String(error))) return mergeBy(method);
      throw error;
    };
    return mergeBy('merge').catch(elseBy('squash')).catch(elseBy('rebase'));
  },
});
