import { z } from 'zod';
import type { Runner } from '../actions/runner.ts';
import { fresh, type Dated, type Repo } from '../state/records.ts';
import { findRepo, fullNameOf, type StandInState } from '../state/state.ts';
import type { Table } from '../state/table.ts';
import { authorize, type Actor, type Need } from './actor.ts';
import { ApiError, found, type Reply } from './reply.ts';

export interface ApiCall {
  standIn: StandInState;
  runner: Runner;
  actor: Actor;
  method: string;
  url: URL;
  accept: string;
  body: unknown;
  /** A parameter of the route's path. */
  param: (name: string) => string;
}
export interface RepoCall extends ApiCall {
  repo: Repo;
}

export type Handler<C = ApiCall> = (call: C) => Reply | Promise<Reply>;
/** Keyed as GitHub's OpenAPI description names them: `GET /app`. */
export type Routes = Record<string, Handler>;

/** Routes under `/repos/{owner}/{repo}`, each with the permission it needs. */
export function inRepo(routes: Record<string, [Need, Handler<RepoCall>]>): Routes {
  const guarded = (need: Need, handle: Handler<RepoCall>) => (call: ApiCall) => {
    const asked = `${call.param('owner')}/${call.param('repo')}`;
    const repo = found(findRepo(call.standIn, asked));
    if (asked.toLowerCase() !== fullNameOf(repo).toLowerCase()) {
      const headers = { location: call.url.href.replace(`/repos/${asked}`, `/repos/${fullNameOf(repo)}`) };
      throw new ApiError(call.method === 'GET' ? 301 : 307, 'Moved Permanently', { headers });
    }
    authorize(call.actor, repo, need);
    return handle({ ...call, repo });
  };
  return Object.fromEntries(
    Object.entries(routes).map(([route, [need, handle]]) => [
      route.replace(' ', ' /repos/{owner}/{repo}').replace(/\/$/, ''),
      guarded(need, handle),
    ]),
  );
}

export function parse<T>(schema: z.ZodType<T>, input: unknown) {
  const parsed = schema.safeParse(input ?? {});
  if (parsed.success) return parsed.data;
  const errors = parsed.error.issues.map(({ path, message }) => ({ code: 'invalid', field: path.join('.'), message }));
  throw new ApiError(422, `Invalid request.\n\n${z.prettifyError(parsed.error)}`, { errors });
}

export const queryOf = (call: ApiCall) => Object.fromEntries(call.url.searchParams);

/** The row of this repository that a path parameter names. */
export function named<T extends Dated & { repoId: number }>(call: RepoCall, table: Table<T>, param: string) {
  const row = table.find(Number(call.param(param)));
  return found(row?.repoId === call.repo.id && row);
}

/** The fields of any row that the caller makes now. */
export const authored = ({ repo, actor }: RepoCall) => ({ ...fresh(), repoId: repo.id, author: actor.login });
