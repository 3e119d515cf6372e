import type { Ending } from '../../schema/result.ts';

/** Ends an order early, with a result that says why. */
export class Halt extends Error {
  readonly ending: Ending;

  constructor(ending: Ending, detail: string) {
    super(detail);
    this.ending = ending;
  }
}
