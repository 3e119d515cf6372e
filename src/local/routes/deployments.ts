import { z } from 'zod';
import { filtered, page } from '../api/lists.ts';
import { created } from '../api/reply.ts';
import { authored, inRepo, named, parse, type RepoCall } from '../api/route.ts';
import { deploymentShape, deploymentStatusShape } from '../shapes/commits.ts';
import { commitOf } from './subjects.ts';

const NewDeployment = z.object({
  ref: z.string(),
  task: z.string().default('deploy'),
  environment: z.string().default('production'),
});
const NewStatus = z.object({
  state: z.enum(['error', 'failure', 'inactive', 'in_progress', 'queued', 'pending', 'success']),
  description: z.string().max(140).default(''),
  environment_url: z.url().optional(),
  target_url: z.url().optional(),
  log_url: z.url().optional(),
});

const deploymentOf = (call: RepoCall) => named(call, call.standIn.db.deployments, 'deployment_id');

async function create(call: RepoCall) {
  const fields = parse(NewDeployment, call.body);
  const sha = await commitOf(call, fields.ref);
  return created(deploymentShape(call.standIn, call.standIn.db.deployments.add({ ...authored(call), ...fields, sha })));
}

function list(call: RepoCall) {
  const deployments = filtered(call, call.standIn.db.deployments.where('repoId', call.repo.id), {
    sha: ({ sha }) => sha,
    ref: ({ ref }) => ref,
    environment: ({ environment }) => environment,
  });
  return page(call, deployments.reverse(), deploymentShape);
}

function createStatus(call: RepoCall) {
  const { environment_url: environmentUrl, target_url, log_url, ...fields } = parse(NewStatus, call.body);
  const status = call.standIn.db.deploymentStatuses.add({
    ...authored(call),
    ...fields,
    deploymentId: deploymentOf(call).id,
    environmentUrl,
    targetUrl: log_url ?? target_url,
  });
  return created(deploymentStatusShape(call.standIn, status));
}

function listStatuses(call: RepoCall) {
  const statuses = call.standIn.db.deploymentStatuses.where('deploymentId', deploymentOf(call).id);
  return page(call, statuses.reverse(), deploymentStatusShape);
}

export const deploymentRoutes = inRepo({
  'GET /deployments': ['deployments:read', list],
  'POST /deployments': ['deployments:write', create],
  'GET /deployments/{deployment_id}/statuses': ['deployments:read', listStatuses],
  'POST /deployments/{deployment_id}/statuses': ['deployments:write', createStatus],
});
