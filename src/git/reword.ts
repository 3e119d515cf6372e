import { git } from './git.ts';
import { objectId } from './object-store.ts';
import type { Repository } from './repository.ts';

const SIGNATURE = /\ngpgsig[^\n]*(?:\n [^\n]*)*/g;

/**
 * Edits the message of each commit that `head` has and none of `without` has, and returns the new head. Trees, authors and
 * dates stay. A commit keeps its id unless its message or an ancestor changes, and then it loses its signature.
 */
export async function reword(
  { dir: cwd }: Repository,
  head: string,
  without: string[],
  edit: (message: string) => string,
): Promise<string> {
  const range = [objectId(head), ...without.map((commit) => `^${objectId(commit)}`)];
  const listed = await git(['rev-list', '--topo-order', '--reverse', ...range], { cwd });
  const replaced = new Map<string, string>();
  for (const id of listed.text().split('\n').filter(Boolean)) {
    // Latin-1 keeps every byte, whatever the commit's encoding.
    const before = (await git(['cat-file', 'commit', id], { cwd })).bytes.toString('latin1');
    const [oldHeader = ''] = before.split('\n\n', 1);
    const header = oldHeader.replace(/(?<=^parent )\w+$/gm, (parent) => replaced.get(parent) ?? parent);
    const message = edit(before.slice(oldHeader.length));
    if (header + message === before) continue;
    const input = Buffer.from(header.replace(SIGNATURE, '') + message, 'latin1');
    replaced.set(id, (await git(['hash-object', '-w', '-t', 'commit', '--stdin'], { cwd, input })).text());
  }
  return replaced.get(head) ?? head;
}
