import type { Api } from './api.ts';
import { artifacts } from './artifacts.ts';
import { checks } from './checks.ts';
import { commits } from './commits.ts';
import { edits } from './edits.ts';
import { images } from './images.ts';
import { issues } from './issues.ts';
import { pulls } from './pulls.ts';
import { releases } from './releases.ts';
import { repository, type RepositoryInfo } from './repositories.ts';
import { reviews } from './reviews.ts';
import { rules } from './rules.ts';
import { runs } from './runs.ts';
import type { InstallationToken } from './token.ts';

export const createClient = (api: Api, info: RepositoryInfo, token: InstallationToken) => ({
  info,
  remote: async () => ({ url: info.cloneUrl, token: await token.get() }),
  ...repository(api),
  dropToken: (stale: string) => token.reject(stale),
  ...commits(api),
  ...issues(api),
  ...edits(api, info),
  ...pulls(api, info),
  ...reviews(api, info),
  ...runs(api, info),
  ...artifacts(api),
  ...checks(api),
  ...releases(api),
  ...rules(api),
  ...images(api, info),
});

/** Everything Slipway asks of one repository. */
export type RepositoryClient = ReturnType<typeof createClient>;
