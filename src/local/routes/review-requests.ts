import { z } from 'zod';
import { roleOf } from '../api/actor.ts';
import { ApiError, created, ok } from '../api/reply.ts';
import { inRepo, parse, type RepoCall } from '../api/route.ts';
import { announcePull, logEvent, touch } from '../lifecycle.ts';
import { findLogin, userShape } from '../shapes/accounts.ts';
import { pullSummaryShape } from '../shapes/pulls.ts';
import { pullOf } from './subjects.ts';

const ReviewRequest = z.object({ reviewers: z.array(z.string()).default([]) });

function requestReviewers(call: RepoCall) {
  const { standIn, actor } = call;
  const issue = pullOf(call);
  const reviewers = parse(ReviewRequest, call.body).reviewers.map((name) => {
    const login = findLogin(name);
    if (login === issue.author) throw new ApiError(422, 'Review cannot be requested from pull request author.');
    if (!login || roleOf(login) === 'none')
      throw new ApiError(422, 'Reviews may only be requested from collaborators.');
    return login;
  });
  for (const login of reviewers) {
    if (issue.pull.reviewers.includes(login)) continue;
    touch(standIn, issue, { pull: { ...issue.pull, reviewers: [...issue.pull.reviewers, login] } });
    const details = { requested_reviewer: userShape(standIn, login) };
    logEvent(standIn, issue, actor.login, 'review_requested', {
      ...details,
      review_requester: userShape(standIn, actor.login),
    });
    announcePull(standIn, issue, 'review_requested', actor.login, details);
  }
  return created(pullSummaryShape(standIn, issue));
}

export const reviewRequestRoutes = inRepo({
  'POST /pulls/{pull_number}/requested_reviewers': ['pull_requests:write', requestReviewers],
  'GET /pulls/{pull_number}/requested_reviewers': [
    'pull_requests:read',
    (call) => ok({ users: pullSummaryShape(call.standIn, pullOf(call)).requested_reviewers, teams: [] }),
  ],
});
