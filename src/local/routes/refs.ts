import { page } from '../api/lists.ts';
import { ApiError, found, noContent, ok } from '../api/reply.ts';
import { inRepo, type RepoCall } from '../api/route.ts';
import { bare, exclusively, NO_COMMIT } from '../git/bare.ts';
import { moveRef } from '../git/ref-moves.ts';
import { linked, urlsOf } from '../shapes/accounts.ts';
import { requiredOn } from './protection.ts';

const refOf = ({ standIn, repo, param }: RepoCall) => bare(standIn, repo).ref(`refs/${param('ref')}`);

async function getRef(call: RepoCall) {
  const { ref, type, sha } = found(await refOf(call));
  const { api } = urlsOf(call.standIn, call.repo.id);
  const object = { type, sha, url: `${api}/git/${type}s/${sha}` };
  return ok({ ref, node_id: `REF_${ref}`, url: `${api}/git/${encodeURI(ref)}`, object });
}

async function deleteRef(call: RepoCall) {
  const { standIn, repo, actor } = call;
  const { ref, sha } = (await refOf(call)) ?? {};
  if (!ref || !sha) throw new ApiError(422, 'Reference does not exist');
  if (ref === `refs/heads/${repo.defaultBranch}`) throw new ApiError(422, 'Cannot delete the default branch');
  await moveRef(standIn, repo, actor.login, { ref, before: sha, after: NO_COMMIT });
  return noContent;
}

async function namedUnder({ standIn, repo }: RepoCall, prefix: string) {
  const { api } = urlsOf(standIn, repo.id);
  return (await bare(standIn, repo).refs(prefix)).map(({ ref, commit: sha }) => ({
    name: ref.slice(prefix.length),
    commit: { sha, url: `${api}/commits/${sha}` },
  }));
}

async function listBranches(call: RepoCall) {
  const branches = await namedUnder(call, 'refs/heads/');
  return page(call, branches, (_, branch) => ({ ...branch, protected: requiredOn(call, branch.name) !== undefined }));
}

async function listTags(call: RepoCall) {
  const { api } = urlsOf(call.standIn, call.repo.id);
  return page(call, (await namedUnder(call, 'refs/tags/')).reverse(), (_, tag) => ({
    ...tag,
    ...linked(api, 'zipball tarball'),
    node_id: `REF_refs/tags/${tag.name}`,
  }));
}

export const refRoutes = inRepo({
  'GET /git/ref/{ref}': ['contents:read', getRef],
  'DELETE /git/refs/{ref}': ['contents:write', (call) => exclusively(call.repo, () => deleteRef(call))],
  'GET /branches': ['contents:read', listBranches],
  'GET /tags': ['contents:read', listTags],
});
