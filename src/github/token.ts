/** Long enough for a slow git transfer that starts just before. */
const MARGIN_MS = 10 * 60_000;

type Mint = () => Promise<{ token: string; expiresAt: string }>;

/** An installation's access token, renewed well before it expires. */
export class InstallationToken {
  readonly #mint: Mint;
  #held?: { token: string; mintedAt: number; renewAt: number };
  #minting?: Promise<string>;

  constructor(mint: Mint) {
    this.#mint = mint;
  }

  async get(): Promise<string> {
    if (this.#held && Date.now() < this.#held.renewAt) return this.#held.token;
    return (this.#minting ??= this.#renew().finally(() => (this.#minting = undefined)));
  }

  /** In milliseconds. One that has been replaced counts as old. */
  ageOf(token: string): number {
    return this.#held?.token === token ? Date.now() - this.#held.mintedAt : Infinity;
  }

  /** Forgets a token that GitHub rejected, unless it has already been replaced. */
  reject(token: string) {
    if (this.#held?.token === token) this.#held = undefined;
  }

  async #renew() {
    const { token, expiresAt } = await this.#mint();
    const expiry = Date.parse(expiresAt);
    this.#held = { token, mintedAt: Date.now(), renewAt: expiry - Math.min(MARGIN_MS, (expiry - Date.now()) / 2) };
    return token;
  }
}
