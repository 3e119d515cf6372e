import { posix } from 'node:path';
import { found, noContent, ok, Refusal } from '../api/reply.ts';
import { inRepo, queryOf, type RepoCall } from '../api/route.ts';
import { bare, exclusively, NO_COMMIT } from '../git/bare.ts';
import { moveRef } from '../git/ref-moves.ts';
import { urlsOf } from '../shapes/accounts.ts';

const MAX_INLINE_BYTES = 1024 * 1024;
const MAX_ENTRIES = 1000;
const ENTRY_TYPES: Record<string, string> = { blob: 'file', tree: 'dir', commit: 'submodule' };

async function refOf({ site, repo, param }: RepoCall) {
  const name = `refs/${param('ref')}`;
  return (await bare(site, repo).refs(name)).find(({ ref }) => ref === name);
}

async function getRef(call: RepoCall) {
  const { ref, type, sha } = found(await refOf(call));
  const { api } = urlsOf(call.site, call.repo.id);
  const object = { type, sha, url: `${api}/git/${type}s/${sha}` };
  return ok({ ref, node_id: `REF_${ref}`, url: `${api}/git/${encodeURI(ref)}`, object });
}

async function deleteRef(call: RepoCall) {
  const { site, repo, actor } = call;
  const { ref, sha } = (await refOf(call)) ?? {};
  if (!ref || !sha) throw new Refusal(422, 'Reference does not exist');
  if (ref === `refs/heads/${repo.defaultBranch}`) throw new Refusal(422, 'Cannot delete the default branch');
  await moveRef(site, repo, actor.login, { ref, before: sha, after: NO_COMMIT });
  return noContent;
}

async function entriesAt({ site, repo }: RepoCall, commit: string, pathspec: string) {
  const { api, web } = urlsOf(site, repo.id);
  const listed = await bare(site, repo).run(['ls-tree', '-z', '--long', commit, '--', pathspec], { allow: [128] });
  return listed.bytes
    .toString()
    .split('\0')
    .slice(0, -1)
    .map((entry) => {
      const [, kind = '', sha = '', size] = entry.split(/\s+/, 4);
      const path = entry.slice(entry.indexOf('\t') + 1);
      const self = `${api}/contents/${encodeURI(path)}?ref=${commit}`;
      const _links = { self, git: `${api}/git/${kind}s/${sha}`, html: `${web}/${kind}/${commit}/${encodeURI(path)}` };
      const urls = { _links, url: self, git_url: _links.git, html_url: _links.html, download_url: null };
      return { type: ENTRY_TYPES[kind], name: posix.basename(path), path, sha, size: Number(size) || 0, ...urls };
    });
}

async function getContents(call: RepoCall) {
  const git = bare(call.site, call.repo);
  const commit = found(await git.commitAt(queryOf(call).ref ?? 'HEAD'));
  const path = call.param('path').replace(/\/$/, '');
  const entry = path ? found((await entriesAt(call, commit, path))[0]) : undefined;
  if (entry?.type !== 'file') return ok((await entriesAt(call, commit, `./${path}/`)).slice(0, MAX_ENTRIES));

  const { bytes } = await git.run(['cat-file', 'blob', entry.sha]);
  if (call.accept.includes('.raw')) return { ...ok(bytes), headers: { 'content-type': 'text/plain; charset=utf-8' } };
  if (bytes.length > MAX_INLINE_BYTES) return ok({ ...entry, encoding: 'none', content: '' });
  return ok({ ...entry, encoding: 'base64', content: bytes.toString('base64').replaceAll(/.{1,60}/g, '$&\n') });
}

export const gitDataRoutes = inRepo({
  'GET /git/ref/{ref}': ['contents:read', getRef],
  'DELETE /git/refs/{ref}': ['contents:write', (call) => exclusively(call.repo, () => deleteRef(call))],
  'GET /contents/{path}': ['contents:read', getContents],
});
