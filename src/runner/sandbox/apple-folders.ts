import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { keyOf } from '../../schema/hash.ts';
import { askTool } from '../processes/tool.ts';
import { remove } from '../workspace/cache.ts';

export interface Folders {
  home: string;
  tmp: string;
}

const suffixFor = (home: string) => `slipway-${keyOf(home).slice(0, 10)}`;

/**
 * Apple's programs ignore TMPDIR and HOME, and ask the system for the account's temporary and cache folders.
 * Those stay hidden. Each workspace gets a folder inside both, and a variable makes the system answer with that.
 */
export class AppleFolders {
  /** The account's own. */
  readonly roots: string[];
  readonly #homes = new Set<string>();

  private constructor(roots: string[]) {
    this.roots = roots;
  }

  /** Finds none on other systems. */
  static async find() {
    const names = process.platform === 'darwin' ? ['DARWIN_USER_TEMP_DIR', 'DARWIN_USER_CACHE_DIR'] : [];
    const answers = await Promise.all(names.map((name) => askTool('/usr/bin/getconf', [name], { env: {} })));
    return new AppleFolders(await Promise.all(answers.flatMap((path) => (path ? [realpath(path.trim())] : []))));
  }

  /** The folders of the workspace that has this home. */
  of(home: string) {
    return this.roots.map((root) => join(root, suffixFor(home)));
  }

  async make(home: string) {
    this.#homes.add(home);
    await Promise.all(this.of(home).map((folder) => mkdir(folder, { recursive: true, mode: 0o700 })));
  }

  /** For commands only. Outside the sandbox, `xcrun` would start whatever a command had written in its cache. */
  variables({ home, tmp }: Folders): Record<string, string> {
    if (this.roots.length === 0) return {};
    return {
      DIRHELPER_USER_DIR_SUFFIX: suffixFor(home),
      CFFIXED_USER_HOME: home,
      CLANG_MODULE_CACHE_PATH: join(tmp, 'clang-modules'),
      MAC_CHROMIUM_TMPDIR: tmp,
      xcrun_db: join(tmp, 'xcrun_db'),
    };
  }

  async remove(homes = [...this.#homes]) {
    await Promise.all(homes.flatMap((home) => this.of(home)).map(remove));
  }
}
