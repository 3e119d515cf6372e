import { filesOf } from '../../schema/contract.ts';
import type { Fault } from '../red.ts';
import { namedBy, pathsOf, type GuardInput } from './check.ts';

/** No agent deletes or moves what another sprint delivered, unless a contract says so. No `verify` need notice that. */
export async function earlierWork(candidate: GuardInput): Promise<Fault[]> {
  const { changes, after, contract, landed = [] } = candidate;
  const standing = landed.filter(({ sprint }) => sprint !== contract?.sprint && !contract?.retires?.includes(sprint));
  const delivered = new Set(standing.flatMap(filesOf));
  const inContract = namedBy(contract);
  return changes
    .flatMap(pathsOf)
    .filter(
      (path) =>
        !after.files.has(path) && delivered.has(path) && !inContract(path) && !candidate.conflicted.includes(path),
    )
    .map((file) => ({
      file,
      title: "An earlier sprint's deliverable is deleted",
      detail: `Restore ${file}. If the work truly needs it gone, answer "blocked": the contract must say so.`,
    }));
}
