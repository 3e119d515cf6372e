import { z } from 'zod';
import { arranged, page } from '../api/lists.ts';
import { ApiError, created, found, invalid, ok } from '../api/reply.ts';
import { authored, inRepo, named, parse, type RepoCall } from '../api/route.ts';
import { bare } from '../git/bare.ts';
import { locate } from '../git/diff.ts';
import { logEvent, touch } from '../lifecycle.ts';
import { pullSummaryShape, reviewCommentShape, reviewShape } from '../shapes/pulls.ts';
import type { Review, ReviewComment } from '../state/records.ts';
import { CommentText, NewComment } from './comments.ts';
import { baseOf } from './pulls.ts';
import { commitOf, pullOf, reviewCommentOf } from './subjects.ts';

const STATES = { APPROVE: 'APPROVED', REQUEST_CHANGES: 'CHANGES_REQUESTED', COMMENT: 'COMMENTED' } as const;

const Inline = NewComment.extend({
  path: z.string().min(1),
  line: z.int().optional(),
  position: z.int().optional(),
  side: z.enum(['LEFT', 'RIGHT']).default('RIGHT'),
});
const NewReview = z.object({
  event: z.enum(['APPROVE', 'REQUEST_CHANGES', 'COMMENT']),
  body: CommentText.default(''),
  commit_id: z.string().optional(),
  comments: z.array(Inline).default([]),
});

type Remark = Pick<ReviewComment, 'body' | 'place' | 'replyTo' | 'outdated'>;

function announce(call: RepoCall, route: string, details: object) {
  const { standIn, repo, actor } = call;
  standIn.announce(route, actor.login, repo.id, () => ({
    pull_request: pullSummaryShape(standIn, pullOf(call)),
    ...details,
  }));
}

const announceReview = (call: RepoCall, action: string, review: Review) =>
  announce(call, `pull_request_review.${action}`, {
    review: { ...reviewShape(call.standIn, review), state: review.state.toLowerCase(), body: review.body || null },
  });

/** Every inline comment belongs to a review, even a lone reply. */
function submit(call: RepoCall, verdict: Pick<Review, 'state' | 'body' | 'commit'>, remarks: Remark[]) {
  const { standIn, actor } = call;
  const issue = pullOf(call);
  const shared = { ...authored(call), issueId: issue.id, commit: verdict.commit };
  const review = standIn.db.reviews.add({ ...shared, ...verdict });
  const comments = remarks.map((remark) =>
    standIn.db.reviewComments.add({ ...shared, ...remark, reviewId: review.id }),
  );
  const reviewers = issue.pull.reviewers.filter((login) => login !== actor.login);
  touch(standIn, issue, { pull: { ...issue.pull, reviewers } });

  announceReview(call, 'submitted', review);
  const shown = comments.map((comment) => reviewCommentShape(standIn, comment));
  for (const comment of shown) {
    const lines = { line: comment.line ?? null, original_line: comment.original_line ?? null };
    announce(call, 'pull_request_review_comment.created', { comment: { ...comment, ...lines } });
  }
  return { review: reviewShape(standIn, review), comments: shown };
}

async function placed(call: RepoCall, commit: string, { body, ...target }: z.infer<typeof Inline>): Promise<Remark> {
  const place = await locate(bare(call.standIn, call.repo), await baseOf(call, pullOf(call)), commit, target);
  if (!place) throw invalid('PullRequestReviewComment', `${target.path}: line must be part of the diff`, 'line');
  return { body, place };
}

async function createReview(call: RepoCall) {
  const issue = pullOf(call);
  const { event, body, commit_id = issue.pull.headSha, comments } = parse(NewReview, call.body);
  if (event !== 'COMMENT' && issue.author === call.actor.login) {
    throw new ApiError(422, `Can not ${event === 'APPROVE' ? 'approve' : 'request changes on'} your own pull request`);
  }
  if (event !== 'APPROVE' && !body && comments.length === 0)
    throw new ApiError(422, 'A review needs a body or comments');
  const commit = await commitOf(call, commit_id);
  const remarks = await Promise.all(comments.map((comment) => placed(call, commit, comment)));
  return ok(submit(call, { state: STATES[event], body, commit }, remarks).review);
}

