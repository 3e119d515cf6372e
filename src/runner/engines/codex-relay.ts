import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Price } from '../../schema/config.ts';
import { readJson } from '../json.ts';
import { costOf, Usage } from './codex-price.ts';
import type { ProviderWaits } from './provider-waits.ts';
import { isOutage, isOutOfCredit } from './refusal.ts';

const Finished = z.object({
  response: z.object({
    usage: Usage.nullish(),
    error: z.object({ code: z.string().nullish(), message: z.string() }).nullish().catch(undefined),
  }),
});
const Request = z.object({ model: z.string(), stream: z.literal(true) });

/** Headers that belong to one hop. */
const NOT_FORWARDED = /^(host|connection|content-length|transfer-encoding|accept-encoding|authorization|proxy-.*)$/;
const LONGEST_BACKOFF_MS = 60_000;

interface RelayOptions {
  upstream: string;
  key: string;
  model: string;
  price: Price;
  allowanceUsd: number;
  waits: ProviderWaits;
  /** The runner's variables, for its proxy. */
  env: NodeJS.ProcessEnv;
}

/**
 * Stands between Codex and the provider. Codex's own sandbox hides no files, so all of it runs in Slipway's, where it may
 * not hold the key. The relay adds the key, prices each response, and passes nothing on once the allowance is spent.
 */
export async function startRelay({ upstream, key, model, price, allowanceUsd, waits, env }: RelayOptions) {
  // Node's own fetch ignores proxies.
  const { EnvHttpProxyAgent, request: send } = await import('undici');
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
  });
  const closing = new AbortController();
  const server = createServer((request, response) => void forward(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const relay = {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Codex's stand-in for the key. */
    token: randomUUID(),
    costUsd: 0,
    /** A request was turned away for lack of allowance. */
    isSpent: false,
    /** What the provider said, if it refused the latest request. */
    refusal: undefined as { status: number; words: string; resetsAt?: Date } | undefined,
    close() {
      closing.abort();
      server.close().closeAllConnections();
      void dispatcher.destroy();
    },
  };
  return relay;

  async function forward(request: IncomingMessage, response: ServerResponse) {
    const isOurs = request.headers.authorization === `Bearer ${relay.token}` && request.url === '/responses';
    const body = isOurs ? (await buffer(request)).toString() : '';
    // Only a streamed response from the priced model can be counted.
    if (readJson(Request, body)?.model !== model) return void response.writeHead(404).end();
    relay.isSpent = relay.costUsd >= allowanceUsd;
    const reply = relay.isSpent ? undefined : await askProvider(request, body);
    // Codex retries any other status.
    if (!reply) return void response.writeHead(400).end(relay.refusal?.words ?? 'The allowance is spent.');

    response.writeHead(reply.statusCode, { 'content-type': reply.headers['content-type'] ?? 'text/plain' });
    createInterface(reply.body)
      .on('line', (line) => read(line))
      .on('error', () => {});
    await pipeline(reply.body, response);
  }

  /** Asks again while the provider is busy and the run can wait. Gives nothing if it is refused. */
  async function askProvider(request: IncomingMessage, body: string) {
    const { signal } = closing;
    const passed = Object.entries(request.headers).filter(([name]) => !NOT_FORWARDED.test(name));
    const headers = { ...Object.fromEntries(passed), authorization: `Bearer ${key}` };
    for (let tries = 0; !request.socket.destroyed; tries += 1) {
      relay.refusal = undefined;
      const reply = await send(`${upstream}/responses`, { method: 'POST', headers, body, signal, dispatcher });
      const status = reply.statusCode;
      if (status < 300) return reply;

      const words = await reply.body.text();
      const resetsAt = retryAfter(String(reply.headers['retry-after']));
      relay.refusal = { status, words: words || `Status ${status}`, resetsAt };
      const backoffMs = Math.min(1000 * 2 ** tries, LONGEST_BACKOFF_MS);
      const ms = Math.max(backoffMs, (resetsAt?.getTime() ?? 0) - Date.now());
      const mayPass = isOutage(status) || (status === 429 && !isOutOfCredit(words));
      if (!mayPass || !waits.accept(ms)) break;
      await sleep(ms, undefined, { signal });
    }
    return undefined;
  }

  function read(line: string) {
    if (!/"(usage|error)"/.test(line)) return;
    const { usage, error } = readJson(Finished, line.replace(/^data:/, ''))?.response ?? {};
    if (usage) relay.costUsd += costOf(usage, price);
    if (error) relay.refusal = { status: statusOf(error.code ?? ''), words: `${error.message} (${error.code})` };
  }
}

/** The header holds seconds or a date. */
function retryAfter(value: string) {
  const date = new Date(Number.isNaN(Number(value)) ? value : Date.now() + Number(value) * 1000);
  return date.getTime() > Date.now() ? date : undefined;
}

/** A response that fails once it has begun gives a code in place of a status. */
function statusOf(code: string) {
  if (code === 'rate_limit_exceeded') return 429;
  return /^(server_|slow_down$|$)/.test(code) ? 503 : 400;
}

export type Relay = Awaited<ReturnType<typeof startRelay>>;
