import { verify } from 'node:crypto';
import type { HonoRequest } from 'hono';
import { z } from 'zod';
import type { Runner } from '../actions/runner.ts';
import { PEOPLE, type Login, type Permissions, type Repo } from '../state/records.ts';
import { APP, type Exchange, type StandInState } from '../state/state.ts';
import { ApiError, found } from './reply.ts';

export interface Actor {
  login: Login;
  /** `app` holds the App's JWT, `installation` one of its tokens, and `run` a job's GITHUB_TOKEN. */
  kind: 'account' | 'app' | 'installation' | 'run';
  permissions?: Permissions;
  repoIds?: number[];
}

type Scope =
  | 'actions'
  | 'administration'
  | 'checks'
  | 'contents'
  | 'deployments'
  | 'issues'
  | 'metadata'
  | 'pull_requests'
  | 'statuses';
/** `join` is a write that any account may make, such as a comment. */
export type Need = `${Scope}:${'read' | 'join' | 'write'}`;

const ROLES: Partial<Record<Login, 'admin' | 'write' | 'read'>> = {
  owner: 'admin',
  writer: 'write',
  bot: 'write',
  reader: 'read',
};
export const roleOf = (login: Login) => ROLES[login] ?? 'none';
export const canWrite = ({ kind, login }: Actor) =>
  kind === 'installation' || roleOf(login) === 'admin' || roleOf(login) === 'write';

/** Who sent the request. The exchange is put down to them. */
export function identify(standIn: StandInState, runner: Runner, request: HonoRequest, exchange: Exchange) {
  const [, scheme, value] = /^(token|bearer|basic) +(\S+)$/i.exec(request.header('authorization') ?? '') ?? [];
  if (!scheme || !value) throw new ApiError(401, 'Requires authentication');
  const secret = scheme.toLowerCase() === 'basic' ? passwordIn(value) : value;
  const actor =
    account(standIn, secret) ?? runner.actorOf(secret) ?? installation(standIn, secret) ?? app(standIn, secret);
  if (!actor) throw new ApiError(401, 'Bad credentials');
  exchange.actor = actor.login;
  return actor;
}

export function authorize(actor: Actor, repo: Repo, need: Need) {
  if (actor.kind === 'app') throw new ApiError(401, 'Bad credentials');
  found((!repo.private && need === 'contents:read') || (actor.repoIds?.includes(repo.id) ?? true));
  const [scope = '', level] = need.split(':');
  if (actor.permissions) {
    const granted = actor.permissions[scope];
    if (granted !== 'write' && granted !== level) throw new ApiError(403, 'Resource not accessible by integration');
  } else if (scope === 'administration' && roleOf(actor.login) !== 'admin') {
    throw new ApiError(403, 'Must have admin rights to Repository.');
  } else if (level === 'write' && !canWrite(actor)) {
    throw new ApiError(403, 'Must have push access to repository.');
  }
}

function passwordIn(basic: string) {
  const [user = '', password] = Buffer.from(basic, 'base64').toString().split(':');
  return password || user;
}

function account(standIn: StandInState, secret: string): Actor | undefined {
  const login = PEOPLE.find((person) => standIn.registration.tokens[person] === secret);
  return login && { login, kind: 'account' };
}

function installation(standIn: StandInState, secret: string): Actor | undefined {
  const [token] = standIn.db.tokens.where('secret', secret);
  if (!token || token.expiresAt <= Date.now() || standIn.registration.installation === 'removed') return undefined;
  if (standIn.registration.installation === 'suspended')
    throw new ApiError(403, 'This installation has been suspended');
  return { login: APP.login, kind: 'installation', permissions: token.permissions, repoIds: token.repoIds };
}

const Claims = z.object({ iss: z.coerce.string(), iat: z.int(), exp: z.int() });

function app(standIn: StandInState, jwt: string): Actor | undefined {
  const [header, payload, signature] = jwt.split('.');
  if (!header || !payload || !signature) return undefined;
  const signed = Buffer.from(`${header}.${payload}`);
  if (!verify('sha256', signed, standIn.registration.privateKey, Buffer.from(signature, 'base64url'))) {
    throw new ApiError(401, 'A JSON web token could not be decoded');
  }
  const claims = Claims.safeParse(JSON.parse(Buffer.from(payload, 'base64url').toString())).data;
  if (claims?.iss !== String(APP.id)) throw new ApiError(401, "'Issuer' claim ('iss') must be the App's id");
  const secondsLeft = claims.exp - Date.now() / 1000;
  if (secondsLeft <= 0) throw new ApiError(401, "'Expiration time' claim ('exp') must be in the future");
  if (secondsLeft > 600) throw new ApiError(401, "'Expiration time' claim ('exp') is too far in the future");
  return { login: APP.login, kind: 'app' };
}
