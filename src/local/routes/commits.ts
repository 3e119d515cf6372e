import { page } from '../api/lists.ts';
import { found, ok } from '../api/reply.ts';
import { inRepo, queryOf, type RepoCall } from '../api/route.ts';
import { bare } from '../git/bare.ts';
import { changedFiles } from '../git/diff.ts';
import { linked } from '../shapes/accounts.ts';
import { commitShape, fileShape } from '../shapes/commits.ts';
import { commitOf } from './subjects.ts';

const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
const MAX_FILES = 300;
const MAX_COMMITS = 250;

async function filesBetween({ standIn, repo }: RepoCall, from: string, to: string) {
  const files = await changedFiles(bare(standIn, repo), `${from}..${to}`);
  return files.slice(0, MAX_FILES).map((file) => fileShape(standIn, repo.id, to, file));
}

async function list(call: RepoCall) {
  const git = bare(call.standIn, call.repo);
  const { sha = 'HEAD', path } = queryOf(call);
  const commits = await git.log(found(await git.commitAt(sha)), '--', ...(path ? [path] : []));
  return page(call, commits.reverse(), (standIn, commit) => commitShape(standIn, call.repo.id, commit));
}

async function get(call: RepoCall) {
  const { standIn, repo } = call;
  const commit = await bare(standIn, repo).describe(await commitOf(call));
  const files = await filesBetween(call, commit.parents[0] ?? EMPTY_TREE, commit.sha);
  return ok({ ...commitShape(standIn, repo.id, commit), files });
}

async function compare(call: RepoCall) {
  const { standIn, repo, url } = call;
  const git = bare(standIn, repo);
  const [from = '', to = ''] = call.param('basehead').split('...');
  const [base, head] = [found(await git.commitAt(from)), found(await git.commitAt(to))];
  const common = found(await git.mergeBase(base, head));
  const [ahead, behind] = [await git.log(`${base}..${head}`), await git.log(`${head}..${base}`)];
  return ok({
    ...linked(url.href, 'html permalink diff patch'),
    url: url.href,
    status: base === head ? 'identical' : common === base ? 'ahead' : common === head ? 'behind' : 'diverged',
    ahead_by: ahead.length,
    behind_by: behind.length,
    total_commits: ahead.length,
    base_commit: commitShape(standIn, repo.id, await git.describe(base)),
    merge_base_commit: commitShape(standIn, repo.id, await git.describe(common)),
    commits: ahead.slice(-MAX_COMMITS).map((commit) => commitShape(standIn, repo.id, commit)),
    files: await filesBetween(call, common, head),
  });
}

export const commitRoutes = inRepo({
  'GET /commits': ['contents:read', list],
  'GET /commits/{ref}': ['contents:read', get],
  'GET /compare/{basehead}': ['contents:read', compare],
});
