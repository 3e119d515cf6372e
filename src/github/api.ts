import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Connection, Params } from './connection.ts';
import { statusOf } from './errors.ts';
import type { Kind } from './rate-limiter.ts';

const PAGE_SIZE = 100;
const DOWNLOAD_TIMEOUT_MS = 5 * 60_000;

interface Page<T> {
  value: T;
  etag?: string;
  next?: string;
}

export type Since = string | Date | undefined;

/** Parsed replies by request, for the whole process. A 304 costs neither rate limit nor parsing. */
const pages = new LRUCache<string, Page<unknown>>({ maxSize: 32 * 1024 * 1024 });

const GraphqlReply = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ type: z.string().optional(), message: z.string() })).optional(),
});

/** GraphQL refuses with a 200. Callers tell a refusal from an outage by the status that REST would give. */
const STATUSES: Record<string, number> = {
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  UNPROCESSABLE: 422,
  SERVICE_UNAVAILABLE: 503,
};

/** GitHub's API with every reply parsed. Each route must always be read with the same schema. */
export class Api {
  readonly #connection: Connection;
  readonly #prefix: string;
  readonly #scope: Params;

  /** With a repository, paths are relative to it. */
  constructor(connection: Connection, repository?: { owner: string; name: string }) {
    this.#connection = connection;
    this.#prefix = repository ? '/repos/{owner}/{repo}' : '';
    this.#scope = repository ? { owner: repository.owner, repo: repository.name } : {};
  }

  async get<T>(path: string, params: Params, schema: z.ZodType<T>): Promise<T> {
    return (await this.#page(path, params, schema)).value;
  }

  /** Every page of a list. */
  async list<T>(path: string, params: Params, schema: z.ZodType<T[]>): Promise<T[]> {
    // An item added after a full last page changes neither that page nor its ETag.
    const isSettled = ({ value, next }: Page<T[]>) => next !== undefined || value.length < PAGE_SIZE;
    const items: T[] = [];
    let url: string | undefined;
    do {
      const page: Page<T[]> = await this.#page(path, { per_page: PAGE_SIZE, ...params }, schema, url, isSettled);
      items.push(...page.value);
      url = page.next;
    } while (url);
    return items;
  }

  /** The start of a newest-first list, down to `since`. That stays out of the URL, so that the ETag keeps matching. */
  async recent<T>(path: string, params: Params, schema: z.ZodType<T[]>, since: Since, timeOf: (item: T) => string) {
    // GitHub's times are whole seconds.
    const oldest = Math.floor(new Date(since ?? 0).getTime() / 1000) * 1000;
    const items: T[] = [];
    let url: string | undefined;
    do {
      const page: Page<T[]> = await this.#page(path, { per_page: PAGE_SIZE, ...params }, schema, url);
      const fresh = page.value.filter((item) => Date.parse(timeOf(item)) >= oldest);
      items.push(...fresh);
      url = fresh.length === page.value.length ? page.next : undefined;
    } while (url);
    return items;
  }

  /** Sent once. After a network error or a 5xx, it may or may not have taken effect. */
  async write<T>(method: 'POST' | 'PATCH' | 'PUT', path: string, params: Params, schema: z.ZodType<T>, kind?: Kind) {
    const route = `${method} ${this.#prefix}${path}`;
    const cost = kind ?? (method === 'POST' ? 'create' : 'update');
    return parse(route, schema, (await this.#connection.send(route, cost, { ...this.#scope, ...params })).data);
  }

  async graphql<T>(query: string, variables: Params, schema: z.ZodType<T>): Promise<T> {
    const route = 'POST /graphql';
    const reply = await this.#connection.send(route, query.startsWith('mutation') ? 'update' : 'read', {
      query,
      variables,
    });
    const { data, errors = [] } = parse(route, GraphqlReply, reply.data);
    if (errors.some(({ type }) => type?.startsWith('RATE_LIMIT'))) throw this.#connection.limiter.block();
    if (errors.length > 0) {
      const error = new Error(`GitHub refused a query: ${errors.map(({ message }) => message).join('; ')}`);
      throw Object.assign(error, { status: STATUSES[errors[0]?.type ?? ''] });
    }
    return parse(route, schema, data);
  }

  /** A file as it arrives. The token does not follow GitHub's redirect to its storage. */
  async download(path: string, params: Params): Promise<AsyncIterable<Uint8Array>> {
    const request = { parseSuccessResponseBody: false, signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) };
    const reply = await this.#connection.send(`GET ${this.#prefix}${path}`, 'read', {
      ...this.#scope,
      ...params,
      request,
    });
    return reply.data as AsyncIterable<Uint8Array>;
  }

  async #page<T>(
    path: string,
    params: Params,
    schema: z.ZodType<T>,
    url?: string,
    isSettled?: (page: Page<T>) => boolean,
  ) {
    const route = `GET ${this.#prefix}${path}`;
    const scoped = url ? {} : { ...this.#scope, ...params };
    const key = `${this.#connection.id} ${url ?? route + JSON.stringify(scoped)}`;
    const known = pages.get(key) as Page<T> | undefined;
    try {
      const { data, headers } = await this.#connection.send(route, 'read', scoped, { url, etag: known?.etag });
      const next = /<([^<>]+)>;\s*rel="next"/.exec(headers.link ?? '')?.[1];
      const page: Page<T> = { value: parse(route, schema, data), etag: headers.etag, next };
      if (page.etag && (isSettled?.(page) ?? true))
        pages.set(key, page, { size: 2 * JSON.stringify([key, page]).length });
      else pages.delete(key);
      return page;
    } catch (error) {
      if (known && statusOf(error) === 304) return known;
      throw error;
    }
  }
}

function parse<T>(route: string, schema: z.ZodType<T>, data: unknown): T {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  throw new Error(`GitHub's reply to ${route} is not as expected:\n${z.prettifyError(parsed.error)}`);
}
