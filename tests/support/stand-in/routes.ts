import { z } from 'zod';
import { created, found, ok } from '../../../src/local/api/reply.ts';
import { authored, inRepo, parse, type ApiCall, type RepoCall } from '../../../src/local/api/route.ts';
import { asApp } from '../../../src/local/routes/apps.ts';
import { deploymentOf } from '../../../src/local/routes/deployments.ts';
import { commitOf } from '../../../src/local/routes/subjects.ts';
import { deploymentShape, deploymentStatusShape } from '../../../src/local/shapes/commits.ts';

const WebhookConfig = z.object({ url: z.url().optional(), secret: z.string().optional() });

function configureWebhook({ standIn, body }: ApiCall) {
  const { webhookUrl, webhookSecret } = standIn.registration;
  const { url = webhookUrl, secret = webhookSecret } = parse(WebhookConfig, body);
  // An App whose webhook is off has no configuration to change.
  found(webhookUrl);
  standIn.db.registrations.update(standIn.registration, { webhookUrl: url, webhookSecret: secret });
  return ok({ url, secret: '********', content_type: 'json', insecure_ssl: '0' });
}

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

async function createDeployment(call: RepoCall) {
  const fields = parse(NewDeployment, call.body);
  const sha = await commitOf(call, fields.ref);
  return created(deploymentShape(call.standIn, call.standIn.db.deployments.add({ ...authored(call), ...fields, sha })));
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

/** What `slipway setup` and a repository's hosting provider call, and `slipway local` has neither. */
export const TEST_ROUTES = {
  'PATCH /app/hook/config': asApp(configureWebhook),
  ...inRepo({
    'POST /deployments': ['deployments:write', createDeployment],
    'POST /deployments/{deployment_id}/statuses': ['deployments:write', createStatus],
  }),
};
