import { coveredBy, isManifestOrLockfile } from '../paths.ts';
import { namedBy, pathsOf, type GuardInput } from './check.ts';

/** No file is changed that only another running sprint owns, unless it is in conflict. */
export async function ownership({ changes, contract, ownedByOthers, conflicted, regenerated = [] }: GuardInput) {
  const inContract = namedBy(contract);
  return changes
    .flatMap(pathsOf)
    .filter(coveredBy(ownedByOthers))
    .filter(
      (path) => !isManifestOrLockfile(path) && !inContract(path) && ![...conflicted, ...regenerated].includes(path),
    )
    .map((file) => ({
      file,
      title: 'File belongs to another sprint',
      detail: `A sprint that is running now delivers ${file}. Undo your change to it; if you cannot do without it, answer "blocked".`,
    }));
}
