import { openClone, remoteOf } from './clone.ts';

export interface RepositoryName {
  owner: string;
  repo: string;
}

/** The repository given as `owner/name` or as an address or, failing that, the one that this is a clone of. */
export async function repositoryFrom(given: string | undefined): Promise<RepositoryName> {
  const address = given ?? (await remoteAddress());
  const [, owner, repo] = /(?:^|[/:])(\w[\w-]*)\/([\w.-]+?)(?:\.git)?\/?$/.exec(address) ?? [];
  if (!owner || !repo) throw new Error('Cannot tell which repository is meant. Name it with --repo owner/name.');
  return { owner, repo };
}

async function remoteAddress(): Promise<string> {
  try {
    const clone = await openClone(process.cwd());
    return await clone.git('remote', 'get-url', '--', await remoteOf(clone));
  } catch (cause) {
    throw new Error('Run this in a clone of your repository, or name it with --repo owner/name.', { cause });
  }
}
