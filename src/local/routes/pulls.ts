import { z } from 'zod';
import { roleOf } from '../api/actor.ts';
import { arranged, filtered, page } from '../api/lists.ts';
import { created, invalid, ok, Refusal } from '../api/reply.ts';
import { inRepo, parse, queryOf, type RepoCall } from '../api/route.ts';
import { bare, exclusively } from '../git/bare.ts';
import { changedFiles } from '../git/diff.ts';
import { mergedTree } from '../git/merges.ts';
import { announcePull, logEvent, openPulls, touch } from '../lifecycle.ts';
import { LOGINS, userShape } from '../shapes/accounts.ts';
import { fileShape, pullShape, pullSummaryShape, UNMEASURED } from '../shapes/pulls.ts';
import { OWNER } from '../site.ts';
import { isPull, type Pull } from '../state/records.ts';
import { Body, edit, inState, openIssue, Title } from './issues.ts';
import { missingCheck } from './protection.ts';
import { pullOf } from './subjects.ts';

const MAX_FILES = 3000;

const NewPull = z.object({
  title: Title,
  body: Body,
  head: z.string().transform((head) => head.replace(`${OWNER}:`, '')),
  base: z.string(),
  draft: z.boolean().default(false),
});
const ReviewRequest = z.object({ reviewers: z.array(z.string()).default([]) });

/** The commit that a pull request's diff starts from. */
export const baseOf = async ({ site, repo }: RepoCall, { closed, pull }: Pull) =>
  (closed ? undefined : await bare(site, repo).tipOf(pull.base)) ?? pull.baseSha;

async function measure(call: RepoCall, issue: Pull): Promise<typeof UNMEASURED> {
  const { site, repo, actor } = call;
  const git = bare(site, repo);
  const [base, head] = [await baseOf(call, issue), issue.pull.headSha];
  const [files, commits, tree] = await Promise.all([
    changedFiles(git, base, head),
    git.run(['rev-list', '--count', `${base}..${head}`]),
    mergedTree(git, base, head),
  ]);
  const size = {
    commits: Number(commits.text()),
    changed_files: files.length,
    additions: files.reduce((sum, file) => sum + file.additions, 0),
    deletions: files.reduce((sum, file) => sum + file.deletions, 0),
  };
  if (issue.closed || (actor.kind !== 'account' && site.dice.strikes('mergeableUnknown'))) {
    return { ...UNMEASURED, ...size };
  }
  if (!tree) return { ...size, mergeable: false, mergeable_state: 'dirty' };
  return { ...size, mergeable: true, mergeable_state: missingCheck(call, issue) ? 'blocked' : 'clean' };
}

const shown = async (call: RepoCall, issue: Pull) => {
  const asItStands = { ...issue };
  return pullShape(call.site, asItStands, await measure(call, asItStands));
};

function list(call: RepoCall) {
  const pulls = filtered(call, inState(call, call.site.db.issues.where('repoId', call.repo.id).filter(isPull)), {
    base: ({ pull }) => pull.base,
    // GitHub ignores a head that does not name its owner.
    ...(queryOf(call).head?.includes(':') && { head: ({ pull }: Pull) => `${OWNER}:${pull.head}` }),
  });
  const { sort = 'created' } = queryOf(call);
  return page(call, arranged(call, pulls, sort === 'created' ? 'desc' : 'asc'), pullSummaryShape);
}

async function create(call: RepoCall) {
  const { site, repo, actor } = call;
  const { title, body, head, base, draft } = parse(NewPull, call.body);
  const git = bare(site, repo);
  const issue = await exclusively(repo, async () => {
    const [headSha, baseSha] = await Promise.all([git.tipOf(head), git.tipOf(base)]);
    if (!headSha || !baseSha) throw invalid('PullRequest', 'No such branch', headSha ? 'base' : 'head', 'invalid');
    if (openPulls(site, repo).some(({ pull }) => pull.head === head && pull.base === base)) {
      throw invalid('PullRequest', `A pull request already exists for ${OWNER}:${head}.`);
    }
    if (await git.contains(baseSha, headSha)) throw invalid('PullRequest', `No commits between ${base} and ${head}`);
    const pull = { head, base, headSha, baseSha, draft, reviewers: [] };
    const opened = pullOf(call, openIssue(call, { title, body: body || null, pull }).number);
    await git.run(['update-ref', `refs/pull/${opened.number}/head`, headSha]);
    return opened;
  });
  announcePull(site, issue, 'opened', actor.login);
  return created(await shown(call, issue));
}

async function update(call: RepoCall) {
  await edit(call, pullOf(call));
  return ok(await shown(call, pullOf(call)));
}

async function listFiles(call: RepoCall) {
  const issue = pullOf(call);
  const files = await changedFiles(bare(call.site, call.repo), await baseOf(call, issue), issue.pull.headSha);
  return page(call, files.slice(0, MAX_FILES), (site, file) => fileShape(site, issue, file));
}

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

export const pullRoutes = inRepo({
  'GET /pulls': ['pull_requests:read', list],
  'POST /pulls': ['pull_requests:join', create],
  'GET /pulls/{pull_number}': ['pull_requests:read', async (call) => ok(await shown(call, pullOf(call)))],
  'PATCH /pulls/{pull_number}': ['pull_requests:join', update],
  'GET /pulls/{pull_number}/files': ['pull_requests:read', listFiles],
  'POST /pulls/{pull_number}/requested_reviewers': ['pull_requests:write', requestReviewers],
  'GET /pulls/{pull_number}/requested_reviewers': [
    'pull_requests:read',
    (call) => ok({ users: pullSummaryShape(call.site, pullOf(call)).requested_reviewers, teams: [] }),
  ],
});
