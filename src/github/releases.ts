import { z } from 'zod';
import type { Api } from './api.ts';
import { fields } from './fields.ts';

const Release = fields({
  id: z.number(),
  tag_name: z.string(),
  target_commitish: z.string(),
  html_url: z.string(),
}).transform(({ tagName, targetCommitish, ...release }) => ({ ...release, tag: tagName, commit: targetCommitish }));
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
