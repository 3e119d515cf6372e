import { findSecrets, redactSecrets } from '../../guards/secrets.ts';
import type { Result } from '../../schema/result.ts';
import { pick } from '../sandbox/environment.ts';
import { secretsOf, type RunContext } from '../start/run-context.ts';
import type { CommittedWork } from '../workspace/work.ts';

/** `sandbox.env` also names plain variables. A value like `true` is no secret, and one like `production` may be in honest code. */
const SCRUBBED_FROM = 8;
const WITHHELD_FROM = 12;
const OWN_SECRET = 'a secret of this run';

/** Keeps the run's own secrets, and whatever looks like a credential, from leaving the runner. */
export class Scrubber {
  readonly #withheld: string[];
  readonly #scrubbed: string[];

  constructor(runContext: RunContext, sandboxEnv: string[]) {
    const own = secretsOf(runContext);
    const named = Object.values(pick(runContext.env, sandboxEnv)).flatMap((value) =>
      value.split('\n').map((line) => line.trim()),
    );
    const values = [...own, ...named].filter(({ length }) => length >= SCRUBBED_FROM);
    this.#withheld = values.filter((value) => own.includes(value) || value.length >= WITHHELD_FROM);
    this.#scrubbed = [...new Set(values.flatMap(spellingsOf))].toSorted((a, b) => b.length - a.length);
  }

  text(text: string) {
    return redactSecrets(this.#scrubbed.reduce((clean, secret) => clean.replaceAll(secret, '[redacted]'), text));
  }

  /** The same JSON value, with every string in it scrubbed. */
  async value<T>(value: T): Promise<T> {
    if (typeof value === 'string') return (await this.text(value)) as T;
    if (Array.isArray(value)) return (await Promise.all(value.map((item) => this.value(item)))) as T;
    if (value === null || typeof value !== 'object') return value;
    return Object.fromEntries(await this.value(Object.entries(value))) as T;
  }

  async secretsIn(work: CommittedWork): Promise<Result['secrets']> {
    const holdsOwn = (text: string) => this.#withheld.some((secret) => text.includes(secret));
    const found: Result['secrets'][] = [];
    for (const change of work.changes) {
      const { path } = change;
      const added = change.binary ? await work.textAddedTo(change) : change.added;
      const own = [{ line: 1, text: path }, ...added].filter(({ text }) => holdsOwn(text));
      found.push(
        own.map(({ line }) => ({ file: path, line, rule: OWN_SECRET })),
        await findSecrets([{ path, added }]),
      );
    }
    return [...new Map(found.flat().map((secret) => [`${secret.line} ${secret.file}`, secret])).values()];
  }
}

const spellingsOf = (secret: string) => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  encodeURIComponent(secret),
  Buffer.from(secret).toString('base64').replace(/=+$/, ''),
];
