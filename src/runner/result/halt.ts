import type { Ending } from '../../schema/result.ts';

/** Ends an order early, with a result that says why. */
export class Halt extends Error {
  readonly ending: Ending;

  constructor(ending: Ending, detail: string) {
    super(detail);
    this.ending = ending;
  }
}

/** The runner lacks something that the order needs. The message says what, and how to fix it. */
export class Unequipped extends Halt {
  constructor(detail: string) {
    super('unequipped', detail);
  }
}
