import { z } from 'zod';
import { roleOf } from '../api/actor.ts';
import { page } from '../api/lists.ts';
import { ApiError, created, found, ok } from '../api/reply.ts';
import { inRepo, parse, type ApiCall, type Handler, type Routes } from '../api/route.ts';
import { newSecret, PermissionSet } from '../registration.ts';
import { allSetTo, appShape, dated, findLogin, installationShape, repoShape, userShape } from '../shapes/accounts.ts';
import { timestamp } from '../state/records.ts';
import { APP, findRepo, OWNER } from '../state/state.ts';

const TokenRequest = z.object({
  repositories: z.array(z.string()).max(500).optional(),
  repository_ids: z.array(z.int()).optional(),
  permissions: PermissionSet.optional(),
});

export const asApp =
  (handle: Handler): Handler =>
  (call) => {
    if (call.actor.kind !== 'app') throw new ApiError(401, 'A JSON web token could not be decoded');
    return handle(call);
  };

const isInstalled = ({ standIn }: ApiCall) => standIn.registration.installation !== 'removed';

function createToken(call: ApiCall) {
  const { standIn } = call;
  const granted = standIn.registration.permissions;
  found(isInstalled(call) && call.param('installation_id') === String(APP.installationId));
  if (standIn.registration.installation === 'suspended')
    throw new ApiError(403, 'This installation has been suspended');

  const asked = parse(TokenRequest, call.body);
  const permissions = { ...(asked.permissions ?? granted), metadata: 'read' as const };
  if (
    Object.entries(asked.permissions ?? {}).some(([scope, level]) => !['write', level].includes(granted[scope] ?? ''))
  ) {
    throw new ApiError(422, 'The permissions requested are not granted to this installation.');
  }
  const repoIds =
    asked.repository_ids ?? asked.repositories?.map((name) => findRepo(standIn, `${OWNER}/${name}`)?.id ?? 0);
  if (repoIds?.some((id) => !standIn.db.repos.find(id))) {
    throw new ApiError(422, 'There is at least one repository that does not exist or is not accessible.');
  }

  const expiresAt = Date.now() + standIn.faults.tokenLifetimeMs();
  const { secret } = standIn.db.tokens.add({ secret: newSecret(`ghs_${APP.id}_`), permissions, repoIds, expiresAt });
  const selection = repoIds ? 'selected' : 'all';
  return created({ token: secret, expires_at: timestamp(expiresAt), permissions, repository_selection: selection });
}

export const appRoutes: Routes = {
  'GET /app': asApp((call) => ok({ ...appShape(call.standIn), installations_count: isInstalled(call) ? 1 : 0 })),
  'GET /app/installations': asApp((call) => page(call, isInstalled(call) ? [call.standIn] : [], installationShape)),
  'POST /app/installations/{installation_id}/access_tokens': asApp(createToken),
  'GET /repos/{owner}/{repo}/installation': asApp((call) => {
    found(isInstalled(call) && findRepo(call.standIn, `${call.param('owner')}/${call.param('repo')}`));
    return ok(installationShape(call.standIn));
  }),

  'GET /installation/repositories': (call) => {
    const { standIn, actor } = call;
    if (!actor.permissions) throw new ApiError(403, 'You must authenticate with an installation access token.');
    const repos = standIn.db.repos.all().filter(({ id }) => actor.repoIds?.includes(id) ?? true);
    return page(call, repos, repoShape, 'repositories');
  },

  'GET /user': ({ standIn, actor }) => {
    if (actor.kind !== 'account') throw new ApiError(403, 'Resource not accessible by integration');
    return ok({
      ...dated('U', standIn.registration),
      ...userShape(standIn, actor.login),
      ...allSetTo(null, 'bio blog company email hireable location name'),
      ...allSetTo(0, 'followers following public_gists public_repos'),
    });
  },

  ...inRepo({
    'GET /': ['metadata:read', ({ standIn, repo }) => ok(repoShape(standIn, repo))],
    'GET /collaborators/{username}/permission': [
      'metadata:read',
      ({ standIn, param }) => {
        const login = found(findLogin(param('username')));
        const role = roleOf(login);
        return ok({ permission: role, role_name: role, user: { ...userShape(standIn, login), role_name: role } });
      },
    ],
  }),
};
