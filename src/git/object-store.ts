import { createHash } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { AUTHOR } from '../schema/names.ts';
import { MemoCache } from './memo-cache.ts';
import { ObjectReader } from './object-reader.ts';
import { replaceFile } from './replace-file.ts';
import { formatTree, parseTree, type Tree } from './tree.ts';

export interface NewCommit {
  tree: string;
  parents: string[];
  message: string;
  /** Now, unless it is given. */
  date?: Date;
}

/** Only full ids reach git: a name could move, or be read as an option. */
export function objectId(id: string) {
  if (!/^[0-9a-f]{40}$/.test(id)) throw new Error(`${JSON.stringify(id)} is not a git object id.`);
  return id;
}

/** A repository's objects. Reads share one process, and writes need none. */
export class ObjectStore {
  readonly dir: string;
  /** The author and committer of new commits. */
  author = AUTHOR;
  readonly #blobs = new MemoCache<Buffer>((bytes) => bytes.length);
  readonly #trees = new MemoCache<Tree>((tree) => tree.size * 200);
  readonly #headers = new MemoCache<{ tree: string; parents: string[]; committedAt?: Date; isSigned?: boolean }>();
  #reader?: ObjectReader;

  constructor(dir: string) {
    this.dir = dir;
  }

  async has(id: string) {
    return (await this.#find(id, 0)) !== undefined;
  }

  /** Whether every loose object can be read to its end. They are not flushed to disk, so a power cut can spoil any. */
  async isWhole() {
    const files = await readdir(join(this.dir, 'objects'), { recursive: true });
    const ids = files.filter((file) => /^[0-9a-f]{2}\/[0-9a-f]{38}$/.test(file)).map((file) => file.replace('/', ''));
    return (await Promise.all(ids.map((id) => this.has(id).catch(() => false)))).every(Boolean);
  }

  blob(id: string, keep = Infinity) {
    return this.#blobs.recall(`${id} ${keep}`, async () => (await this.#read(id, keep)).bytes);
  }

  tree(id: string) {
    return this.#trees.recall(id, async () => parseTree((await this.#read(id)).bytes));
  }

  /** What a commit's header says. A tree stands for itself. */
  header(id: string) {
    return this.#headers.recall(id, async () => {
      const { type, bytes } = await this.#read(id);
      if (type === 'tree') return { tree: id, parents: [] };
      if (type !== 'commit') throw new Error(`${id} is a ${type}, not a commit.`);
      return parseHeader(bytes.toString());
    });
  }

  writeBlob(content: string | Uint8Array) {
    return this.#write('blob', Buffer.from(content));
  }

  writeTree(tree: Tree) {
    const id = this.#write('tree', formatTree(tree));
    this.#trees.keep(id, tree);
    this.#headers.keep(id, { tree: id, parents: [] });
    return id;
  }

  writeCommit({ tree, parents, message, date }: NewCommit) {
    const signature = `${this.author} ${Math.floor((date?.getTime() || Date.now()) / 1000)} +0000`;
    const text = [
      `tree ${objectId(tree)}`,
      ...[...new Set(parents)].map((parent) => `parent ${objectId(parent)}`),
      `author ${signature}`,
      `committer ${signature}`,
      `\n${message.replaceAll('\0', '').trim()}\n`,
    ].join('\n');
    const id = this.#write('commit', Buffer.from(text));
    this.#headers.keep(id, parseHeader(text));
    return id;
  }

  /** Lets go of open pack files. The next read starts afresh. */
  release() {
    this.#reader?.close();
  }

  #find(id: string, keep: number) {
    if (!this.#reader?.isOpen) this.#reader = new ObjectReader(this.dir);
    return this.#reader.read(objectId(id), keep);
  }

  async #read(id: string, keep = Infinity) {
    const object = await this.#find(id, keep);
    if (!object) throw new Error(`The git object ${id} has not been fetched.`);
    return object;
  }

  #write(type: string, content: Buffer) {
    const object = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    const id = createHash('sha1').update(object).digest('hex');
    // A tree is mostly hashes, which do not compress.
    const level = type === 'tree' ? 0 : 1;
    replaceFile(this.dir, `objects/${id.slice(0, 2)}/${id.slice(2)}`, deflateSync(object, { level }));
    return id;
  }
}

function parseHeader(commit: string) {
  const lines = commit.slice(0, commit.indexOf('\n\n')).split('\n');
  const values = (field: string) =>
    lines.filter((line) => line.startsWith(`${field} `)).map((line) => line.slice(field.length + 1));
  const seconds = Number(values('committer')[0]?.split(' ').at(-2));
  return {
    tree: values('tree')[0] ?? '',
    parents: values('parent'),
    committedAt: new Date(seconds * 1000),
    isSigned: values('gpgsig').length > 0,
  };
}
