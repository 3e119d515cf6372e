import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { authenticatedAs, git, type GitOptions } from '../../git/git.ts';
import { JOURNAL_REF } from '../../schema/names.ts';
import { type Cache, newestFirst } from '../cache.ts';
import type { Job } from '../job.ts';
import { networkSettings } from '../sandbox/environment.ts';

const WEEK = 7 * 24 * 3_600_000;
/** How many earlier fetches the server is told about, so that it sends only what is new. */
const OFFERED = 8;
const REMEMBERED = 200;
const RETRY_DELAYS_MS = [250, 1000, 4000];

const AUTHOR = { NAME: 'Slipway', EMAIL: 'slipway@localhost', DATE: '2000-01-01T00:00:00Z' };
const AUTHORSHIP = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((who) => Object.entries(AUTHOR).map(([key, value]) => [`GIT_${who}_${key}`, value])),
);

type Kind = 'journal' | 'code';

/**
 * The order's own git folder, which no command can see. It borrows objects from the mirror that all runners share.
 *
 * The mirror is only objects, and an empty file for each commit that arrived whole. With no refs and no history it needs
 * no lock and no garbage collection: each week starts a new one, and the cache drops the old.
 */
export class Store {
  readonly dir: string;
  readonly #mirror: string;
  readonly #job: Job;
  /** Fetches rewrite this folder's list of shallow commits, so they take turns. */
  #fetching: Promise<unknown> = Promise.resolve();

  private constructor(dir: string, mirror: string, job: Job) {
    this.dir = dir;
    this.#mirror = mirror;
    this.#job = job;
  }

  static async open(dir: string, job: Job, cache: Cache) {
    const key = `${job.repository}-${Math.floor(Date.now() / WEEK)}`;
    const layOut = (mirror: string) =>
      Promise.all(['objects/pack', 'journal', 'code'].map((part) => mkdir(join(mirror, part), { recursive: true })));
    const mirror = (await cache.find('mirrors', key)) ?? (await cache.put('mirrors', key, layOut));
    await git(['init', '--quiet', '--bare', '--template=', dir], { cwd: mirror });
    await writeFile(join(dir, 'objects/info/alternates'), join(mirror, 'objects'));
    return new Store(dir, mirror, job);
  }

  git(args: string[], options: Partial<GitOptions> = {}) {
    return git(args, { cwd: this.dir, ...options, env: { GIT_DIR: this.dir, ...AUTHORSHIP, ...options.env } });
  }

  /** The journal's newest commit, without its history. */
  async fetchJournal() {
    const [tip = ''] = await this.#fetch('journal', [JOURNAL_REF]);
    return tip;
  }

  async fetchCommits(commits: string[]) {
    const missing = [...new Set(commits)].filter((commit) => !existsSync(join(this.#mirror, 'code', commit)));
    if (missing.length > 0) await this.#fetch('code', missing);
    await this.#inTurn(() => this.#cutHistoryAt(commits));
  }

  async read(commit: string, path: string) {
    const { code, bytes } = await this.git(['cat-file', 'blob', `${commit}:${path}`], { allow: [128] });
    return code === 0 ? bytes : undefined;
  }

  async commit(tree: string, message: string, parent?: string) {
    return (await this.git(['commit-tree', tree, '-m', message, ...(parent ? ['-p', parent] : [])])).text();
  }

  #fetch(kind: Kind, wanted: string[]) {
    return this.#inTurn(async () => {
      const known = await newestFirst(join(this.#mirror, kind));
      await this.#offer(known.slice(0, OFFERED).map(({ name }) => name));
      await withRetries(() => this.#download(wanted));
      const arrived = (await readFile(join(this.dir, 'FETCH_HEAD'), 'utf8')).match(/^\w{40}/gm) ?? [];
      await Promise.all(known.slice(REMEMBERED).map(({ path }) => rm(path, { force: true })));
      await Promise.all(arrived.map((commit) => writeFile(join(this.#mirror, kind, commit), '')));
      return arrived;
    });
  }

  #download(wanted: string[]) {
    const { remote, env } = this.#job;
    const flags = ['--quiet', '--depth=1', '--no-tags', '--no-auto-gc', '--no-recurse-submodules'];
    // Flushed to disk, so that a power cut leaves no empty object behind.
    return this.git(['-c', 'core.fsync=objects', 'fetch', ...flags, remote.url, ...wanted], {
      env: {
        ...networkSettings(env),
        ...authenticatedAs(remote.token),
        GIT_OBJECT_DIRECTORY: join(this.#mirror, 'objects'),
      },
    });
  }

  async #offer(commits: string[]) {
    await this.#cutHistoryAt(commits);
    await writeFile(
      join(this.dir, 'packed-refs'),
      commits.map((commit) => `${commit} refs/known/${commit}\n`).join(''),
    );
  }

  async #cutHistoryAt(commits: string[]) {
    const lines = commits.map((commit) => `${commit}\n`).join('');
    if (lines) await writeFile(join(this.dir, 'shallow'), lines, { flag: 'a' });
  }

  #inTurn<T>(work: () => Promise<T>) {
    const turn = this.#fetching.then(work);
    this.#fetching = turn.catch(() => {});
    return turn;
  }
}

async function withRetries(action: () => Promise<unknown>) {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await action();
    } catch {
      await sleep(delay);
    }
  }
  return action();
}
