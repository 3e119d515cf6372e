import { unless } from '../../github/errors.ts';
import { pullOf, type Ledger } from '../../pipeline/ledger/ledger.ts';
import type { Pass } from '../context.ts';

/** One job's issue and pull request as they are, and the comments on them since a time. */
export async function readJob({ client }: Pass, ledger: Ledger, since: string) {
  const number = pullOf(ledger)?.id;
  const ifThere = <T>(request: Promise<T>) => unless([404, 410], request);
  const [issue, pull, ...comments] = await Promise.all([
    client.issue(ledger.issue),
    number ? ifThere(client.pull(number)) : undefined,
    ...[ledger.issue, ...(number ? [number] : [])].map((on) => ifThere(client.comments(on))),
  ]);
  return {
    issues: issue ? [issue] : [],
    pulls: pull ? [pull] : [],
    comments: comments.flatMap((list = []) => list.filter(({ updatedAt }) => updatedAt >= since)),
  };
}
