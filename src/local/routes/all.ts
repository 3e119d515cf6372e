import type { Routes } from '../api/route.ts';
import { actionRoutes } from './actions.ts';
import { appRoutes } from './apps.ts';
import { checkRoutes } from './checks.ts';
import { commentRoutes } from './comments.ts';
import { commitRoutes } from './commits.ts';
import { contentRoutes } from './contents.ts';
import { deploymentRoutes } from './deployments.ts';
import { gitDataRoutes } from './git-data.ts';
import { graphqlRoutes } from './graphql.ts';
import { issueRoutes } from './issues.ts';
import { labelRoutes } from './labels.ts';
import { markdownRoutes } from './markdown.ts';
import { mergeRoutes } from './merges.ts';
import { protectionRoutes } from './protection.ts';
import { pullRoutes } from './pulls.ts';
import { reactionRoutes } from './reactions.ts';
import { refRoutes } from './refs.ts';
import { releaseRoutes } from './releases.ts';
import { reviewRequestRoutes } from './review-requests.ts';
import { reviewRoutes } from './reviews.ts';
import { statusRoutes } from './statuses.ts';
import { userRoutes } from './users.ts';

export const ROUTES: Routes = {
  ...actionRoutes,
  ...appRoutes,
  ...checkRoutes,
  ...commentRoutes,
  ...commitRoutes,
  ...contentRoutes,
  ...deploymentRoutes,
  ...gitDataRoutes,
  ...graphqlRoutes,
  ...issueRoutes,
  ...labelRoutes,
  ...markdownRoutes,
  ...mergeRoutes,
  ...protectionRoutes,
  ...pullRoutes,
  ...reactionRoutes,
  ...refRoutes,
  ...releaseRoutes,
  ...reviewRequestRoutes,
  ...reviewRoutes,
  ...statusRoutes,
  ...userRoutes,
};
