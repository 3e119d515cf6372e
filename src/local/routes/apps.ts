import { z } from 'zod';
import { roleOf } from '../api/actor.ts';
import { page } from '../api/lists.ts';
import { created, found, ok, Refusal } from '../api/reply.ts';
import { type Call, type Handler, inRepo, parse, type Routes } from '../api/route.ts';
import { newSecret, PermissionSet } from '../registration.ts';
import { all, appShape, dated, installationShape, LOGINS, repoShape, userShape } from '../shapes/accounts.ts';
import { APP, findRepo, OWNER } from '../site.ts';
import { timestamp } from '../state/records.ts';

const TokenRequest = z.object({
  repositories: z.array(z.string()).max(500).optional(),
  repository_ids: z.array(z.int()).optional(),
  permissions: PermissionSet.optional(),
});

const WebhookConfig = z.object({ url: z.url().optional(), secret: z.string().optional() });

const asApp =
  (handle: Handler): Handler =>
  (call) => {
    if (call.actor.kind !== 'app') throw new Refusal(401, 'A JSON web token could not be decoded');
    return handle(call);
  };

const isInstalled = ({ site }: Call) => site.registration.installation !== 'removed';

function createToken(call: Call) {
  const { site } = call;
  const granted = site.registration.permissions;
  found(isInstalled(call) && call.param('installation_id') === String(APP.installationId));
  if (site.registration.installation === 'suspended') throw new Refusal(403, 'This installation has been suspended');

  const asked = parse(TokenRequest, call.body);
  const permissions = { ...(asked.permissions ?? granted), metadata: 'read' as const };
  if (
    Object.entries(asked.permissions ?? {}).some(([scope, level]) => !['write', level].includes(granted[scope] ?? ''))
  ) {
    throw new Refusal(422, 'The permissions requested are not granted to this installation.');
  }
  const repoIds =
    asked.repository_ids ?? asked.repositories?.map((name) => findRepo(site, `${OWNER}/${name}`)?.id ?? 0);
  if (repoIds?.some((id) => !site.db.repos.find(id))) {
    throw new Refusal(422, 'There is at least one repository that does not exist or is not accessible.');
  }

  const expiresAt = Date.now() + site.faults.tokenLifetimeMs;
  const { secret } = site.db.tokens.add({ secret: newSecret(`ghs_${APP.id}_`), permissions, repoIds, expiresAt });
  const selection = repoIds ? 'selected' : 'all';
  return created({ token: secret, expires_at: timestamp(expiresAt), permissions, repository_selection: selection });
}

function configureWebhook({ site, body }: Call) {
  const { webhookUrl, webhookSecret } = site.registration;
  const { url = webhookUrl, secret = webhookSecret } = parse(WebhookConfig, body);
  // An App whose webhook is off has no configuration to change.
  found(webhookUrl);
  site.db.registrations.update(site.registration, { webhookUrl: url, webhookSecret: secret });
  return ok({ url, secret: '********', content_type: 'json', insecure_ssl: '0' });
}

export const appRoutes: Routes = {
  'PATCH /app/hook/config': asApp(configureWebhook),
  'GET /app': asApp((call) => ok({ ...appShape(call.site), installations_count: isInstalled(call) ? 1 : 0 })),
  'GET /app/installations': asApp((call) => page(call, isInstalled(call) ? [call.site] : [], installationShape)),
  'POST /app/installations/{installation_id}/access_tokens': asApp(createToken),
  'GET /repos/{owner}/{repo}/installation': asApp((call) => {
    found(isInstalled(call) && findRepo(call.site, `${call.param('owner')}/${call.param('repo')}`));
    return ok(installationShape(call.site));
  }),

  'GET /installation/repositories': (call) => {
    const { site, actor } = call;
    if (!actor.permissions) throw new Refusal(403, 'You must authenticate with an installation access token.');
    const repos = site.db.repos.all().filter(({ id }) => actor.repoIds?.includes(id) ?? true);
    return page(call, repos, repoShape, 'repositories');
  },

  'GET /user': ({ site, actor }) => {
    if (actor.kind !== 'account') throw new Refusal(403, 'Resource not accessible by integration');
    return ok({
      ...dated('U', site.registration),
      ...userShape(site, actor.login),
      ...all(null, 'bio blog company email hireable location name'),
      ...all(0, 'followers following public_gists public_repos'),
    });
  },

  ...inRepo({
    'GET /': ['metadata:read', ({ site, repo }) => ok(repoShape(site, repo))],
    'GET /collaborators/{username}/permission': [
      'metadata:read',
      ({ site, param }) => {
        const login = found(LOGINS.find((known) => known === param('username').toLowerCase()));
        const role = roleOf(login);
        return ok({ permission: role, role_name: role, user: { ...userShape(site, login), role_name: role } });
      },
    ],
  }),
};
