import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { basicAuthorization, configured, git, type GitOptions } from '../../git/git.ts';
import { replaceFile } from '../../git/replace-file.ts';
import { Repository } from '../../git/repository.ts';
import { keyOf } from '../../schema/hash.ts';
import { JOURNAL_REF } from '../../schema/names.ts';
import { networkSettings } from '../sandbox/environment.ts';
import type { RunContext } from '../start/run-context.ts';
import { newestFirst, type Cache } from './cache.ts';
import { lines } from './listing.ts';

const WEEK = 7 * 24 * 3_600_000;
/** How many earlier fetches the server is told about, so that it sends only what is new. */
const OFFERED = 8;
const REMEMBERED = 200;
const RETRY_DELAYS_MS = [250, 1000, 4000];

/** `history` is a commit with all its ancestors. The others are commits alone. */
type Kind = 'journal' | 'code' | 'history';

export interface Remote {
  url: string;
  token?: string;
}
type Source = Pick<RunContext, 'repository' | 'env'> & { remote: Remote };

/**
 * A git folder of the order's own, which no command can see. It borrows objects from a mirror that all runners share.
 *
 * The mirror is only objects, and an empty file for each commit that arrived whole. With no refs it needs no lock and
 * no garbage collection: each week starts a new one, and the cache drops the old.
 */
export class Store extends Repository {
  readonly mirror: string;
  readonly source: Source;
  readonly #cache: Cache;
  /** Fetches rewrite this folder's list of shallow commits, so they take turns. */
  readonly #fetches = new PQueue({ concurrency: 1 });

  private constructor(dir: string, mirror: string, source: Source, cache: Cache) {
    super(dir);
    this.mirror = mirror;
    this.source = source;
    this.#cache = cache;
  }

  static async open(dir: string, source: Source, cache: Cache) {
    const key = `${source.repository}-${Math.floor(Date.now() / WEEK)}`;
    const layOut = (mirror: string) => mkdir(join(mirror, 'objects/pack'), { recursive: true });
    const mirror = await realpath((await cache.find('mirrors', key)) ?? (await cache.put('mirrors', key, layOut)));
    await git(['init', '--quiet', '--bare', '--template=', dir], { cwd: mirror });
    await writeFile(join(dir, 'objects/info/alternates'), join(mirror, 'objects'));
    return new Store(dir, mirror, source, cache);
  }

  /** A store with a mirror of its own, which commands may be shown because it holds nothing but `subject`. */
  async separate(subject: string[], remote = this.source.remote) {
    const { repository, env } = this.source;
    const source = { repository: keyOf(repository, subject), remote, env };
    return Store.open(await mkdtemp(`${this.dir}-`), source, this.#cache);
  }

  git(args: string[], options: Partial<GitOptions> = {}) {
    return git(args, { cwd: this.dir, ...options, env: { GIT_DIR: this.dir, ...options.env } });
  }

  /** Git with the network, tried again if it fails. The token goes to the remote's URL and to no other. */
  async online(args: string[], options: Partial<GitOptions> = {}, { url, token } = this.source.remote) {
    // In a file, since other processes can read git's environment and arguments.
    const login = join(this.dir, `login-${randomUUID()}`);
    const header =
      token && `[http ${JSON.stringify(url)}]\nextraHeader = Authorization: ${basicAuthorization(token)}\n`;
    await writeFile(login, header ?? '', { mode: 0o600 });
    const env = { ...networkSettings(this.source.env), ...configured('include.path', login), ...options.env };
    const attempt = () => this.git(args, { ...options, env });
    try {
      for (const delay of RETRY_DELAYS_MS) {
        const outcome = await attempt().catch(() => sleep(delay));
        if (outcome) return outcome;
      }
      return await attempt();
    } finally {
      await rm(login, { force: true });
    }
  }

  /** The journal's newest commit, without its history. */
  fetchJournal() {
    return this.#fetch('journal', [JOURNAL_REF]);
  }

  /** A branch's newest commit, without its history. */
  fetchBranch(branch: string) {
    return this.#fetch('code', [`refs/heads/${branch}`]);
  }

  async fetchCommits(commits: string[]) {
    const missing = [...new Set(commits)].filter((commit) => !existsSync(join(this.mirror, 'code', commit)));
    if (missing.length > 0) await this.#fetch('code', missing);
    await this.#fetches.add(() => this.#cutHistoryAt(commits));
  }

  /** A commit with all its ancestors. Gives the commits at which the remote's own history is cut short, if it is. */
  async fetchHistory(commit: string) {
    const isMissing = !existsSync(join(this.mirror, 'history', commit));
    await this.#cutHistoryAt(await shallowIn(this.mirror));
    if (isMissing) await this.#fetch('history', [commit]);
    return shallowIn(this.dir);
  }

  /** Tag objects that lead into the history of a commit that has been fetched. */
  async fetchTags(tags: string[], commit: string) {
    await this.#offer([commit]);
    if (tags.length > 0) await this.#download(tags, '--update-shallow');
  }

  /** Gives the commit that the first of `wanted` led to. */
  #fetch(kind: Kind, wanted: string[]) {
    const fetch = async () => {
      const folder = join(this.mirror, kind);
      await mkdir(folder, { recursive: true });
      const known = await newestFirst(folder);
      const offered = known.slice(0, OFFERED).map(({ name }) => name);
      if (kind !== 'history') await this.#cutHistoryAt(offered);
      await this.#offer(offered);
      await this.#download(wanted, kind === 'history' ? '--update-shallow' : '--depth=1');
      if (kind === 'history') replaceFile(this.mirror, 'shallow', lines(await shallowIn(this.dir)));
      const arrived = (await readFile(join(this.dir, 'FETCH_HEAD'), 'utf8')).match(/^\w{40}/gm) ?? [];
      await Promise.all(known.slice(REMEMBERED).map(({ path }) => rm(path, { force: true })));
      await Promise.all(arrived.map((commit) => writeFile(join(folder, commit), '')));
      return arrived[0] ?? '';
    };
    return this.#fetches.add(fetch, { throwOnTimeout: true });
  }

  #download(wanted: string[], depth: '--depth=1' | '--update-shallow') {
    const flags = ['--quiet', depth, '--no-tags', '--no-auto-gc', '--no-recurse-submodules', '--stdin'];
    // Flushed to disk, so that a power cut leaves no empty object behind.
    return this.online(['-c', 'core.fsync=objects', 'fetch', ...flags, '--', this.source.remote.url], {
      input: lines(wanted),
      env: { GIT_OBJECT_DIRECTORY: join(this.mirror, 'objects') },
    });
  }

  #offer(commits: string[]) {
    return writeFile(join(this.dir, 'packed-refs'), lines(commits.map((commit) => `${commit} refs/known/${commit}`)));
  }

  async #cutHistoryAt(commits: string[]) {
    if (commits.length > 0) await writeFile(join(this.dir, 'shallow'), lines(commits), { flag: 'a' });
  }
}

const shallowIn = async (dir: string): Promise<string[]> =>
  (await readFile(join(dir, 'shallow'), 'utf8').catch(() => '')).match(/\w{40}/g) ?? [];
