import { Halt } from './halt.ts';

/** The runner lacks something that the order needs. The message says what, and how to fix it. */
export class Unequipped extends Halt {
  constructor(detail: string) {
    super('unequipped', detail);
  }
}
