import type { Contract } from '../../schema/contract.ts';

/** When each sprint ends, if it starts as soon as those that it needs have ended. */
export function longestPaths(contracts: Contract[], lengthOf: (contract: Contract) => number): Map<number, number> {
  const sprints = contracts.map((contract) => [contract, lengthOf(contract)] as const);
  const ends = new Map<number, number>();
  // One sweep per sprint settles every path, whatever the order of the list.
  for (const [{ sprint, needs }, length] of sprints.flatMap(() => sprints)) {
    ends.set(sprint, Math.max(0, ...needs.map((need) => ends.get(need) ?? 0)) + length);
  }
  return ends;
}
