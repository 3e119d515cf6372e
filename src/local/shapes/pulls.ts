import type { Pull, Review, ReviewComment } from '../state/records.ts';
import { OWNER, type StandInState } from '../state/state.ts';
import { authorFields, dated, identified, repoShape, urlsOf, userShape } from './accounts.ts';
import { pageOf, reactionCounts, topicShape } from './issues.ts';

const hrefs = (links: Record<string, string>) =>
  Object.fromEntries(Object.entries(links).map(([name, href]) => [name, { href }]));

/** A pull request as lists show it. */
export function pullSummaryShape(standIn: StandInState, issue: Pull) {
  const { pull } = issue;
  const { api } = urlsOf(standIn, issue.repoId);
  const url = `${api}/pulls/${issue.number}`;
  const page = pageOf(standIn, issue);
  const repo = repoShape(standIn, standIn.db.repos.get(issue.repoId));
  const end = (ref: string, sha: string) => ({ label: `${OWNER}:${ref}`, ref, sha, repo, user: repo.owner });
  const links = {
    issue: `${api}/issues/${issue.number}`,
    comments: `${api}/issues/${issue.number}/comments`,
    commits: `${url}/commits`,
    statuses: `${api}/statuses/${pull.headSha}`,
    review_comments: `${url}/comments`,
    review_comment: `${api}/pulls/comments`,
  };
  return {
    ...topicShape(standIn, issue),
    ...Object.fromEntries(Object.entries(links).map(([name, link]) => [`${name}_url`, link])),
    _links: hrefs({ ...links, self: url, html: page }),
    url,
    diff_url: `${page}.diff`,
    patch_url: `${page}.patch`,
    head: end(pull.head, pull.headSha),
    base: end(pull.base, pull.baseSha),
    draft: pull.draft,
    requested_reviewers: pull.reviewers.map((login) => userShape(standIn, login)),
    requested_teams: [],
    merged_at: pull.merged?.at ?? null,
    merge_commit_sha: pull.merged?.sha ?? null,
    auto_merge: null,
  };
}

/** What only git can tell. GitHub works it out in the background, so webhooks come without it. */
export const UNMEASURED = {
  mergeable: null as boolean | null,
  mergeable_state: 'unknown',
  commits: 0,
  additions: 0,
  deletions: 0,
  changed_files: 0,
};

export const pullShape = (standIn: StandInState, issue: Pull, measured = UNMEASURED) => ({
  ...pullSummaryShape(standIn, issue),
  ...measured,
  merged: issue.pull.merged !== undefined,
  merged_by: issue.pull.merged ? userShape(standIn, issue.pull.merged.by) : null,
  maintainer_can_modify: false,
  comments: standIn.db.comments.where('issueId', issue.id).length,
  review_comments: standIn.db.reviewComments.where('issueId', issue.id).length,
});

function remarkShape(standIn: StandInState, remark: Review | ReviewComment, anchor: string) {
  const issue = standIn.db.issues.get(remark.issueId);
  const { api } = urlsOf(standIn, remark.repoId);
  const links = {
    html: `${pageOf(standIn, issue)}#${anchor}${remark.id}`,
    pull_request: `${api}/pulls/${issue.number}`,
  };
  return {
    ...authorFields(standIn, remark.author),
    body: remark.body,
    commit_id: remark.commit,
    html_url: links.html,
    pull_request_url: links.pull_request,
    _links: hrefs(links),
  };
}

export const reviewShape = (standIn: StandInState, review: Review) => ({
  ...identified('PRR', review.id),
  ...remarkShape(standIn, review, 'pullrequestreview-'),
  state: review.state,
  submitted_at: review.createdAt,
});

export function reviewCommentShape(standIn: StandInState, comment: ReviewComment) {
  const { path, line, side, position, hunk } = comment.place;
  const url = `${urlsOf(standIn, comment.repoId).api}/pulls/comments/${comment.id}`;
  const remark = remarkShape(standIn, comment, 'discussion_r');
  return {
    ...dated('PRRC', comment),
    ...remark,
    _links: { ...remark._links, self: { href: url } },
    url,
    pull_request_review_id: comment.reviewId,
    in_reply_to_id: comment.replyTo,
    path,
    side,
    subject_type: line ? 'line' : 'file',
    line: comment.outdated ? undefined : line,
    original_line: line,
    position,
    original_position: position,
    original_commit_id: comment.commit,
    diff_hunk: hunk,
    start_line: null,
    original_start_line: null,
    start_side: null,
    reactions: reactionCounts(standIn, comment.id, url),
  };
}