function reviewOf(call: RepoCall) {
  const review = named(call, call.standIn.db.reviews, 'review_id');
  return found(review.issueId === pullOf(call).id && review);
}

function dismiss(call: RepoCall) {
  const { standIn, actor } = call;
  const review = reviewOf(call);
  const { message } = parse(z.object({ message: z.string().min(1) }), call.body);
  const state = review.state.toLowerCase();
  if (['commented', 'dismissed'].includes(state))
    throw new ApiError(422, `Can not dismiss a ${state} pull request review`);
  standIn.db.reviews.update(review, { state: 'DISMISSED' });
  const dismissed_review = { state, review_id: review.id, dismissal_message: message };
  // GitHub does not promise that this changes the pull request's `updated_at`.
  logEvent(standIn, pullOf(call), actor.login, 'review_dismissed', { dismissed_review });
  announceReview(call, 'dismissed', review);
  return ok(reviewShape(standIn, review));
}

const comment = (call: RepoCall, commit: string, remark: Remark) =>
  created(submit(call, { state: 'COMMENTED', body: '', commit }, [remark]).comments[0]);

function reply(call: RepoCall, to = Number(call.param('comment_id'))) {
  const parent = call.standIn.db.reviewComments.find(to);
  const { id, replyTo = id, place, outdated, commit } = found(parent?.issueId === pullOf(call).id && parent);
  return comment(call, commit, { ...parse(NewComment, call.body), place, outdated, replyTo });
}

async function createComment(call: RepoCall) {
  const { in_reply_to } = parse(z.object({ in_reply_to: z.int().optional() }), call.body);
  if (in_reply_to) return reply(call, in_reply_to);
  const { commit_id, ...inline } = parse(Inline.extend({ commit_id: z.string() }), call.body);
  const commit = await commitOf(call, commit_id);
  return comment(call, commit, await placed(call, commit, inline));
}

const listComments = (call: RepoCall, field: 'repoId' | 'issueId' | 'reviewId', id: number) =>
  page(call, arranged(call, call.standIn.db.reviewComments.where(field, id), 'asc'), reviewCommentShape);

export const reviewRoutes = inRepo({
  'GET /pulls/{pull_number}/reviews': [
    'pull_requests:read',
    (call) => page(call, call.standIn.db.reviews.where('issueId', pullOf(call).id), reviewShape),
  ],
  'POST /pulls/{pull_number}/reviews': ['pull_requests:join', createReview],
  'GET /pulls/{pull_number}/reviews/{review_id}': [
    'pull_requests:read',
    (call) => ok(reviewShape(call.standIn, reviewOf(call))),
  ],
  'PUT /pulls/{pull_number}/reviews/{review_id}/dismissals': ['pull_requests:write', dismiss],
  'GET /pulls/{pull_number}/reviews/{review_id}/comments': [
    'pull_requests:read',
    (call) => listComments(call, 'reviewId', reviewOf(call).id),
  ],
  'GET /pulls/{pull_number}/comments': ['pull_requests:read', (call) => listComments(call, 'issueId', pullOf(call).id)],
  'GET /pulls/comments': ['pull_requests:read', (call) => listComments(call, 'repoId', call.repo.id)],
  'GET /pulls/comments/{comment_id}': [
    'pull_requests:read',
    (call) => ok(reviewCommentShape(call.standIn, reviewCommentOf(call))),
  ],
  'POST /pulls/{pull_number}/comments': ['pull_requests:join', createComment],
  'POST /pulls/{pull_number}/comments/{comment_id}/replies': ['pull_requests:join', reply],
});
