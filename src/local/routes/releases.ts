import { z } from 'zod';
import { canWrite } from '../api/actor.ts';
import { page } from '../api/lists.ts';
import { created, invalid } from '../api/reply.ts';
import { authored, inRepo, parse, type RepoCall } from '../api/route.ts';
import { bare, exclusively, NO_COMMIT } from '../git/bare.ts';
import { moveRef } from '../git/ref-moves.ts';
import { releaseShape } from '../shapes/commits.ts';

const NewRelease = z.object({
  tag_name: z.string(),
  target_commitish: z.string().optional(),
  name: z.string().nullable().default(null),
  body: z.string().max(125_000).nullable().default(null),
  draft: z.boolean().default(false),
  prerelease: z.boolean().default(false),
});

const releasesOf = ({ standIn, repo }: RepoCall) => standIn.db.releases.where('repoId', repo.id);

async function create(call: RepoCall) {
  const { standIn, repo, actor } = call;
  const { tag_name: tag, target_commitish: target = repo.defaultBranch, ...fields } = parse(NewRelease, call.body);
  const git = bare(standIn, repo);
  const ref = `refs/tags/${tag}`;
  const after = await git.commitAt(target);
  if (!after) throw invalid('Release', 'target_commitish is invalid', 'target_commitish', 'invalid');
  if ((await git.run(['check-ref-format', ref], { allow: [1] })).code !== 0) {
    throw invalid('Release', 'tag_name is not a valid tag', 'tag_name');
  }
  // Drafts have no tag yet, so nothing stops two of them from naming the same one.
  if (!fields.draft) {
    if (releasesOf(call).some((release) => release.tag === tag && !release.draft)) {
      throw invalid('Release', 'tag_name already exists', 'tag_name', 'already_exists');
    }
    if (!(await git.commitAt(ref))) await moveRef(standIn, repo, actor.login, { ref, before: NO_COMMIT, after });
  }
  return created(releaseShape(standIn, standIn.db.releases.add({ ...authored(call), ...fields, tag, target })));
}

function list(call: RepoCall) {
  const visible = releasesOf(call).filter(({ draft }) => !draft || canWrite(call.actor));
  return page(call, visible.reverse(), releaseShape);
}

export const releaseRoutes = inRepo({
  'GET /releases': ['contents:read', list],
  'POST /releases': ['contents:write', (call) => exclusively(call.repo, () => create(call))],
});
