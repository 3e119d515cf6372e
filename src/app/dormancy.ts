import type { RepositoryClient } from '../github/client.ts';
import { unless } from '../github/errors.ts';
import { keyOf } from '../schema/hash.ts';
import { ageOf, type Timing } from './timing.ts';

/** Repositories that the App is installed on, but that have neither its workflow nor a journal. It leaves them alone. */
export class Dormancy {
  readonly #timing: Timing;
  readonly #verdicts = new Map<number, { about: string; until: number }>();

  constructor(timing: Timing) {
    this.#timing = timing;
  }

  has(repository: number): boolean {
    return this.#verdicts.has(repository);
  }

  /** A 404 counts against the rate limit, so GitHub is asked again only when the repository has changed. */
  async check(client: RepositoryClient): Promise<boolean> {
    const { id, pushedAt } = client.info;
    const { readLag, recheckDormant } = this.#timing;
    const about = keyOf(client.info);
    const known = this.#verdicts.get(id);
    if (known?.about === about && Date.now() < known.until) return true;

    // A read may trail a push, and a second push may share its second.
    const isSettled = !pushedAt || ageOf(pushedAt, new Date()) > readLag;
    const ask = async () => (await client.hasWorkflow()) || client.hasJournal();
    // One that GitHub has blocked cannot be worked on either, but a block may end without a push.
    const isSetUp = await unless([403, 451], ask());
    const until = isSettled && isSetUp === false ? Date.now() + recheckDormant : 0;
    if (isSetUp) this.#verdicts.delete(id);
    else this.#verdicts.set(id, { about, until });
    return !isSetUp;
  }
}
