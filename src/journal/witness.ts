import { continues, type Chain, type Fingerprint } from './chain.ts';

/** Remembers the longest true history of each job, since an older one is just as well signed. */
export class Witness {
  readonly #seen = new Map<number, Fingerprint & { anchors: Set<string> }>();

  /** Records an intact chain. False if it drops something seen before, and no new acceptance covers that. */
  admits(issue: number, chain: Chain, text: string): boolean {
    const seen = this.#seen.get(issue);
    if (seen && !continues(text, seen) && chain.anchors.every((anchor) => seen.anchors.has(anchor))) return false;
    const anchors = new Set([...(seen?.anchors ?? []), ...chain.anchors]);
    if (chain.length > 0) this.#seen.set(issue, { length: chain.length, digest: chain.digest, anchors });
    return true;
  }
}
