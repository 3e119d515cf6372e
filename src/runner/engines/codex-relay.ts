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

interface Terms {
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
export class Relay {
  /** Codex's stand-in for the key. */
  readonly token = randomUUID();
  costUsd = 0;
  /** A request was turned away for lack of allowance. */
  isSpent = false;
  /** The provider's status, if it refused the latest request. */
  refusal: { status: number; resetsAt?: Date } | undefined;
  readonly #terms: Terms;
  readonly #ending = new AbortController();
  readonly #server = createServer((request, response) => {
    this.#forward(request, response).catch(() => response.destroy());
  });

  private constructor(terms: Terms) {
    this.#terms = terms;
  }

  static async start(terms: Terms) {
    const relay = new Relay(terms);
    await once(relay.#server.listen(0, '127.0.0.1'), 'listening');
    return relay;
  }

  get host() {
    return `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  close() {
    this.#ending.abort();
    this.#server.close().closeAllConnections();
  }

  async #forward(request: IncomingMessage, response: ServerResponse) {
    const { upstream, key, model, allowanceUsd } = this.#terms;
    const isOurs = request.headers.authorization === `Bearer ${this.token}` && request.url === '/responses';
    const body = isOurs ? (await buffer(request)).toString() : '';
    // Only a streamed response from the priced model can be counted.
    if (readJson(Request, body)?.model !== model) return void response.writeHead(404).end();
    this.isSpent = this.costUsd >= allowanceUsd;
    if (this.isSpent) return void response.writeHead(400).end('The allowance is spent.');

    const headers = Object.entries(request.headers).filter(([name]) => !NOT_FORWARDED.test(name));
    const reply = await fetch(`${upstream}/responses`, {
      method: 'POST',
      headers: {
        ...Object.fromEntries(headers.map(([name, value]) => [name, String(value)])),
        authorization: `Bearer ${key}`,
      },
      body,
      signal: this.#ending.signal,
    });
    const waitSeconds = Number(reply.headers.get('retry-after'));
    const resetsAt = waitSeconds > 0 ? new Date(Date.now() + waitSeconds * 1000) : undefined;
    this.refusal = reply.ok ? undefined : { status: reply.status, resetsAt };

    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') ?? 'text/plain' });
    const stream = Readable.fromWeb(reply.body as ReadableStream);
    createInterface(stream)
      .on('line', (line) => this.#count(line))
      .on('error', () => {});
    await pipeline(stream, response);
  }

  #count(line: string) {
    const usage = line.includes('"usage"') ? readJson(Finished, line.replace(/^data:/, ''))?.response.usage : undefined;
    if (!usage) return;
    const { input, cachedInput = input, output } = this.#terms.price;
    const cached = usage.input_tokens_details?.cached_tokens ?? 0;
    this.costUsd += ((usage.input_tokens - cached) * input + cached * cachedInput + usage.output_tokens * output) / 1e6;
  }
}
