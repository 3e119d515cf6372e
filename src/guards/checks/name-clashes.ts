import { groupBy } from '../../schema/group-by.ts';
import type { Fault } from '../red.ts';
import type { GuardInput } from './check.ts';

const folded = (path: string) => path.normalize('NFC').toLowerCase();

/** macOS and Windows can hold only one of two files whose names differ in case. */
export async function nameClashes(candidate: GuardInput): Promise<Fault[]> {
  const added = candidate.changes.filter(({ status }) => status === 'added' || status === 'renamed');
  const namesakes = groupBy(added.length > 0 ? candidate.after.files.keys() : [], folded);
  return added.flatMap(({ path: file }) => {
    const other = namesakes.get(folded(file))?.find((path) => path !== file);
    const detail = `On a Mac, ${file} and ${other} are one file. Rename or remove one of them.`;
    return other ? { file, title: 'File names differ only in case', detail } : [];
  });
}
