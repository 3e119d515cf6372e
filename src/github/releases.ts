import { z } from 'zod';
import type { Api } from './api.ts';

const Release = z
  .object({ id: z.number(), tag_name: z.string(), target_commitish: z.string(), html_url: z.string() })
  .transform(({ tag_name, target_commitish, html_url, ...release }) => ({
    ...release,
    tag: tag_name,
    commit: target_commitish,
    url: html_url,
  }));
export type Release = z.infer<typeof Release>;

type NewRelease = Pick<Release, 'tag' | 'commit'> & { name: string; body: string; draft: boolean };

const Releases = z.array(Release);

export const releases = (api: Api) => ({
  /** The newest, with drafts, whose tags do not exist yet. Older ones are known by their tags. */
  releases: () => api.get('GET /repos/{owner}/{repo}/releases', { per_page: 100 }, Releases),

  createRelease({ tag, commit, name, body, draft }: NewRelease) {
    const params = { tag_name: tag, target_commitish: commit, name, body, draft };
    return api.write('POST /repos/{owner}/{repo}/releases', params, Release);
  },
});
