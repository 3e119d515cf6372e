import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';

export const FORMAT = 1;

const Line = z.looseObject({ v: z.unknown().optional(), nonce: z.unknown().optional(), mac: z.unknown().optional() });
const SIGNATURE = /^,"mac":"([0-9a-f]{64})"\}$/;
const SIGNATURE_LENGTH = ',"mac":""}'.length + 64;

/** A line's format version and its fact, without the envelope. Nothing is verified. */
export function parseLine(line: string) {
  try {
    const { v, nonce: _nonce, mac: _mac, ...fact } = Line.parse(JSON.parse(line));
    return { format: v, fact };
  } catch {
    return undefined;
  }
}

/** Signs and verifies the lines of one job. `link` ties a line to what stands before it. */
export class Seal {
  readonly #keys: readonly string[];
  readonly #scope: string;

  constructor(keys: readonly string[], repositoryId: number, issue: number) {
    this.#keys = keys;
    this.#scope = `${repositoryId}\n${issue}`;
  }

  sign(fact: object, link: string): string {
    const [key] = this.#keys;
    if (!key) throw new Error('The journal needs a key to sign with.');
    const taken = Object.keys(Line.shape).find((field) => field in fact);
    if (taken) throw new Error(`A fact cannot have a field named "${taken}": the journal uses it.`);
    const body = JSON.stringify({ ...fact, v: FORMAT, nonce: randomBytes(8).toString('hex') }).slice(0, -1);
    return `${body},"mac":"${this.#mac(key, link, body).toString('hex')}"}`;
  }

  /** The MAC covers the line as it is written, so no two readers can differ on what was signed. */
  verifies(line: string, link: string): boolean {
    const mac = SIGNATURE.exec(line.slice(-SIGNATURE_LENGTH))?.[1];
    if (!mac) return false;
    const body = line.slice(0, -SIGNATURE_LENGTH);
    return this.#keys.some((key) => timingSafeEqual(this.#mac(key, link, body), Buffer.from(mac, 'hex')));
  }

  #mac(key: string, link: string, body: string) {
    return createHmac('sha256', key).update(`${this.#scope}\n${link}\n${body}`).digest();
  }
}
