import type { LoggedCommit } from '../schema/style.ts';
import { git } from './git.ts';

/** No message or path can hold a NUL, and no path starts with a slash. */
const FORMAT = '%x00/%H%x00%P%x00%an <%ae>%x00%cn <%ce>%x00.%B';

export async function readLog(cwd: string, selection: string[]): Promise<LoggedCommit[]> {
  const args = ['log', '-z', '--name-only', '--no-renames', '--diff-merges=off', `--format=${FORMAT}`, ...selection];
  const [, ...commits] = (await git(args, { cwd })).bytes.toString().split(/\0\/(?=[0-9a-f]{40}\0)/);
  return commits.map((commit) => {
    const [id = '', parents = '', author = '', committer = '', message = '', ...files] = commit.split('\0');
    return {
      id,
      parents: parents.split(' ').filter(Boolean),
      author,
      committer,
      message: message.slice(1).trim(),
      files: files.map((file) => file.replace(/^\n/, '')).filter(Boolean),
    };
  });
}
