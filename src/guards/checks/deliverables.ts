import { coveredBy } from '../paths.ts';
import type { Fault } from '../red.ts';
import type { GuardInput } from './check.ts';

/** What was promised is there, and what was to be deleted is gone. */
export async function deliverables({ after, contract, pages }: GuardInput): Promise<Fault[]> {
  const promised = contract?.deliverables ?? [];
  const paths = [...after.files.keys()].filter(coveredBy([...promised.map(({ file }) => file), ...pages]));
  const exists = (file: string) => after.files.has(file) || paths.some(coveredBy([file]));

  const unmet = promised.filter(({ file, action }) => exists(file) === (action === 'delete'));
  return [
    ...unmet.map(({ file, action }) => ({
      file,
      title: action === 'delete' ? 'Deliverable was not deleted' : 'Deliverable is missing',
      detail:
        action === 'delete'
          ? `The contract deletes ${file}, but it is still there. Delete it.`
          : `The contract delivers ${file}. Create it under exactly that name, and check that .gitignore does not hide it.`,
    })),
    ...pages
      .filter((page) => !exists(page))
      .map((file) => ({
        cause: 'docs' as const,
        file,
        title: 'Page is missing',
        detail: `The plan asks for ${file}, and it is not there.`,
      })),
  ];
}
