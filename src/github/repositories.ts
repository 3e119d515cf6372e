import { z } from 'zod';
import { JOURNAL_REF } from '../schema/names.ts';
import type { Api } from './api.ts';
import { unless } from './errors.ts';
import { fields, Found, maybe, Time } from './fields.ts';

const Repository = fields({
  id: z.number(),
  owner: z.object({ login: z.string() }).transform(({ login }) => login),
  name: z.string(),
  default_branch: z.string(),
  archived: z.boolean().optional(),
  disabled: z.boolean().optional(),
  pushed_at: maybe(Time).optional(),
  html_url: z.string(),
  clone_url: z.string(),
});
export type RepositoryInfo = Omit<z.infer<typeof Repository>, 'archived' | 'disabled'> & { installationId: number };

const Repositories = z.object({ repositories: z.array(Repository) }).transform(({ repositories }) => repositories);

/** The repositories of one installation that can be written to. */
export async function listRepositories(api: Api<object>, installationId: number): Promise<RepositoryInfo[]> {
  const repositories = await api.list('GET /installation/repositories', {}, Repositories);
  return repositories.flatMap(({ archived, disabled, ...info }) =>
    archived || disabled ? [] : { ...info, installationId },
  );
}

export const repository = (api: Api) => ({
  /** Asks without a clone. An empty repository answers 409. */
  async hasJournal(): Promise<boolean> {
    const ref = JOURNAL_REF.replace('refs/', '');
    return (await unless([404, 409], api.get('GET /repos/{owner}/{repo}/git/ref/{ref}', { ref }, Found))) ?? false;
  },
});
