import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { keyOf } from '../schema/hash.ts';
import { git, GitError } from './git.ts';
import { download, listRefs, pushRefs, type PushOutcome, type RefUpdate, type Remote } from './remote.ts';
import { replaceFile, SCRATCH } from './replace-file.ts';
import { Repository } from './repository.ts';

export type { PushOutcome, RefUpdate, Remote };

const HOUR = 3_600_000;
const PIN_LIFETIME = 7 * 24 * HOUR;
const PINS = 'refs/pins';
const DAMAGED =
  /(object file|loose object|packed object|packfile) .* (is empty|is corrupt|does not match)|bad object refs\//;

// A fetch arrives as one pack, whole or not at all, so a commit that is present has all its history.
// Git is left no file to lock: a process that is killed blocks nothing.
// A push over `postBuffer` is sent in chunks, which the libcurl of macOS 15 and some proxies break.
const CONFIG = `[core]
  repositoryFormatVersion = 0
  bare = true
[fetch]
  unpackLimit = 1
[http]
  postBuffer = 157286400
[merge]
  directoryRenames = false
[pack]
  threads = 1
  windowMemory = 32m
[repack]
  writeBitmaps = false
  updateServerInfo = false
[gc]
  auto = 2000
  autoPackLimit = 30
  autoDetach = false
  cruftPacks = true
  packRefs = false
  writeCommitGraph = false
  pruneExpire = 1.day.ago
`;

/** A bare cache of one remote repository. It may be deleted at any time: the next fetch rebuilds it. */
export class Mirror extends Repository {
  /** What was in use since the last `tidy`, by the name of the local ref that keeps it alive. */
  readonly #pins = new Map<string, string>();

  static async open(dir: string): Promise<Mirror> {
    const mirror = new Mirror(dir);
    mirror.#create();
    if (!(await mirror.objects.isWhole())) mirror.#discard();
    return mirror;
  }

  /** What the remote has now under those refs or globs, with every object present. */
  async fetch(remote: Remote, patterns: readonly string[]): Promise<Map<string, string>> {
    this.#revive();
    const refs = await listRefs(this.dir, remote, patterns);
    const lacking = await this.#obtain(remote, refs);
    if (lacking.length > 0) throw new Error(`The remote lists ${lacking.join(', ')} but would not send it.`);
    return refs;
  }

  /** Returns the commits that the remote does not have either. */
  async fetchCommits(remote: Remote, commits: readonly string[]): Promise<string[]> {
    this.#revive();
    return this.#obtain(remote, new Map(commits.map((commit) => [commit, commit])));
  }

  async tags(remote: Remote): Promise<string[]> {
    this.#revive();
    const refs = await listRefs(this.dir, remote, ['refs/tags/*']);
    return [...refs.keys()].map((ref) => ref.slice('refs/tags/'.length));
  }

  async push(remote: Remote, updates: readonly RefUpdate[]): Promise<PushOutcome> {
    const outcome = await pushRefs(this.dir, remote, updates).catch((error) => this.#discardIfDamaged(error));
    if (outcome.ok) for (const { ref, to } of updates) this.#pin(ref, to);
    return outcome;
  }

  /** Drops what has not been used for a week and what crashes left behind, and repacks when that is due. */
  async tidy(): Promise<void> {
    this.#revive();
    const expired = this.#sweep(PINS, PIN_LIFETIME, (name) => !this.#pins.has(name));
    this.#sweep(SCRATCH, HOUR, () => true);
    this.#sweep('objects/pack', HOUR, (name) => /^\.?tmp|\.keep$/.test(name));
    this.#sweep('.', HOUR, (name) => /^gc\.|\.lock$/.test(name));
    this.#pins.clear();
    const args = ['gc', '--quiet', ...(expired > 0 ? [] : ['--auto'])];
    await git(args, { cwd: this.dir }).catch((error) => this.#discardIfDamaged(error));
    this.objects.release();
  }

  async #obtain(remote: Remote, wanted: Map<string, string>) {
    const fresh = [...wanted].filter(([name, commit]) => this.#pins.get(keyOf(name)) !== commit);
    const lacking: string[] = [];
    try {
      const commits = [...new Set(fresh.map(([, commit]) => commit))];
      const present = await Promise.all(commits.map((commit) => this.objects.has(commit)));
      const missing = commits.filter((_, index) => !present[index]);
      if (missing.length > 0 && !(await download(this.dir, remote, missing))) {
        for (const commit of missing) {
          if (missing.length === 1 || !(await download(this.dir, remote, [commit]))) lacking.push(commit);
        }
      }
    } catch (error) {
      this.#discardIfDamaged(error);
    }
    for (const [name, commit] of fresh) if (!lacking.includes(commit)) this.#pin(name, commit);
    return lacking;
  }

  #pin(name: string, commit: string | null) {
    const key = keyOf(name);
    if (commit === null) {
      rmSync(join(this.dir, PINS, key), { force: true });
      this.#pins.delete(key);
    } else {
      replaceFile(this.dir, `${PINS}/${key}`, `${commit}\n`);
      this.#pins.set(key, commit);
    }
  }

  #sweep(folder: string, age: number, isLitter: (name: string) => boolean) {
    const litter = readdirSync(join(this.dir, folder))
      .filter(isLitter)
      .map((name) => join(this.dir, folder, name))
      .filter((path) => (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) < Date.now() - age);
    for (const path of litter) rmSync(path, { recursive: true, force: true });
    return litter.length;
  }

  #create() {
    for (const folder of ['objects/pack', PINS]) mkdirSync(join(this.dir, folder), { recursive: true });
    replaceFile(this.dir, 'config', CONFIG);
    replaceFile(this.dir, 'HEAD', 'ref: refs/heads/none\n');
  }

  #revive() {
    if (!existsSync(join(this.dir, 'HEAD'))) this.#discard();
  }

  /** The work in hand fails, and the next fetch starts clean. */
  #discardIfDamaged(error: unknown): never {
    if (error instanceof GitError && DAMAGED.test(error.stderr)) this.#discard();
    throw error;
  }

  #discard() {
    this.objects.release();
    this.#pins.clear();
    for (const folder of [PINS, 'objects']) rmSync(join(this.dir, folder), { recursive: true, force: true });
    this.#create();
  }
}
