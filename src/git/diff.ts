import type { Change } from '../schema/change.ts';
import { configured, git, TooMuchOutput } from './git.ts';

const KB = 1024;
/** Larger files count as binary. When a diff is too much to hold, the next size is tried: the biggest files go first. */
const TEXT_SIZES = [4096 * KB, 256 * KB, 16 * KB, KB, 1];
const MAX_BYTES = 24 * KB * KB;
const MAX_LINES = 500_000;

const NOTHING = '0'.repeat(40);
const STATUSES: Record<string, Change['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

type Lines = Pick<Change, 'binary' | 'added' | 'removed'>;

/** Every file that differs between two trees, with its lines. A bare repository reads no `.gitattributes`. */
export async function diffTrees(cwd: string, from: string, to: string): Promise<Change[]> {
  const args = ['diff-tree', '-r', '-z', '--find-renames', '--raw', '--patch', '--unified=0', '--full-index', from, to];
  for (const size of TEXT_SIZES) {
    try {
      const env = configured('core.bigFileThreshold', String(size));
      const output = (await git(args, { cwd, env, maxBytes: MAX_BYTES })).bytes.toString();
      const split = output.indexOf('\0\0');
      const patch = output.slice(split + 2).split('\n', MAX_LINES);
      if (patch.length < MAX_LINES) return parseChanges(output.slice(0, split + 1), parsePatch(patch));
    } catch (error) {
      if (!(error instanceof TooMuchOutput)) throw error;
    }
  }
  throw new Error(`The difference between ${from} and ${to} is too large to read.`);
}

function parseChanges(raw: string, patches: Map<string, Lines>): Change[] {
  const rows = raw.matchAll(/:\d+ (\d+) (\w+) (\w+) (?:(R)\d+\0([^\0]+)|(\w))\0([^\0]+)\0/g);
  return [...rows].map(([, mode = '', before, after, renamed, from, letter, path = '']) => {
    // A file that becomes a symlink is printed as a deletion and an addition.
    const keys = letter === 'T' ? [`${before}..${NOTHING}`, `${NOTHING}..${after}`] : [`${before}..${after}`];
    const parts = keys.flatMap((key) => patches.get(key) ?? []);
    return {
      path,
      status: STATUSES[renamed ?? letter ?? ''] ?? 'modified',
      ...(from !== undefined && { from }),
      mode,
      binary: parts.some((part) => part.binary),
      added: parts.flatMap((part) => part.added),
      removed: parts.flatMap((part) => part.removed),
    };
  });
}

/** Lines by the pair of blobs they belong to, so that no quoted path has to be read. */
function parsePatch(patch: string[]) {
  const patches = new Map<string, Lines>();
  let file: Lines = { binary: false, added: [], removed: [] };
  let line: number | undefined;
  for (const text of patch) {
    if (text.startsWith('diff ')) {
      file = { binary: false, added: [], removed: [] };
      line = undefined;
    } else if (text.startsWith('index ')) patches.set(text.split(' ')[1] ?? '', file);
    else if (text.startsWith('Binary ')) file.binary = true;
    else if (text.startsWith('@@ ')) line = Number(/\+(\d+)/.exec(text)?.[1]);
    else if (line !== undefined && text.startsWith('+')) file.added.push({ line: line++, text: contentOf(text) });
    else if (line !== undefined && text.startsWith('-')) file.removed.push(contentOf(text));
  }
  return patches;
}

const contentOf = (text: string) => text.slice(1, text.endsWith('\r') ? -1 : undefined);
