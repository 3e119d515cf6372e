import { z } from 'zod';
import { canWrite } from '../api/actor.ts';
import { arranged, page } from '../api/lists.ts';
import { ApiError, created, noContent, ok } from '../api/reply.ts';
import { authored, inRepo, parse, queryOf, type RepoCall } from '../api/route.ts';
import { touch } from '../lifecycle.ts';
import { commentShape, issueShape } from '../shapes/issues.ts';
import { timestamp, type Comment } from '../state/records.ts';
import { commentOf, issueOf } from './subjects.ts';

/** The limit is in bytes, whatever GitHub's message says. */
export const CommentText = z
  .string()
  .refine((text) => Buffer.byteLength(text) <= 262_144, 'Body is too long (maximum is 65536 characters)');
export const NewComment = z.object({ body: CommentText.regex(/\S/, 'Body cannot be blank') });

/** Writers may change other people's comments. */
function editable(call: RepoCall) {
  const comment = commentOf(call);
  if (comment.author === call.actor.login || canWrite(call.actor)) return comment;
  throw new ApiError(403, 'Must have push access to repository.');
}

function announce({ standIn, repo, actor }: RepoCall, action: string, comment: Comment, details: object = {}) {
  const issue = touch(standIn, standIn.db.issues.get(comment.issueId));
  standIn.announce(`issue_comment.${action}`, actor.login, repo.id, () => ({
    issue: issueShape(standIn, issue),
    comment: commentShape(standIn, comment),
    ...details,
  }));
}

function create(call: RepoCall) {
  const fields = { ...authored(call), issueId: issueOf(call).id, ...parse(NewComment, call.body) };
  const comment = call.standIn.db.comments.add(fields);
  announce(call, 'created', comment);
  return created(commentShape(call.standIn, comment));
}

function update(call: RepoCall) {
  const comment = editable(call);
  const changes = { body: { from: comment.body } };
  call.standIn.db.comments.update(comment, { ...parse(NewComment, call.body), updatedAt: timestamp() });
  announce(call, 'edited', comment, { changes });
  return ok(commentShape(call.standIn, comment));
}

function remove(call: RepoCall) {
  const comment = editable(call);
  call.standIn.db.comments.remove(comment);
  announce(call, 'deleted', comment);
  return noContent;
}

function listInRepo(call: RepoCall) {
  // `direction` is ignored without `sort`.
  if (!queryOf(call).sort) call.url.searchParams.delete('direction');
  return page(call, arranged(call, call.standIn.db.comments.where('repoId', call.repo.id), 'asc'), commentShape);
}

const listOnIssue = (call: RepoCall) =>
  page(call, arranged(call, call.standIn.db.comments.where('issueId', issueOf(call).id), 'asc'), commentShape);

export const commentRoutes = inRepo({
  'GET /issues/comments': ['issues:read', listInRepo],
  'GET /issues/{issue_number}/comments': ['issues:read', listOnIssue],
  'POST /issues/{issue_number}/comments': ['issues:join', create],
  'GET /issues/comments/{comment_id}': ['issues:read', (call) => ok(commentShape(call.standIn, commentOf(call)))],
  'PATCH /issues/comments/{comment_id}': ['issues:join', update],
  'DELETE /issues/comments/{comment_id}': ['issues:join', remove],
});
