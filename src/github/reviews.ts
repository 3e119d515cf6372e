import { z } from 'zod';
import type { Api } from './api.ts';
import { fields, Ignored, maybe, Text, Time, User } from './fields.ts';
import type { RepositoryInfo } from './repositories.ts';

const Review = fields({
  id: z.number(),
  user: User,
  state: z.enum(['APPROVED', 'CHANGES_REQUESTED', 'COMMENTED', 'DISMISSED', 'PENDING']),
  body: Text,
  commit_id: maybe(z.string()),
  submitted_at: maybe(Time),
}).transform(({ commitId, ...review }) => ({ ...review, commit: commitId }));
export type Review = z.infer<typeof Review> & { submittedAt: string };

const ReviewComment = z
  .object({
    id: z.number(),
    body: Text,
    path: z.string(),
    line: maybe(z.number()),
    original_line: maybe(z.number()),
    in_reply_to_id: maybe(z.number()),
    pull_request_review_id: maybe(z.number()),
    user: User,
  })
  .transform(({ line, original_line, in_reply_to_id, pull_request_review_id, ...comment }) => ({
    ...comment,
    line: line ?? original_line,
    inReplyTo: in_reply_to_id,
    review: pull_request_review_id,
  }));
export type ReviewComment = z.infer<typeof ReviewComment>;

const Reviews = z.array(Review);
const ReviewComments = z.array(ReviewComment);

const THREADS = `query ($owner: String!, $name: String!, $number: Int!, $cursor: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $cursor) {
        pageInfo { hasNextPage endCursor }
        nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
      }
    }
  }
}`;

const Threads = z
  .object({
    repository: z.object({
      pullRequest: z.object({
        reviewThreads: z.object({
          pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: maybe(z.string()) }),
          nodes: z.array(
            z.object({
              isResolved: z.boolean(),
              comments: z.object({ nodes: z.array(z.object({ fullDatabaseId: z.coerce.number() })) }),
            }),
          ),
        }),
      }),
    }),
  })
  .transform(({ repository }) => repository.pullRequest.reviewThreads);

/** Oldest first. Replies go to the first. */
type Thread = { comments: ReviewComment[] };

export function reviews(api: Api, { owner, name }: RepositoryInfo) {
  const threadComments = (pull_number: number) =>
    api.list('GET /repos/{owner}/{repo}/pulls/{pull_number}/comments', { pull_number }, ReviewComments);

  return {
    /** Those submitted, oldest first. */
    reviews: async (pull_number: number) =>
      (await api.list('GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews', { pull_number }, Reviews)).filter(
        (review): review is Review => review.state !== 'PENDING' && review.submittedAt !== undefined,
      ),

    /** Every line comment on the pull request, oldest first. */
    threadComments,

    /** Only GraphQL knows what is resolved. The comments come from REST, where a long thread needs no paging of its own. */
    async unresolvedThreads(number: number): Promise<Thread[]> {
      const byRoot = new Map<number, Thread>();
      let cursor: string | undefined;
      do {
        const { nodes, pageInfo } = await api.graphql(THREADS, { owner, name, number, cursor }, Threads);
        for (const { isResolved, comments } of nodes) {
          const [root] = comments.nodes;
          if (root && !isResolved) byRoot.set(root.fullDatabaseId, { comments: [] });
        }
        cursor = pageInfo.hasNextPage ? pageInfo.endCursor : undefined;
      } while (cursor);
      if (byRoot.size === 0) return [];

      for (const comment of await threadComments(number)) {
        (byRoot.get(comment.id) ?? byRoot.get(comment.inReplyTo ?? 0))?.comments.push(comment);
      }
      return [...byRoot.values()].filter(({ comments }) => comments.length > 0);
    },

    replyInThread(pull_number: number, comment_id: number, body: string) {
      const route = 'POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies';
      return api.write(route, { pull_number, comment_id, body }, ReviewComment);
    },

    async requestReviewers(pull_number: number, reviewers: string[]) {
      const route = 'POST /repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers';
      if (reviewers.length > 0) await api.write(route, { pull_number, reviewers }, Ignored);
    },

    dismissReview(pull_number: number, review_id: number, message: string) {
      const route = 'PUT /repos/{owner}/{repo}/pulls/{pull_number}/reviews/{review_id}/dismissals';
      return api.write(route, { pull_number, review_id, message }, Ignored);
    },
  };
}
