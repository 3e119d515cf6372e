import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Connection, Params } from './connection.ts';
import { statusOf } from './errors.ts';
import type { Kind } from './rate-limiter.ts';
import type { Exact, ParamsOf, ReplyOf, Route } from './routes.ts';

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

/** GitHub's API, with routes and parameters checked by the compiler. Always read a route with the same schema. */
export class Api<Scope extends object = { owner: string; repo: string }> {
  readonly #connection: Connection;
  readonly #scope: Scope;

  /** `scope` fills in `{owner}` and `{repo}`, or is empty. */
  constructor(connection: Connection, scope: Scope) {
    this.#connection = connection;
    this.#scope = scope;
  }

  async get<R extends Route<'GET'>, P, T>(route: R, params: Exact<P, ParamsOf<R, Scope>>, schema: z.ZodType<T>) {
    return (await this.#page(route, params, schema)).value;
  }

  /** Every page of a list. */
  async list<R extends Route<'GET'>, P, T>(route: R, params: Exact<P, ParamsOf<R, Scope>>, schema: z.ZodType<T[]>) {
    // An item added after a full last page changes neither that page nor its ETag.
    const isSettled = ({ value, next }: Page<T[]>) => next !== undefined || value.length < PAGE_SIZE;
    const items: T[] = [];
    for await (const page of this.#pages(route, params, schema, isSettled)) items.push(...page);
    return items;
  }

  /** The start of a newest-first list, down to `since`. That stays out of the URL, so that the ETag keeps matching. */
  async recent<R extends Route<'GET'>, P, Time extends string, T extends Record<Time, string>>(
    route: R,
    params: Exact<P, ParamsOf<R, Scope>>,
    schema: z.ZodType<T[]>,
    since: Since,
    time: Time,
  ) {
    // GitHub's times are whole seconds.
    const oldest = Math.floor(new Date(since ?? 0).getTime() / 1000) * 1000;
    const items: T[] = [];
    for await (const page of this.#pages(route, params, schema)) {
      const fresh = page.filter((item) => Date.parse(item[time]) >= oldest);
      items.push(...fresh);
      if (fresh.length < page.length) break;
    }
    return items;
  }

  /** Sent once. After a network error or a 5xx, it may or may not have taken effect. */
  async write<R extends Route<'POST' | 'PATCH' | 'PUT'>, P, T>(
    route: R,
    params: Exact<P, ParamsOf<R, Scope>>,
    schema: z.ZodType<T>,
    kind?: Kind,
  ) {
    return parse(route, schema, await this.request<R, P>(route, params, kind));
  }

  /** The reply as GitHub describes it, neither parsed nor cached. For `doctor` and `setup`. */
  async request<R extends Route, P>(route: R, params: Exact<P, ParamsOf<R, Scope>>, kind = kindOf(route)) {
    return (await this.#connection.send(route, kind, this.#scoped(route, params))).data as ReplyOf<R>;
  }

  /** With Markdown also as HTML. It is not cached, since the addresses of images in it expire within minutes. */
  async rendered<R extends Route<'GET'>, P, T>(route: R, params: Exact<P, ParamsOf<R, Scope>>, schema: z.ZodType<T>) {
    const mediaType = { format: 'full+json' };
    const { data } = await this.#connection.send(route, 'read', { ...this.#scoped(route, params), mediaType });
    return parse(route, schema, data);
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
  async download<R extends Route<'GET'>, P>(route: R, params: Exact<P, ParamsOf<R, Scope>>) {
    const request = { parseSuccessResponseBody: false, signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) };
    const reply = await this.#connection.send(route, 'read', { ...this.#scoped(route, params), request });
    return reply.data as AsyncIterable<Uint8Array>;
  }

  #scoped(route: string, params: object): Params {
    return { ...(route.includes('{repo}') && this.#scope), ...params };
  }

  async *#pages<T>(route: string, params: object, schema: z.ZodType<T>, isSettled?: (page: Page<T>) => boolean) {
    let url: string | undefined;
    do {
      const page: Page<T> = await this.#page(route, { per_page: PAGE_SIZE, ...params }, schema, url, isSettled);
      yield page.value;
      url = page.next;
    } while (url);
  }

  async #page<T>(
    route: string,
    params: object,
    schema: z.ZodType<T>,
    url?: string,
    isSettled?: (page: Page<T>) => boolean,
  ) {
    const scoped = url ? {} : this.#scoped(route, params);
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

const kindOf = (route: string): Kind =>
  route.startsWith('GET') ? 'read' : route.startsWith('POST') ? 'create' : 'update';

function parse<T>(route: string, schema: z.ZodType<T>, data: unknown): T {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  throw new Error(`GitHub's reply to ${route} is not as expected:\n${z.prettifyError(parsed.error)}`);
}
