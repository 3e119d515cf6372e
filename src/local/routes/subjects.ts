import { ApiError, found } from '../api/reply.ts';
import { named, type RepoCall } from '../api/route.ts';
import { bare } from '../git/bare.ts';
import { findIssue } from '../lifecycle.ts';
import { isPull } from '../state/records.ts';

/** The issue, pull request, comment or commit that a request is about. */

export const issueOf = ({ standIn, repo, param }: RepoCall) =>
  found(findIssue(standIn, repo, Number(param('issue_number'))));

export function pullOf({ standIn, repo, param }: RepoCall, number = Number(param('pull_number'))) {
  const issue = found(findIssue(standIn, repo, number));
  return found(isPull(issue) && issue);
}

export const commentOf = (call: RepoCall) => named(call, call.standIn.db.comments, 'comment_id');
export const reviewCommentOf = (call: RepoCall) => named(call, call.standIn.db.reviewComments, 'comment_id');

export async function commitOf({ standIn, repo, param }: RepoCall, ref = param('ref')) {
  const sha = await bare(standIn, repo).commitAt(ref);
  if (!sha) throw new ApiError(422, `No commit found for SHA: ${ref}`);
  return sha;
}
