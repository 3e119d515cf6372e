import { createHash } from 'node:crypto';
import { Hono, type HonoRequest } from 'hono';
import type { Runner } from '../actions/runner.ts';
import type { Exchange, StandInState } from '../state/state.ts';
import { identify } from './actor.ts';
import { respond } from './exchange.ts';
import { rateLimits } from './rate-limits.ts';
import { ApiError, replyTo, type Reply } from './reply.ts';
import type { Routes } from './route.ts';
import { routerFor } from './router.ts';

/** Serves `routes` with what all of GitHub's API shares: credentials, rate limits and ETags. */
export function restApi(standIn: StandInState, runner: Runner, routes: Routes) {
  const match = routerFor(routes);
  const allowanceOf = rateLimits(standIn);

  async function answer(request: HonoRequest, exchange: Exchange): Promise<Reply> {
    const { method } = request;
    const url = new URL(request.url);
    const matched = match(method, url.pathname);
    exchange.route = matched?.route ?? `${method} ${url.pathname}`;
    const actor = identify(standIn, runner, request, exchange);
    if (!matched) throw new ApiError(404, `Not Found: the stand-in does not serve ${exchange.route}`);
    const { route, handle, param } = matched;
    const body = (exchange.request = await jsonOf(request));

    const writes = method !== 'GET';
    const call = { standIn, runner, actor, method, url, body, param, accept: request.header('accept') ?? '' };
    const known = { actor, route, writes, readKey: writes ? undefined : `${actor.kind} ${call.accept} ${url}` };
    const allowance = allowanceOf(known);
    const serve = async () => handle(call);
    const admitAndServe = async () => {
      allowance.admit();
      return standIn.faults.serve(known, () => serve().catch(replyTo));
    };

    let reply = await admitAndServe().catch(replyTo);
    if (!writes && reply.status === 200) reply = conditional(request, reply);
    if (![304, 403, 429].includes(reply.status)) allowance.charge();
    return { ...reply, headers: { ...reply.headers, ...allowance.headers() } };
  }

  return new Hono().all('*', ({ req }) => respond(standIn, req, 'rest', '', (exchange) => answer(req, exchange)));
}

async function jsonOf(request: HonoRequest): Promise<unknown> {
  const text = await request.text();
  try {
    return text ? JSON.parse(text) : undefined;
  } catch {
    throw new ApiError(400, 'Problems parsing JSON');
  }
}

/** An ETag holds for one token only, as on GitHub. */
function conditional(request: HonoRequest, reply: Reply): Reply {
  const content = JSON.stringify([request.header('authorization'), reply.body]);
  const etag = `W/"${createHash('sha256').update(content).digest('hex')}"`;
  const headers = { ...reply.headers, etag };
  return request.header('if-none-match') === etag ? { status: 304, headers: { etag } } : { ...reply, headers };
}
