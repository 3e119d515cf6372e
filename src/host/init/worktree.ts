import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export type Written = 'created' | 'updated' | 'unchanged';

/** The files of a person's clone, and an account of what was done to them. */
export class Worktree {
  readonly root: string;
  readonly written = new Map<string, Written>();

  constructor(root: string) {
    this.root = root;
  }

  has = (path: string) => existsSync(join(this.root, path));
  bytes = (path: string) => readFile(join(this.root, path));
  text = async (path: string) => new TextDecoder().decode(await this.bytes(path));

  async write(path: string, content: string | Buffer): Promise<void> {
    const before = this.has(path) ? await this.bytes(path) : undefined;
    const same = before?.equals(Buffer.from(content));
    this.written.set(path, same ? 'unchanged' : before ? 'updated' : 'created');
    if (same) return;
    await mkdir(dirname(join(this.root, path)), { recursive: true });
    await writeFile(join(this.root, path), content);
  }
}
