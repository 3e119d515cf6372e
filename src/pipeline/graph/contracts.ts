import { listsOverlap } from '../../guards/paths.ts';
import { filesOf, type Contract } from '../../schema/contract.ts';

/** A new plan may give a sprint's number to other work. Only a contract that shares a file with the old one amends it. */
export const amends = (later: Contract, earlier: Contract) =>
  later.sprint === earlier.sprint && listsOverlap(filesOf(later), filesOf(earlier));

/** By `needs` where they say, and otherwise by their order in `all`. */
export function comesAfter(one: Contract, other: Contract, all: Contract[]): boolean {
  const restsOn = (top: Contract, { sprint }: Contract) => {
    const below = new Set(top.needs);
    for (const number of below)
      for (const need of all.findLast((each) => each.sprint === number)?.needs ?? []) below.add(need);
    return below.has(sprint);
  };
  return restsOn(one, other) || (all.indexOf(one) > all.indexOf(other) && !restsOn(other, one));
}
