import { z } from 'zod';
import { ApiError, found, noContent, ok } from '../api/reply.ts';
import { inRepo, parse, type RepoCall } from '../api/route.ts';
import { bare, exclusively } from '../git/bare.ts';
import { MERGE_METHODS } from '../git/merges.ts';
import { moveRef, refMoved } from '../git/ref-moves.ts';
import { close } from '../lifecycle.ts';
import { pageOf } from '../shapes/issues.ts';
import { OWNER } from '../state/state.ts';
import { guardSignatures, missingCheck, rulesOn } from './protection.ts';
import { baseOf, isBehind } from './pulls.ts';
import { pullOf } from './subjects.ts';

const Merge = z.object({
  merge_method: z.enum(['merge', 'squash', 'rebase']).default('merge'),
  sha: z.string().optional(),
  commit_title: z.string().optional(),
  commit_message: z.string().optional(),
});
const Update = z.object({ expected_head_sha: z.string().optional() });

async function merge(call: RepoCall) {
  const { standIn, repo, actor } = call;
  const issue = pullOf(call);
  const { number, title, pull } = issue;
  const { merge_method: method, sha = pull.headSha, ...asked } = parse(Merge, call.body);
  if (issue.closed) throw new ApiError(405, 'Pull Request is not mergeable');
  if (pull.draft) throw new ApiError(405, 'Pull Request is still a draft');
  if (sha !== pull.headSha) throw new ApiError(409, 'Head branch was modified. Review and try the merge again.');
  if (missingCheck(call, issue)) throw new ApiError(405, `Required status check "${repo.requiredCheck}" is expected.`);
  if (rulesOn(repo, pull.base).some(({ type }) => type === 'merge_queue'))
    throw new ApiError(405, 'Changes must be made through the merge queue');
  // GitHub does not say that the branch is behind.
  if (await isBehind(call, issue)) throw new ApiError(405, '1 of 1 required status checks are expected.');
  await guardSignatures(call, issue);

  const git = bare(standIn, repo);
  const before = await baseOf(call, issue);
  const [subject, body] =
    method === 'squash'
      ? [
          `${title} (#${number})`,
          (await git.log(`${before}..${sha}`)).map(({ message }) => `* ${message}`).join('\n\n'),
        ]
      : [`Merge pull request #${number} from ${OWNER}/${pull.head}`, title];
  const message = `${asked.commit_title ?? subject}\n\n${asked.commit_message ?? body}`;
  const after = await MERGE_METHODS[method](git, before, sha, message, actor.login);
  if (!after)
    throw new ApiError(405, method === 'rebase' ? "This branch can't be rebased" : 'Pull Request is not mergeable');

  const ref = `refs/heads/${pull.base}`;
  await git.run(['update-ref', ref, after, before]);
  close(standIn, issue, actor.login, { mergedAs: after });
  await refMoved(standIn, repo, actor.login, { ref, before, after });
  return ok({ sha: after, merged: true, message: 'Pull Request successfully merged' });
}

async function updateBranch(call: RepoCall) {
  const { standIn, repo, actor } = call;
  const issue = pullOf(call);
  const { head, base, headSha: before } = issue.pull;
  const { expected_head_sha: expected = before } = parse(Update, call.body);
  const git = bare(standIn, repo);
  const baseSha = await baseOf(call, issue);
  if (expected !== before) throw new ApiError(422, "expected head sha didn't match current head ref.");
  if (issue.closed || (await git.contains(before, baseSha))) {
    throw new ApiError(422, 'There are no new commits on the base branch.');
  }
  const after = await MERGE_METHODS.merge(git, before, baseSha, `Merge branch '${base}' into ${head}`, actor.login);
  if (!after) throw new ApiError(422, 'merge conflict between base and head');
  await moveRef(standIn, repo, actor.login, { ref: `refs/heads/${head}`, before, after });
  return { status: 202, body: { message: 'Updating pull request branch.', url: pageOf(standIn, issue) } };
}

export const mergeRoutes = inRepo({
  'GET /pulls/{pull_number}/merge': ['pull_requests:read', (call) => found(pullOf(call).pull.merged && noContent)],
  'PUT /pulls/{pull_number}/merge': ['contents:write', (call) => exclusively(call.repo, () => merge(call))],
  'PUT /pulls/{pull_number}/update-branch': [
    'pull_requests:write',
    (call) => exclusively(call.repo, () => updateBranch(call)),
  ],
});
