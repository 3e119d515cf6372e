import { z } from 'zod';
import { arranged, filtered, page } from '../api/lists.ts';
import { created, invalid, ok, plainText } from '../api/reply.ts';
import { inRepo, parse, queryOf, type RepoCall } from '../api/route.ts';
import { bare, exclusively } from '../git/bare.ts';
import { changedFiles, diffOf, sizeOf } from '../git/diff.ts';
import { mergedTree } from '../git/merges.ts';
import { announcePull, hasOpenPull } from '../lifecycle.ts';
import { commitShape, fileShape } from '../shapes/commits.ts';
import { pullShape, pullSummaryShape, UNMEASURED } from '../shapes/pulls.ts';
import { isPull, type Pull } from '../state/records.ts';
import { OWNER } from '../state/state.ts';
import { Body, edit, inState, openIssue, Title } from './issues.ts';
import { missingCheck, rulesOn } from './protection.ts';
import { pullOf } from './subjects.ts';

const MAX_FILES = 3000;
const MAX_COMMITS = 250;

const NewPull = z.object({
  title: Title,
  body: Body,
  head: z.string().transform((head) => head.replace(`${OWNER}:`, '')),
  base: z.string(),
  draft: z.boolean().default(false),
});

/** The commit that a pull request's diff starts from. */
export const baseOf = async ({ standIn, repo }: RepoCall, { closed, pull }: Pull) =>
  (closed ? undefined : await bare(standIn, repo).tipOf(pull.base)) ?? pull.baseSha;

/** Whether a rule wants this pull request up to date, and it is not. */
export const isBehind = async (call: RepoCall, issue: Pull) =>
  rulesOn(call.repo, issue.pull.base).some(({ parameters }) => parameters?.strict_required_status_checks_policy) &&
  !(await bare(call.standIn, call.repo).contains(issue.pull.headSha, await baseOf(call, issue)));

const rangeOf = async (call: RepoCall, issue: Pull) => `${await baseOf(call, issue)}...${issue.pull.headSha}`;

async function measure(call: RepoCall, issue: Pull): Promise<typeof UNMEASURED> {
  const { standIn, repo, actor } = call;
  const git = bare(standIn, repo);
  const [base, head] = [await baseOf(call, issue), issue.pull.headSha];
  const [diff, commits, tree] = await Promise.all([
    sizeOf(git, `${base}...${head}`),
    git.run(['rev-list', '--count', `${base}..${head}`]),
    mergedTree(git, base, head),
  ]);
  const size = { ...diff, commits: Number(commits.text()) };
  if (issue.closed || (actor.kind !== 'account' && standIn.faults.strikes('mergeableUnknown'))) {
    return { ...UNMEASURED, ...size };
  }
  if (!tree) return { ...size, mergeable: false, mergeable_state: 'dirty' };
  if (await isBehind(call, issue)) return { ...size, mergeable: true, mergeable_state: 'behind' };
  return { ...size, mergeable: true, mergeable_state: missingCheck(call, issue) ? 'blocked' : 'clean' };
}

const shown = async (call: RepoCall, issue: Pull) => {
  const asItStands = { ...issue };
  return pullShape(call.standIn, asItStands, await measure(call, asItStands));
};

function list(call: RepoCall) {
  const pulls = filtered(call, inState(call, call.standIn.db.issues.where('repoId', call.repo.id).filter(isPull)), {
    base: ({ pull }) => pull.base,
    // GitHub ignores a head that does not name its owner.
    ...(queryOf(call).head?.includes(':') && { head: ({ pull }: Pull) => `${OWNER}:${pull.head}` }),
  });
  const { sort = 'created' } = queryOf(call);
  return page(call, arranged(call, pulls, sort === 'created' ? 'desc' : 'asc'), pullSummaryShape);
}

async function create(call: RepoCall) {
  const { standIn, repo, actor } = call;
  const { title, body, head, base, draft } = parse(NewPull, call.body);
  const git = bare(standIn, repo);
  const issue = await exclusively(repo, async () => {
    const [headSha, baseSha] = await Promise.all([git.tipOf(head), git.tipOf(base)]);
    if (!headSha || !baseSha) throw invalid('PullRequest', 'No such branch', headSha ? 'base' : 'head', 'invalid');
    if (hasOpenPull(standIn, repo, { head, base })) {
      throw invalid('PullRequest', `A pull request already exists for ${OWNER}:${head}.`);
    }
    const common = await git.mergeBase(baseSha, headSha);
    if (!common) throw invalid('PullRequest', `The ${head} branch has no history in common with ${base}`);
    if (common === headSha) throw invalid('PullRequest', `No commits between ${base} and ${head}`);
    const pull = { head, base, headSha, baseSha, draft, reviewers: [] };
    const opened = pullOf(call, openIssue(call, { title, body: body || null, pull }).number);
    await git.run(['update-ref', `refs/pull/${opened.number}/head`, headSha]);
    return opened;
  });
  announcePull(standIn, issue, 'opened', actor.login);
  return created(await shown(call, issue));
}

async function get(call: RepoCall) {
  const issue = pullOf(call);
  if (!call.accept.includes('.diff')) return ok(await shown(call, issue));
  return plainText(await diffOf(bare(call.standIn, call.repo), await rangeOf(call, issue)));
}

async function update(call: RepoCall) {
  await edit(call, pullOf(call));
  return ok(await shown(call, pullOf(call)));
}

async function listFiles(call: RepoCall) {
  const issue = pullOf(call);
  const files = await changedFiles(bare(call.standIn, call.repo), await rangeOf(call, issue));
  return page(call, files.slice(0, MAX_FILES), (standIn, file) =>
    fileShape(standIn, issue.repoId, issue.pull.headSha, file),
  );
}

async function listCommits(call: RepoCall) {
  const issue = pullOf(call);
  const commits = await bare(call.standIn, call.repo).log(`${await baseOf(call, issue)}..${issue.pull.headSha}`);
  return page(call, commits.slice(0, MAX_COMMITS), (standIn, commit) => commitShape(standIn, issue.repoId, commit));
}

export const pullRoutes = inRepo({
  'GET /pulls': ['pull_requests:read', list],
  'POST /pulls': ['pull_requests:join', create],
  'GET /pulls/{pull_number}': ['pull_requests:read', get],
  'PATCH /pulls/{pull_number}': ['pull_requests:join', update],
  'GET /pulls/{pull_number}/files': ['pull_requests:read', listFiles],
  'GET /pulls/{pull_number}/commits': ['pull_requests:read', listCommits],
});
