import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import type { Logger } from 'pino';
import type { Probot } from 'probot';
import { Mirror } from '../git/mirror.ts';
import { diagnoseRepository } from '../github/diagnose.ts';
import { GitHub, type Identity } from '../github/github.ts';
import type { RepositoryInfo } from '../github/repositories.ts';
import { Journal } from '../journal/journal.ts';
import type { AppSettings } from '../schema/app-settings.ts';
import { keyOf } from '../schema/hash.ts';
import type { RepoContext } from './context.ts';
import { Dormancy } from './dormancy.ts';
import { Loop } from './loop.ts';
import { timingFor, type Timing } from './timing.ts';

/** One loop for each repository that has been set up for Slipway. They run side by side, and none waits for another. */
export class RepoLoops {
  readonly loops = new Map<number, Loop>();
  readonly dormancy: Dormancy;
  identity?: Identity;
  /** Why the repositories could not be listed, if they could not. */
  failing?: string;
  readonly #github: GitHub;
  readonly #settings: AppSettings;
  readonly #log: Logger;
  readonly #timing: Timing;
  readonly #listings = new PQueue({ concurrency: 1 });
  #listedAt = 0;
  #timer?: NodeJS.Timeout;
  #isStopped = false;

  constructor(probot: Probot, settings: AppSettings, log: Logger) {
    this.#github = new GitHub(probot, settings.timeScale);
    this.#settings = settings;
    this.#log = log;
    this.#timing = timingFor(settings);
    this.dormancy = new Dormancy(this.#timing);
  }

  /** Catches up with installations, renames and removals, now and from then on. */
  async refresh(): Promise<void> {
    // One that is waiting its turn will do for this request too.
    if (this.#listings.size > 0) return;
    await this.#listings.add(async () => {
      if (this.#isStopped) return;
      this.#listedAt = Date.now();
      this.failing = await this.#syncRepositories().then(() => undefined, String);
      if (this.failing) this.#log.warn({ cause: this.failing }, 'Could not list repositories; will try again');
      this.#timer ??= setInterval(() => this.#isDue() && void this.refresh(), this.#timing.pollPeople);
    });
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#listings.onIdle();
    clearInterval(this.#timer);
    await Promise.all([...this.loops.values()].map((loop) => loop.stop()));
  }

  /** A failing repository may have been renamed, suspended or removed, or its token revoked. */
  #isDue(): boolean {
    const loops = [...this.loops.values()];
    const isInTrouble = this.failing !== undefined || loops.length === 0 || loops.some(({ health }) => health.failing);
    return isInTrouble || Date.now() - this.#listedAt >= this.#timing.listRepositories;
  }

  async #syncRepositories(): Promise<void> {
    const identity = (this.identity ??= await this.#github.identity());
    const repositories = await this.#github.repositories();
    for (const [id, loop] of this.loops) {
      if (repositories.some((info) => info.id === id)) continue;
      this.loops.delete(id);
      await loop.stop();
      // No copy is kept of a repository that the App may no longer read.
      await rm(this.#cacheOf(id), { recursive: true, force: true });
    }
    // Those in use come first, since an installation may have hundreds that are not.
    const failures: unknown[] = [];
    for (const info of repositories.toSorted((a, b) => (b.pushedAt ?? '').localeCompare(a.pushedAt ?? '')))
      if (!this.#isStopped) await this.#follow(info, identity).catch((error: unknown) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  }

  async #follow(info: RepositoryInfo, identity: Identity): Promise<void> {
    const known = this.loops.get(info.id);
    if (known && keyOf({ ...known.repo.client.info, pushedAt: info.pushedAt }) === keyOf(info)) return;
    const client = this.#github.client(info);
    const log = this.#logOf(info);
    const wasDormant = this.dormancy.has(info.id);
    if (!known && !this.#settings.withoutInit && (await this.dormancy.check(client))) {
      if (wasDormant) return;
      log.info('Left alone until `slipway init` has been pushed');
      return rm(this.#cacheOf(info.id), { recursive: true, force: true });
    }
    const loop = known ?? new Loop(await this.#contextOf(info, identity));
    Object.assign(loop.repo, { client, log });
    this.loops.set(info.id, loop);
    loop.wake();
  }

  #cacheOf(repository: number): string {
    return join(this.#settings.cacheDir, 'mirrors', String(repository));
  }

  #logOf({ owner, name }: RepositoryInfo): Logger {
    return this.#log.child({ repository: `${owner}/${name}` });
  }

  async #contextOf(info: RepositoryInfo, identity: Identity): Promise<RepoContext> {
    const settings = this.#settings;
    const mirror = await Mirror.open(this.#cacheOf(info.id));
    const turns = new PQueue({ concurrency: 1 });
    const repo: RepoContext = {
      client: this.#github.client(info),
      mirror,
      journal: new Journal(mirror, info.id, settings.journalKeys),
      identity,
      settings,
      timing: this.#timing,
      processId: randomUUID().slice(0, 8),
      log: this.#logOf(info),
      nonCommandComments: new LRUCache({ max: 200 }),
      inTurn: (work) => turns.add(work, { throwOnTimeout: true }),
      diagnose: async () => {
        const { owner, name } = repo.client.info;
        return diagnoseRepository(await this.#github.diagnosisContext({ owner, repo: name }));
      },
    };
    return repo;
  }
}
