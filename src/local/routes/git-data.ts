import { z } from 'zod';
import { ApiError, created } from '../api/reply.ts';
import { inRepo, parse, type RepoCall } from '../api/route.ts';
import { bare } from '../git/bare.ts';
import { authorFor, makeCommit } from '../git/merges.ts';
import { sign } from '../git/signatures.ts';
import { commitShape } from '../shapes/commits.ts';

const Id = z.string().regex(/^[0-9a-f]{40}$/);
const Person = z.object({ name: z.string(), email: z.string() }).optional();
const NewCommit = z.object({
  message: z.string(),
  tree: Id,
  parents: z.array(Id).default([]),
  author: Person,
  committer: Person,
});

async function createCommit({ standIn, repo, actor, body }: RepoCall) {
  const { message, tree, parents, author, committer } = parse(NewCommit, body);
  const git = bare(standIn, repo);
  const known = await git.run(['cat-file', '--batch-check=%(objecttype)'], { input: [tree, ...parents].join('\n') });
  const [first, ...others] = known.text().split('\n');
  if (first !== 'tree') throw new ApiError(422, 'Tree SHA does not exist');
  if (others.some((type) => type !== 'commit'))
    throw new ApiError(422, 'Parent SHA does not exist or is not a commit object');

  const plain = await makeCommit(git, tree, parents, message, author ?? authorFor(actor.login));
  const verified = actor.kind === 'installation' && !author && !committer;
  const sha = verified ? await sign(git, plain) : plain;
  const { commit, html_url, node_id, ...shape } = commitShape(standIn, repo.id, await git.describe(sha));
  const verification = { ...commit.verification, ...(verified && { verified, reason: 'valid' }) };
  const { comment_count: _, ...fields } = commit;
  return created({ ...fields, sha, node_id, html_url, parents: shape.parents, verification });
}

export const gitDataRoutes = inRepo({ 'POST /git/commits': ['contents:write', createCommit] });
