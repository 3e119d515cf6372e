import { createHash } from 'node:crypto';
import { Hono, type HonoRequest } from 'hono';
import type { Runner } from '../actions/runner.ts';
import type { Exchange, StandInState } from '../state/state.ts';
import { identify } from './actor.ts';
import { isExposed, laggingReplica, unreliably } from './outages.ts';
import { rateLimits } from './rate-limits.ts';
import { ApiError, replyTo, type Reply } from './reply.ts';
import type { Routes } from './route.ts';
import { routerFor } from './router.ts';

/** Serves `routes` with what all of GitHub's API shares: credentials, rate limits, ETags and bad days. */
export function restApi(standIn: StandInState, runner: Runner, routes: Routes) {
  const match = routerFor(routes);
  const allowanceOf = rateLimits(standIn);
  const replica = laggingReplica(standIn);

  async function answer(request: HonoRequest, exchange: Exchange): Promise<Reply> {
    const { method } = request;
    const url = new URL(request.url);
    const matched = match(method, url.pathname);
    exchange.route = matched?.route ?? `${method} ${url.pathname}`;
    const actor = identify(standIn, request.header('authorization'), runner.actorOf);
    exchange.actor = actor.login;
    if (!matched) throw new ApiError(404, `Not Found: the stand-in does not serve ${exchange.route}`);
    const { route, handle, param } = matched;
    const body = (exchange.request = await jsonOf(request));

    const writes = method !== 'GET';
    const allowance = allowanceOf(actor, route === 'POST /graphql' ? 'graphql' : 'core');
    const call = { standIn, runner, actor, method, url, body, param, accept: request.header('accept') ?? '' };
    const serve = async () => {
      try {
        return await handle(call);
      } catch (error) {
        return replyTo(error);
      }
    };
    const serveExposed = async () => {
      allowance.admit(writes);
      return unreliably(standIn, writes, writes ? serve : () => replica(`${actor.kind} ${call.accept} ${url}`, serve));
    };

    let reply = await (isExposed(standIn, actor, route) ? serveExposed() : serve()).catch(replyTo);
    if (!writes && reply.status === 200) reply = conditional(request, reply);
    if (![304, 403, 429].includes(reply.status)) allowance.charge(writes);
    return { ...reply, headers: { ...reply.headers, ...allowance.headers() } };
  }

  return new Hono().all('*', async ({ req }) => {
    const exchange: Exchange = { kind: 'rest', actor: 'anonymous', route: '', url: req.url, status: 0 };
    return respond(standIn, exchange, await answer(req, exchange).catch(replyTo));
  });
}

/** Reports an exchange as it goes over the wire, and makes its response. */
export function respond(standIn: StandInState, exchange: Omit<Exchange, 'status'>, { status, body, headers }: Reply) {
  if (body === undefined || body instanceof Uint8Array) {
    standIn.report({ ...exchange, status });
    return new Response(body && new Uint8Array(body), { status, headers });
  }
  const json = JSON.stringify(body);
  standIn.report({ ...exchange, status, reply: JSON.parse(json) });
  return new Response(json, { status, headers: { 'content-type': 'application/json; charset=utf-8', ...headers } });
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
