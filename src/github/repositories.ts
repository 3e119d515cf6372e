import { z } from 'zod';
import type { Api } from './api.ts';

export interface RepositoryInfo {
  id: number;
  owner: string;
  name: string;
  defaultBranch: string;
  installationId: number;
  /** Its page on the web. */
  url: string;
  cloneUrl: string;
}

const Repositories = z
  .object({
    repositories: z.array(
      z.object({
        id: z.number(),
        owner: z.object({ login: z.string() }),
        name: z.string(),
        default_branch: z.string(),
        archived: z.boolean().optional(),
        disabled: z.boolean().optional(),
        html_url: z.string(),
        clone_url: z.string(),
      }),
    ),
  })
  .transform(({ repositories }) => repositories);

/** The repositories of one installation that can be written to. */
export async function listRepositories(api: Api<object>, installationId: number): Promise<RepositoryInfo[]> {
  const repositories = await api.list('GET /installation/repositories', {}, Repositories);
  return repositories
    .filter(({ archived, disabled }) => !archived && !disabled)
    .map((repository) => ({
      id: repository.id,
      owner: repository.owner.login,
      name: repository.name,
      defaultBranch: repository.default_branch,
      installationId,
      url: repository.html_url,
      cloneUrl: repository.clone_url,
    }));
}
