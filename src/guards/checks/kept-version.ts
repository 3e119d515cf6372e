import type { Fault } from '../red.ts';
import { statedVersions } from '../version.ts';
import type { GuardInput } from './check.ts';

/** A job that makes no release changes no version. Only a contract that names the new one may. */
export async function keptVersion({ keepsVersionOf, before, after, contract }: GuardInput): Promise<Fault[]> {
  if (!keepsVersionOf) return [];
  const earlier = [...(await statedVersions(before)), ...(await statedVersions(keepsVersionOf))];
  const promised = JSON.stringify(contract?.deliverables ?? []);
  return (await statedVersions(after)).flatMap(({ file, line, version }) => {
    const allowed = earlier.flatMap((stated) => (stated.file === file ? stated.version : []));
    if (allowed.length === 0 || allowed.includes(version) || promised.includes(version)) return [];
    const detail = `This job makes no release. Put the version in ${file} back to ${allowed[0]}, and undo whatever else names ${version}.`;
    return { file, line, title: 'Version was changed', detail };
  });
}
