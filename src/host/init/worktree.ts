import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

type Written = 'created' | 'updated' | 'unchanged' | 'removed';

/** The files of a person's clone, and an account of what was done to them. */
export class Worktree {
  readonly root: string;
  readonly written = new Map<string, Written>();

  constructor(root: string) {
    this.root = root;
  }

  has = (path: string) => existsSync(join(this.root, path));
  bytes = (path: string) => readFileSync(join(this.root, path));
  #stat = (path: string) => statSync(join(this.root, path), { throwIfNoEntry: false });

  /** The same with or without a byte-order mark and CRLF. Empty if there is no such file. */
  text = (path: string) =>
    this.#stat(path)?.isFile() ? new TextDecoder().decode(this.bytes(path)).replaceAll('\r\n', '\n') : '';

  /** The paths of a folder's entries. */
  list = (folder: string) =>
    (this.#stat(folder)?.isDirectory() ? readdirSync(join(this.root, folder)) : [])
      .toSorted()
      .map((name) => join(folder, name));

  /** How a shell starts a script, which may have been committed without its executable bit. */
  launcher = (path: string) => ((this.#stat(path)?.mode ?? 0) & 0o100 ? `./${path}` : `sh ${path}`);

  async write(path: string, content: string): Promise<void> {
    const before = this.has(path) ? this.bytes(path) : undefined;
    const same = before?.equals(Buffer.from(content));
    this.written.set(path, same ? 'unchanged' : before ? 'updated' : 'created');
    if (same) return;
    await mkdir(dirname(join(this.root, path)), { recursive: true });
    await writeFile(join(this.root, path), content);
  }

  async remove(path: string): Promise<void> {
    if (!this.has(path)) return;
    await rm(join(this.root, path), { recursive: true });
    this.written.set(path, 'removed');
  }
}
