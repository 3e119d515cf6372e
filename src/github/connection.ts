import { setTimeout as sleep } from 'node:timers/promises';
import type { Octokit } from '@octokit/rest';
import { unless } from './errors.ts';
import { RateLimiter, type Kind } from './rate-limiter.ts';
import type { InstallationToken } from './token.ts';

/** GitHub may not know a token for its first few seconds, and another would be just as new. */
const NEW_TOKEN_MS = 5000;
const NEW_TOKEN_WAITS_MS = [1000, 2000, 3000];

export type Params = Record<string, unknown>;

export interface ApiResponse {
  data: unknown;
  headers: { etag?: string; link?: string };
}

/** Sends requests as one installation or, with no token, as the App itself. */
export class Connection {
  readonly id: string;
  readonly limiter: RateLimiter;
  readonly #octokit: () => Promise<Pick<Octokit, 'request'>>;
  readonly #token: InstallationToken | undefined;
  readonly #timeScale: number;

  constructor(octokit: () => Promise<Pick<Octokit, 'request'>>, timeScale: number, token?: InstallationToken) {
    this.id = crypto.randomUUID();
    this.limiter = new RateLimiter(timeScale);
    this.#octokit = octokit;
    this.#token = token;
    this.#timeScale = timeScale;
  }

  /** `route` is a method and a path template. With `url`, it only says which endpoint's allowance is spent. */
  send(route: string, kind: Kind, params: Params, options: { url?: string; etag?: string } = {}): Promise<ApiResponse> {
    return this.limiter.run(route, kind, async () => {
      const octokit = await this.#octokit();
      const request = (token: string | undefined): Promise<ApiResponse> =>
        octokit.request(options.url ? `GET ${options.url}` : route, {
          // Octokit would take a parameter named `url` for the address of the request itself.
          ...('url' in params ? { data: params } : params),
          headers: { authorization: token && `token ${token}`, 'if-none-match': options.etag },
        });
      return this.#token ? this.#withToken(this.#token, request) : request(undefined);
    });
  }

  /** The one case in which a write is sent again: a 401 means that it was not carried out. */
  async #withToken(tokens: InstallationToken, request: (token: string) => Promise<ApiResponse>) {
    const token = await tokens.get();
    for (const wait of [...NEW_TOKEN_WAITS_MS, undefined]) {
      const reply = await unless([401], request(token));
      if (reply) return reply;
      if (!wait || tokens.ageOf(token) > NEW_TOKEN_MS * this.#timeScale) break;
      await sleep(wait * this.#timeScale);
    }
    tokens.reject(token);
    return request(await tokens.get());
  }
}
