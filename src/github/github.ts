import { Octokit } from '@octokit/rest';
import type { Probot } from 'probot';
import { z } from 'zod';
import { Api } from './api.ts';
import { createClient, type RepositoryClient } from './client.ts';
import { Connection } from './connection.ts';
import type { DiagnosisContext } from './diagnose/context.ts';
import { RateLimited, unless } from './errors.ts';
import { fields, Time } from './fields.ts';
import { fetchGitHub } from './probot.ts';
import { listRepositories, type RepositoryInfo } from './repositories.ts';
import { InstallationToken } from './token.ts';

const Identity = z
  .object({ id: z.number(), slug: z.string() })
  .transform((app) => ({ ...app, login: `${app.slug}[bot]` }));
export type Identity = z.infer<typeof Identity>;

const Installations = z.array(z.object({ id: z.number(), suspended_at: z.string().nullish() }));

const Token = fields({ token: z.string(), expires_at: Time });

interface Installation {
  token: InstallationToken;
  connection: Connection;
  repositories: RepositoryInfo[];
  limitedUntil?: number;
}

/** GitHub as the App sees it. Each installation has one token and one rate limiter. */
export class GitHub {
  /** As the App itself, and not as one of its installations. */
  readonly app: Api<object>;
  readonly #probot: Probot;
  readonly #timeScale: number;
  readonly #installations = new Map<number, Installation>();
  #tokenless?: Promise<Octokit>;

  constructor(probot: Probot, timeScale: number) {
    this.#probot = probot;
    this.#timeScale = timeScale;
    this.app = new Api(new Connection(() => probot.auth(), timeScale), {});
  }

  identity(): Promise<Identity> {
    return this.app.get('GET /app', {}, Identity);
  }

  /** An installation that cannot be reached keeps the repositories it last had, and holds up no other. */
  async repositories(): Promise<RepositoryInfo[]> {
    const listed = await this.app.list('GET /app/installations', {}, Installations);
    const active = new Set(listed.filter(({ suspended_at }) => !suspended_at).map(({ id }) => id));
    for (const id of this.#installations.keys()) if (!active.has(id)) this.#installations.delete(id);

    const lists = [...active].map(async (id) => {
      const installation = this.#installation(id);
      try {
        installation.repositories =
          (await unless([404], listRepositories(new Api(installation.connection, {}), id))) ?? [];
      } catch (error) {
        // A repository's own loop reports a wait for the rate limit. Where there is none, it is reported here, once.
        const until = error instanceof RateLimited ? error.until : undefined;
        const isReported = until && (installation.repositories.length > 0 || until === installation.limitedUntil);
        installation.limitedUntil = until;
        if (!isReported)
          this.#probot.log.warn({ installation: id, cause: String(error) }, 'Could not list repositories');
      }
      return installation.repositories;
    });
    return (await Promise.all(lists)).flat();
  }

  /** Holds no state of its own: make a new one whenever the repository is renamed. */
  client(info: RepositoryInfo): RepositoryClient {
    const { connection, token } = this.#installation(info.installationId);
    return createClient(new Api(connection, { owner: info.owner, repo: info.name }), info, token);
  }

  /** What `doctor` needs, in the App and in the CLI. Fails with a 404 if the App is not installed there. */
  async diagnosisContext(repository: DiagnosisContext['repository']): Promise<DiagnosisContext> {
    const route = 'GET /repos/{owner}/{repo}/installation';
    const { id, app_id, permissions, repository_selection } = await this.app.request(route, repository);
    const api = new Api(this.#installation(id).connection, repository);
    return { api, installationId: id, repository, appId: app_id, permissions, isOnAll: repository_selection === 'all' };
  }

  #installation(id: number) {
    let installation = this.#installations.get(id);
    if (!installation) {
      const route = 'POST /app/installations/{installation_id}/access_tokens';
      const token = new InstallationToken(() => this.app.write(route, { installation_id: id }, Token, 'update'));
      const connection = new Connection(() => (this.#tokenless ??= this.#createOctokit()), this.#timeScale, token);
      installation = { token, connection, repositories: [] };
      this.#installations.set(id, installation);
    }
    return installation;
  }

  /** Probot's installation clients keep their tokens to themselves, and git needs the same one. */
  async #createOctokit() {
    const { baseUrl } = (await this.#probot.auth()).request.endpoint.DEFAULTS;
    const unlogged = () => {};
    // Failures are thrown to the caller, and most are a mere 304.
    const log = { debug: unlogged, info: unlogged, warn: unlogged, error: unlogged };
    return new Octokit({ baseUrl, userAgent: 'slipway', log, request: { fetch: fetchGitHub } });
  }
}
