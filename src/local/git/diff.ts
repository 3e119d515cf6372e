import type { ReviewComment } from '../state/records.ts';
import type { Bare } from './bare.ts';

export interface ChangedFile {
  filename: string;
  previous_filename?: string;
  status: string;
  sha: string;
  additions: number;
  deletions: number;
  /** The hunks. A binary file has none. */
  patch?: string;
}

const STATUSES: Record<string, string> = { A: 'added', D: 'removed', M: 'modified', R: 'renamed', T: 'changed' };
const RAW_ENTRY = /:\d+ \d+ (\w+) (\w+) (?:R\d+\0([^\0]+)|([A-Z]))\0([^\0]+)\0/g;

/** `range` is `from..to`, or `base...head` for what `head` changed since it left `base`. */
export const diffOf = async (repo: Bare, range: string, ...options: string[]) =>
  (await repo.run(['diff', '--find-renames', ...options, range, '--'])).bytes;

export async function sizeOf(repo: Bare, range: string) {
  const summary = (await diffOf(repo, range, '--shortstat')).toString();
  const count = (word: string) => Number(new RegExp(`(\\d+) ${word}`).exec(summary)?.[1] ?? 0);
  return { changed_files: count('file'), additions: count('insertion'), deletions: count('deletion') };
}

export async function changedFiles(repo: Bare, range: string): Promise<ChangedFile[]> {
  const [raw, diff] = await Promise.all([diffOf(repo, range, '--raw', '-z', '--no-abbrev'), diffOf(repo, range)]);
  const hunks = hunksByFile(diff.toString());
  return [...raw.toString().matchAll(RAW_ENTRY)].map((entry, index) => {
    const [, before = '', after = '', previous_filename, letter = 'R', filename = ''] = entry;
    const rows = hunks[index] ?? [];
    return {
      filename,
      previous_filename,
      status: STATUSES[letter] ?? 'modified',
      sha: letter === 'D' ? before : after,
      additions: rows.filter((row) => row.startsWith('+')).length,
      deletions: rows.filter((row) => row.startsWith('-')).length,
      patch: rows.join('\n') || undefined,
    };
  });
}

/** A file that changes its type has two sections under one heading. */
function hunksByFile(diff: string): string[][] {
  const files = new Map<string, string[]>();
  for (const section of `\n${diff.replace(/\n$/, '')}`.split('\ndiff --git ').slice(1)) {
    const [heading = '', ...rows] = section.split('\n');
    const start = rows.findIndex((row) => row.startsWith('@@'));
    files.set(heading, (files.get(heading) ?? []).concat(start < 0 ? [] : rows.slice(start)));
  }
  return [...files.values()];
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
