import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { ReadableStream } from 'node:stream/web';
import { z } from 'zod';
import type { Price } from '../../schema/config.ts';
import { readJson } from '../json.ts';

const Finished = z.object({
  response: z.object({
    usage: z.object({
      input_tokens: z.number(),
      input_tokens_details: z.object({ cached_tokens: z.number() }).nullish(),
      output_tokens: z.number(),
    }),
  }),
});
const Request = z.object({ model: z.string(), stream: z.literal(true) });

/** Headers that belong to one hop. */
const NOT_FORWARDED = /^(host|connection|content-length|transfer-encoding|accept-encoding|authorization|proxy-.*)$/;

interface RelayOptions {
  upstream: string;
  key: string;
  model: string;
  price: Price;
  allowanceUsd: number;
}

/**
 * Stands between Codex and the provider. Codex's own sandbox hides no files, so all of it runs in Slipway's, where it may
 * not hold the key. The relay adds the key, prices each response, and passes nothing on once the allowance is spent.
 */
export async function startRelay({ upstream, key, model, price, allowanceUsd }: RelayOptions) {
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
    /** The provider's status, if it refused the latest request. */
    refusal: undefined as { status: number; resetsAt?: Date } | undefined,
    close() {
      closing.abort();
      server.close().closeAllConnections();
    },
  };
  return relay;

  async function forward(request: IncomingMessage, response: ServerResponse) {
    const isOurs = request.headers.authorization === `Bearer ${relay.token}` && request.url === '/responses';
    const body = isOurs ? (await buffer(request)).toString() : '';
    // Only a streamed response from the priced model can be counted.
    if (readJson(Request, body)?.model !== model) return void response.writeHead(404).end();
    relay.isSpent = relay.costUsd >= allowanceUsd;
    if (relay.isSpent) return void response.writeHead(400).end('The allowance is spent.');

    const headers = Object.entries(request.headers).filter(([name]) => !NOT_FORWARDED.test(name));
    const reply = await fetch(`${upstream}/responses`, {
      method: 'POST',
      headers: {
        ...Object.fromEntries(headers.map(([name, value]) => [name, String(value)])),
        authorization: `Bearer ${key}`,
      },
      body,
      signal: closing.signal,
    });
    const waitSeconds = Number(reply.headers.get('retry-after'));
    const resetsAt = waitSeconds > 0 ? new Date(Date.now() + waitSeconds * 1000) : undefined;
    relay.refusal = reply.ok ? undefined : { status: reply.status, resetsAt };

    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') ?? 'text/plain' });
    const stream = Readable.fromWeb(reply.body as ReadableStream);
    createInterface(stream)
      .on('line', (line) => count(line))
      .on('error', () => {});
    await pipeline(stream, response);
  }

  function count(line: string) {
    const usage = line.includes('"usage"') ? readJson(Finished, line.replace(/^data:/, ''))?.response.usage : undefined;
    if (!usage) return;
    const { input, cachedInput = input, output } = price;
    const cached = usage.input_tokens_details?.cached_tokens ?? 0;
    relay.costUsd +=
      ((usage.input_tokens - cached) * input + cached * cachedInput + usage.output_tokens * output) / 1e6;
  }
}

export type Relay = Awaited<ReturnType<typeof startRelay>>;
