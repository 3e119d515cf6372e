import { z } from 'zod';
import { filtered, page } from '../api/lists.ts';
import { created, ok } from '../api/reply.ts';
import { authored, inRepo, parse, type RepoCall } from '../api/route.ts';
import { REACTIONS, reactionShape } from '../shapes/issues.ts';
import type { Row } from '../state/records.ts';
import { commentOf, issueOf, reviewCommentOf } from './subjects.ts';

const NewReaction = z.object({ content: z.enum(REACTIONS) });

function reactionsOn(path: string, scope: 'issues' | 'pull_requests', subjectOf: (call: RepoCall) => Row) {
  const given = (call: RepoCall) => call.standIn.db.reactions.where('subjectId', subjectOf(call).id);
  const list = (call: RepoCall) =>
    page(call, filtered(call, given(call), { content: ({ content }) => content }), reactionShape);

  function react(call: RepoCall) {
    const { standIn, actor } = call;
    const { content } = parse(NewReaction, call.body);
    const same = given(call).find((reaction) => reaction.author === actor.login && reaction.content === content);
    if (same) return ok(reactionShape(standIn, same));
    const reaction = standIn.db.reactions.add({ ...authored(call), subjectId: subjectOf(call).id, content });
    return created(reactionShape(standIn, reaction));
  }

  return inRepo({
    [`GET ${path}/reactions`]: [`${scope}:read`, list],
    [`POST ${path}/reactions`]: [`${scope}:join`, react],
  });
}

export const reactionRoutes = {
  ...reactionsOn('/issues/{issue_number}', 'issues', issueOf),
  ...reactionsOn('/issues/comments/{comment_id}', 'issues', commentOf),
  ...reactionsOn('/pulls/comments/{comment_id}', 'pull_requests', reviewCommentOf),
};
