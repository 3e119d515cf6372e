import type { Octokit } from '@octokit/rest';
import { statusOf } from './errors.ts';
import { RateLimiter, type Kind } from './rate-limiter.ts';
import type { InstallationToken } from './token.ts';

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

  constructor(octokit: () => Promise<Pick<Octokit, 'request'>>, timeScale: number, token?: InstallationToken) {
    this.id = crypto.randomUUID();
    this.limiter = new RateLimiter(timeScale);
    this.#octokit = octokit;
    this.#token = token;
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
      const token = await this.#token?.get();
      try {
        return await request(token);
      } catch (error) {
        if (!token || statusOf(error) !== 401) throw error;
        // The one case in which a write is sent again: a 401 means that it was not carried out.
        this.#token?.reject(token);
        return request(await this.#token?.get());
      }
    });
  }
}
