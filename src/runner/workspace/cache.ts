import { existsSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { runTool } from '../processes/tool.ts';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const GB = 1024 ** 3;

/** What the runner keeps between orders. An entry is spared for `busyMs` after its last use, whatever its size. */
const SECTIONS = {
  mirrors: { maxAgeMs: 8 * DAY, maxBytes: 10 * GB, busyMs: 6 * HOUR },
  dependencies: { maxAgeMs: 14 * DAY, maxBytes: 10 * GB, busyMs: HOUR / 6 },
  results: { maxAgeMs: 7 * DAY, maxBytes: GB, busyMs: HOUR / 6 },
  registries: { maxAgeMs: DAY, maxBytes: GB, busyMs: HOUR },
  proofs: { maxAgeMs: DAY, maxBytes: Infinity, busyMs: HOUR },
  /** Orders clear their own folder here, unless they were killed. */
  work: { maxAgeMs: DAY, maxBytes: Infinity, busyMs: DAY },
};
type Section = keyof typeof SECTIONS;

/** The account's cache. All runner instances share it without locks: entries appear whole, by rename. */
export class Cache {
  readonly root: string;

  constructor(env: NodeJS.ProcessEnv) {
    const platformCache = process.platform === 'darwin' ? 'Library/Caches' : '.cache';
    this.root = join(env.XDG_CACHE_HOME || join(env.HOME ?? homedir(), platformCache), 'slipway-runner');
  }

  /** An entry's folder, if it is there. */
  async find(section: Section, key: string) {
    const entry = join(this.root, section, key);
    if (!existsSync(entry)) return undefined;
    await utimes(entry, new Date(), new Date());
    return entry;
  }

  /** Makes an entry. If another runner made it meanwhile, that one stands. */
  async put(section: Section, key: string, fill: (folder: string) => Promise<unknown>) {
    const entry = join(this.root, section, key);
    const draft = this.scratch();
    try {
      await fill(draft);
      await mkdir(dirname(entry), { recursive: true });
      await rename(draft, entry).catch((error: unknown) => {
        if (!existsSync(entry)) throw error;
      });
    } finally {
      await remove(draft);
    }
    return entry;
  }

  /** A new, empty folder, by its real path. */
  scratch() {
    mkdirSync(join(this.root, 'work'), { recursive: true, mode: 0o700 });
    return realpathSync(mkdtempSync(join(this.root, 'work/')));
  }

  /** Drops what is old, then the least recently used. Measuring is slow, so it happens once an hour. */
  async prune(now = Date.now()) {
    const stamp = join(this.root, 'pruned');
    const last = await stat(stamp).catch(() => undefined);
    if (last && now - last.mtimeMs < HOUR) return;
    await writeFile(stamp, '');
    for (const [section, bounds] of Object.entries(SECTIONS)) {
      let bytes = 0;
      for (const { path, usedAt } of await newestFirst(join(this.root, section))) {
        const idleMs = now - usedAt;
        if (idleMs <= bounds.maxAgeMs && bounds.maxBytes < Infinity) bytes += await sizeOf(path);
        if (idleMs > bounds.maxAgeMs || (bytes > bounds.maxBytes && idleMs > bounds.busyMs)) await this.#evict(path);
      }
    }
  }

  async #evict(entry: string) {
    const bin = this.scratch();
    await rename(entry, join(bin, 'evicted'));
    await remove(bin);
  }
}

export async function newestFirst(folder: string) {
  const names = await readdir(folder).catch(() => []);
  const entries = names.map(async (name) => {
    const path = join(folder, name);
    const stats = await stat(path).catch(() => undefined);
    return stats ? [{ name, path, usedAt: stats.mtimeMs }] : [];
  });
  return (await Promise.all(entries)).flat().toSorted((a, b) => b.usedAt - a.usedAt);
}

async function sizeOf(path: string) {
  const { stdout } = await runTool('du', ['-sk', path]);
  return (Number.parseInt(stdout) || 0) * 1024;
}

/** Removes a folder, even if a tool left parts of it read-only, as Go does. rm(1) is much quicker than Node on a checkout. */
export async function remove(folder: string) {
  if (!(await runTool('/bin/rm', ['-rf', folder])).failed) return;
  await runTool('chmod', ['-R', 'u+rwx', folder]);
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
}
