import { posix } from 'node:path';
import { z } from 'zod';
import { Repository } from '../../git/repository.ts';
import { ApiError, created, found, ok, plainText } from '../api/reply.ts';
import { inRepo, parse, queryOf, type RepoCall } from '../api/route.ts';
import { bare, exclusively } from '../git/bare.ts';
import { authorFor, makeCommit } from '../git/merges.ts';
import { moveRef } from '../git/ref-moves.ts';
import { urlsOf } from '../shapes/accounts.ts';
import { commitShape } from '../shapes/commits.ts';
import { gitDirOf } from '../state/state.ts';
import { guardWorkflows } from './protection.ts';

const MAX_INLINE_BYTES = 1024 * 1024;
const MAX_ENTRIES = 1000;
const ENTRY_TYPES: Record<string, string> = { blob: 'file', tree: 'dir', commit: 'submodule' };

const NewContent = z.object({
  message: z.string().min(1),
  content: z.string().transform((base64) => Buffer.from(base64, 'base64')),
  sha: z.string().optional(),
  branch: z.string().optional(),
});

async function entriesAt({ standIn, repo }: RepoCall, commit: string, pathspec: string) {
  const { api, web } = urlsOf(standIn, repo.id);
  const listed = await bare(standIn, repo).run(['ls-tree', '-z', '--long', commit, '--', pathspec], { allow: [128] });
  return listed.bytes
    .toString()
    .split('\0')
    .slice(0, -1)
    .map((entry) => {
      const [, kind = '', sha = '', size] = entry.split(/\s+/, 4);
      const path = entry.slice(entry.indexOf('\t') + 1);
      const self = `${api}/contents/${encodeURI(path)}?ref=${commit}`;
      const _links = { self, git: `${api}/git/${kind}s/${sha}`, html: `${web}/${kind}/${commit}/${encodeURI(path)}` };
      const download_url = kind === 'blob' ? `${web}/raw/${commit}/${encodeURI(path)}` : null;
      const urls = { _links, url: self, git_url: _links.git, html_url: _links.html, download_url };
      return { type: ENTRY_TYPES[kind], name: posix.basename(path), path, sha, size: Number(size) || 0, ...urls };
    });
}

async function getContents(call: RepoCall) {
  const git = bare(call.standIn, call.repo);
  const commit = found(await git.commitAt(queryOf(call).ref ?? 'HEAD'));
  const path = call.param('path').replace(/\/$/, '');
  const entry = path ? found((await entriesAt(call, commit, path))[0]) : undefined;
  if (entry?.type !== 'file') return ok((await entriesAt(call, commit, `./${path}/`)).slice(0, MAX_ENTRIES));

  const { bytes } = await git.run(['cat-file', 'blob', entry.sha]);
  if (call.accept.includes('.raw')) return plainText(bytes);
  if (bytes.length > MAX_INLINE_BYTES) return ok({ ...entry, encoding: 'none', content: '' });
  return ok({ ...entry, encoding: 'base64', content: bytes.toString('base64').replaceAll(/.{1,60}/g, '$&\n') });
}

async function putContents(call: RepoCall) {
  const { standIn, repo, actor } = call;
  const { message, content, sha, branch = repo.defaultBranch } = parse(NewContent, call.body);
  const git = bare(standIn, repo);
  const path = found(call.param('path') || undefined);
  const before = found(await git.tipOf(branch));
  const [old] = await entriesAt(call, before, path);
  if (old && (!sha || old.type !== 'file')) throw new ApiError(422, `Invalid request.\n\n"sha" wasn't supplied.`);
  if (old && old.sha !== sha) throw new ApiError(409, `${path} does not match ${sha}`);

  const files = new Repository(gitDirOf(standIn, repo));
  const tree = await files.edit(before, new Map([[path, content]])).finally(() => files.objects.release());
  const after = await makeCommit(git, tree, [before], message, authorFor(actor.login));
  await guardWorkflows(call, before, after);
  await moveRef(standIn, repo, actor.login, { ref: `refs/heads/${branch}`, before, after });

  const { commit, html_url, parents } = commitShape(standIn, repo.id, await git.describe(after));
  const [file] = await entriesAt(call, after, path);
  return (old ? ok : created)({ content: file, commit: { ...commit, sha: after, html_url, parents } });
}

export const contentRoutes = inRepo({
  'GET /contents/{path}': ['contents:read', getContents],
  'PUT /contents/{path}': ['contents:write', (call) => exclusively(call.repo, () => putContents(call))],
});
