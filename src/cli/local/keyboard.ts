import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';

/** Input has ended, so nobody is there to answer. */
export class NobodyThere extends Error {}

/** Lines from standard input. The terminal keeps its own line editing, and Ctrl-C stays a signal. */
export class Keyboard {
  readonly #reader = createInterface({ input: process.stdin, terminal: false });
  readonly #events = new EventEmitter();
  readonly #lines: string[] = [];
  #isClosed = false;

  constructor() {
    this.#reader.on('line', (line) => {
      this.#lines.push(line);
      this.#events.emit('input');
    });
    this.#reader.on('close', () => {
      this.#isClosed = true;
      this.#events.emit('input');
    });
  }

  async ask(question: string, signal: AbortSignal): Promise<string> {
    // What a person typed before seeing the question is no answer to it. A pipe's lines are meant to wait.
    if (process.stdin.isTTY) this.#lines.length = 0;
    process.stdout.write(question);
    while (this.#lines.length === 0 && !this.#isClosed) await once(this.#events, 'input', { signal });
    const line = this.#lines.shift();
    if (line === undefined) throw new NobodyThere();
    console.log(process.stdin.isTTY ? '' : `${line}\n`);
    return line.trim();
  }

  close(): void {
    this.#reader.close();
  }
}
