import { spawn, type ChildProcess } from 'node:child_process';
import { Socket } from 'node:net';
import { GitError, isolatedEnv } from './git.ts';

const IDLE_MS = 2000;
const ARGS = ['cat-file', '--batch'];

interface GitObject {
  type: string;
  size: number;
  bytes: Buffer;
}

interface Request {
  keep: number;
  resolve(object: GitObject | undefined): void;
  reject(error: Error): void;
}

/** One `git cat-file` that answers a burst of reads. It ends when idle, and never keeps Node alive by itself. */
export class ObjectReader {
  /** It has no pipes if file descriptors have run out. */
  readonly #child: ChildProcess;
  readonly #idle: NodeJS.Timeout;
  readonly #waiting: Request[] = [];
  #header = '';
  #body?: { type: string; size: number; received: number; kept: Buffer };
  #stderr = '';

  constructor(dir: string, env: Record<string, string> = {}) {
    const child: ChildProcess = spawn('git', ARGS, { cwd: dir, env: { ...isolatedEnv(), ...env } });
    this.#child = child;
    this.#idle = setTimeout(() => (this.#waiting.length > 0 ? this.#idle.refresh() : this.close()), IDLE_MS);
    child.unref();
    for (const pipe of [child.stdin, child.stdout, child.stderr]) if (pipe instanceof Socket) pipe.unref();
    child.stdout?.on('data', (chunk: Buffer) => this.#receive(chunk));
    child.stderr?.on('data', (chunk: Buffer) => (this.#stderr = chunk.toString().trim()));
    child.stdin?.on('error', () => this.close());
    child.on('error', (error) => this.#fail(error.message));
    child.on('close', (_, signal) => this.#fail(signal ? `it was stopped by ${signal}` : this.#stderr));
  }

  get isOpen() {
    return this.#child.stdin?.writable ?? false;
  }

  /** The first `keep` bytes of an object. The rest is never held in memory. */
  read(id: string, keep: number): Promise<GitObject | undefined> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ keep, resolve, reject });
      this.#idle.ref().refresh();
      this.#child.stdin?.write(`${id}\n`);
    });
  }

  /** Reads already asked for are still answered. */
  close() {
    this.#child.stdin?.end();
  }

  #receive(chunk: Buffer) {
    while (chunk.length > 0) chunk = this.#takeBody(chunk) ?? this.#takeHeader(chunk);
  }

  #takeHeader(chunk: Buffer) {
    const end = chunk.indexOf('\n') + 1 || chunk.length;
    this.#header += chunk.toString('latin1', 0, end);
    if (this.#header.endsWith('\n')) {
      const [, type = '', length] = this.#header.trimEnd().split(' ');
      const size = Number(length);
      this.#header = '';
      if (type === 'missing') this.#answer(undefined);
      else this.#body = { type, size, received: 0, kept: Buffer.alloc(Math.min(size, this.#waiting[0]?.keep ?? 0)) };
    }
    return chunk.subarray(end);
  }

  #takeBody(chunk: Buffer) {
    const body = this.#body;
    if (!body) return undefined;
    // A newline follows the content.
    const taken = Math.min(chunk.length, body.size + 1 - body.received);
    if (body.received < body.kept.length) chunk.copy(body.kept, body.received, 0, taken);
    body.received += taken;
    if (body.received > body.size) this.#answer({ type: body.type, size: body.size, bytes: body.kept });
    return chunk.subarray(taken);
  }

  #answer(object: GitObject | undefined) {
    this.#body = undefined;
    this.#waiting.shift()?.resolve(object);
    if (this.#waiting.length === 0) this.#idle.unref();
  }

  #fail(cause: string) {
    this.close();
    clearTimeout(this.#idle);
    for (const request of this.#waiting.splice(0)) request.reject(new GitError(ARGS, cause));
  }
}
