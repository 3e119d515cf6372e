import { ApiError, found, ok } from '../api/reply.ts';
import type { ApiCall, Routes } from '../api/route.ts';
import { allSetTo, findLogin, userShape } from '../shapes/accounts.ts';

function getUser({ standIn, actor, param }: ApiCall) {
  if (actor.kind === 'app') throw new ApiError(401, 'Bad credentials');
  return ok({
    ...userShape(standIn, found(findLogin(param('username')))),
    ...allSetTo(null, 'name company blog location email hireable bio'),
    ...allSetTo(0, 'public_repos public_gists followers following'),
    ...allSetTo(standIn.registration.createdAt, 'created_at updated_at'),
  });
}

export const userRoutes: Routes = { 'GET /users/{username}': getUser };
