import type { HonoRequest } from 'hono';
import type { Exchange, StandInState } from '../state/state.ts';
import { replyTo, type Reply } from './reply.ts';

/** Makes the response to a request, and reports the exchange, to which `answer` adds what it learns. */
export async function respond(
  standIn: StandInState,
  request: HonoRequest,
  kind: Exchange['kind'],
  route: string,
  answer: (exchange: Exchange) => Promise<Reply>,
) {
  const exchange: Exchange = { kind, actor: 'anonymous', route, url: request.url, status: 0 };
  const { status, body, headers } = await answer(exchange).catch(replyTo);
  const json = body === undefined || body instanceof Uint8Array ? undefined : JSON.stringify(body);
  standIn.events.emit('exchange', { ...exchange, status, ...(json && { reply: JSON.parse(json) }) });
  if (!json) return new Response(body instanceof Uint8Array ? new Uint8Array(body) : undefined, { status, headers });
  return new Response(json, { status, headers: { 'content-type': 'application/json; charset=utf-8', ...headers } });
}
