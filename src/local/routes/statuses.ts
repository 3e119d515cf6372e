import { z } from 'zod';
import { latestBy, page } from '../api/lists.ts';
import { created } from '../api/reply.ts';
import { authored, inRepo, parse, type RepoCall } from '../api/route.ts';
import { bare } from '../git/bare.ts';
import { repoShape } from '../shapes/accounts.ts';
import { commitShape, statusShape } from '../shapes/commits.ts';
import { fullNameOf } from '../state/state.ts';
import { commitOf } from './subjects.ts';

const NewStatus = z.object({
  state: z.enum(['error', 'failure', 'pending', 'success']),
  context: z.string().default('default'),
  description: z.string().max(140).nullable().default(null),
  target_url: z.url().nullable().default(null),
});

async function create(call: RepoCall) {
  const { standIn, repo, actor } = call;
  const { target_url: targetUrl, ...fields } = parse(NewStatus, call.body);
  const sha = await commitOf(call, call.param('sha'));
  const commit = commitShape(standIn, repo.id, await bare(standIn, repo).describe(sha));
  const status = statusShape(standIn, standIn.db.statuses.add({ ...authored(call), ...fields, targetUrl, sha }));
  standIn.announce('status', actor.login, repo.id, () => ({
    ...status,
    sha,
    name: fullNameOf(repo),
    commit,
    branches: [],
  }));
  return created(status);
}

const statusesOn = ({ standIn, repo }: RepoCall, sha: string) =>
  standIn.db.statuses.where('sha', sha).filter(({ repoId }) => repoId === repo.id);

async function combined(call: RepoCall) {
  const { standIn, repo } = call;
  const sha = await commitOf(call);
  const statuses = latestBy(statusesOn(call, sha), ({ context }) => context);
  const any = (...states: string[]) => statuses.some(({ state }) => states.includes(state));
  // With no statuses at all, the state is pending.
  const state = any('error', 'failure') ? 'failure' : any('pending') || !any('success') ? 'pending' : 'success';
  const repository = repoShape(standIn, repo);
  const commitUrl = `${repository.url}/commits/${sha}`;
  const { body, ...reply } = page(call, statuses, statusShape);
  const summary = { state, sha, repository, commit_url: commitUrl, url: `${commitUrl}/status` };
  return { ...reply, body: { ...summary, total_count: statuses.length, statuses: body } };
}

export const statusRoutes = inRepo({
  'POST /statuses/{sha}': ['statuses:write', create],
  'GET /commits/{ref}/status': ['statuses:read', combined],
  'GET /commits/{ref}/statuses': [
    'statuses:read',
    async (call) => page(call, statusesOn(call, await commitOf(call)).reverse(), statusShape),
  ],
});
