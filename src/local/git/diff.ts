import type { ReviewComment } from '../state/records.ts';
import type { Bare } from './bare.ts';

export interface ChangedFile {
  filename: string;
  status: string;
  sha: string;
  additions: number;
  deletions: number;
}

const STATUSES: Record<string, string> = { A: 'added', D: 'removed', M: 'modified', T: 'changed' };

/** What `head` changed since it left `base`. */
export async function changedFiles(repo: Bare, base: string, head: string): Promise<ChangedFile[]> {
  const diff = await repo.run(['diff', '-z', '--raw', '--numstat', '--no-abbrev', '--no-renames', `${base}...${head}`]);
  // Two fields for each file from --raw, then one for each from --numstat.
  const fields = diff.bytes.toString().split('\0').slice(0, -1);
  const count = fields.length / 3;
  return fields.slice(2 * count).map((numbers, index) => {
    const [, , before = '', after = '', letter = ''] = fields[2 * index]?.split(' ') ?? [];
    const [additions, deletions] = numbers.split('\t');
    return {
      filename: fields[2 * index + 1] ?? '',
      status: STATUSES[letter] ?? 'modified',
      sha: letter === 'D' ? before : after,
      additions: Number(additions) || 0,
      deletions: Number(deletions) || 0,
    };
  });
}

interface Target {
  path: string;
  side: 'LEFT' | 'RIGHT';
  line?: number;
  position?: number;
}

/** Where in the diff a review comment sits, if it is in the diff at all. With no line or position, it is on the file. */
export async function locate(repo: Bare, base: string, head: string, target: Target) {
  const { path, side } = target;
  const patch = (await repo.run(['diff', `${base}...${head}`, '--', path])).text();
  if (!patch) return undefined;
  if (!target.line && !target.position) return { path, side, position: 1, hunk: '' } satisfies ReviewComment['place'];

  const rows = patch.slice(patch.indexOf('\n@@') + 1).split('\n');
  let [line, hunkStart] = [0, 0];
  for (const [position, row] of rows.entries()) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(row);
    if (header) [line, hunkStart] = [Number(header[side === 'LEFT' ? 1 : 2]) - 1, position];
    const onSide = row.startsWith(' ') || row.startsWith(side === 'LEFT' ? '-' : '+');
    if (onSide) line++;
    if (target.line ? onSide && line === target.line : position === target.position) {
      return { path, side, line, position, hunk: rows.slice(hunkStart, position + 1).join('\n') };
    }
  }
  return undefined;
}
