import { filtered, page } from '../api/lists.ts';
import { inRepo, named, type RepoCall } from '../api/route.ts';
import { deploymentShape, deploymentStatusShape } from '../shapes/commits.ts';

export const deploymentOf = (call: RepoCall) => named(call, call.standIn.db.deployments, 'deployment_id');

function list(call: RepoCall) {
  const deployments = filtered(call, call.standIn.db.deployments.where('repoId', call.repo.id), {
    sha: ({ sha }) => sha,
    ref: ({ ref }) => ref,
    environment: ({ environment }) => environment,
  });
  return page(call, deployments.reverse(), deploymentShape);
}

function listStatuses(call: RepoCall) {
  const statuses = call.standIn.db.deploymentStatuses.where('deploymentId', deploymentOf(call).id);
  return page(call, statuses.reverse(), deploymentStatusShape);
}

export const deploymentRoutes = inRepo({
  'GET /deployments': ['deployments:read', list],
  'GET /deployments/{deployment_id}/statuses': ['deployments:read', listStatuses],
});
