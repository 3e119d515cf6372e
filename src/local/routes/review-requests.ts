import { z } from 'zod';
import { roleOf } from '../api/actor.ts';
import { created, ok, Refusal } from '../api/reply.ts';
import { inRepo, parse, type RepoCall } from '../api/route.ts';
import { announcePull, logEvent, touch } from '../lifecycle.ts';
import { LOGINS, userShape } from '../shapes/accounts.ts';
import { pullSummaryShape } from '../shapes/pulls.ts';
import { pullOf } from './subjects.ts';

const ReviewRequest = z.object({ reviewers: z.array(z.string()).default([]) });

function requestReviewers(call: RepoCall) {
  const { site, actor } = call;
  const issue = pullOf(call);
  const reviewers = parse(ReviewRequest, call.body).reviewers.map((name) => {
    const login = LOGINS.find((known) => known === name.toLowerCase());
    if (login === issue.author) throw new Refusal(422, 'Review cannot be requested from pull request author.');
    if (!login || roleOf(login) === 'none') throw new Refusal(422, 'Reviews may only be requested from collaborators.');
    return login;
  });
  for (const login of reviewers) {
    if (issue.pull.reviewers.includes(login)) continue;
    touch(site, issue, { pull: { ...issue.pull, reviewers: [...issue.pull.reviewers, login] } });
    const details = { requested_reviewer: userShape(site, login) };
    logEvent(site, issue, actor.login, 'review_requested', {
      ...details,
      review_requester: userShape(site, actor.login),
    });
    announcePull(site, issue, 'review_requested', actor.login, details);
  }
  return created(pullSummaryShape(site, issue));
}

export const reviewRequestRoutes = inRepo({
  'POST /pulls/{pull_number}/requested_reviewers': ['pull_requests:write', requestReviewers],
  'GET /pulls/{pull_number}/requested_reviewers': [
    'pull_requests:read',
    (call) => ok({ users: pullSummaryShape(call.site, pullOf(call)).requested_reviewers, teams: [] }),
  ],
});
