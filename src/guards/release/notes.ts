import { textOf } from '../../toolchains/common/manifests.ts';
import { VERSION_NUMBER } from '../../toolchains/common/versions.ts';
import { changelogsOf } from '../style/change-note.ts';
import type { Release } from './row.ts';
import { blankCode } from './samples.ts';

const MOST_CHARACTERS = 20_000;
/** The top of a changelog holds its newest release. */
const READ_CHARACTERS = 5 * MOST_CHARACTERS;
const UNDERLINE = /^(={3,}|-{3,}|~{3,})\s*$/;

/** What the changelog says under a version or, if it has no such heading, what the job added to it. */
export async function releaseNotesOf({ after, changes }: Release, version: string): Promise<string | undefined> {
  for (const file of changelogsOf(after)) {
    const added = changes.find(({ path }) => path === file)?.added.map(({ text }) => text);
    const notes = (sectionOf((await textOf(after, file)).slice(0, READ_CHARACTERS), version) ?? added)
      ?.join('\n')
      .trim();
    if (notes) return notes.slice(0, MOST_CHARACTERS);
  }
  return undefined;
}

function sectionOf(changelog: string, version: string): string[] | undefined {
  const prose = blankCode(changelog, ['code']).split('\n');
  const headings = prose.flatMap((line, at) => {
    const isUnderlined = /^[^\s*-]/.test(line) && UNDERLINE.test(prose[at + 1] ?? '');
    const [named] = line.match(VERSION_NUMBER) ?? [];
    const depth = /^#+(?= )/.exec(line)?.[0].length ?? (isUnderlined ? 0 : undefined);
    return named && depth !== undefined ? { named, depth, at, body: at + (isUnderlined ? 2 : 1) } : [];
  });
  const own = headings.find(({ named }) => named === version);
  const next = own && headings.find(({ at, depth }) => at > own.at && depth <= own.depth);
  return own && changelog.split('\n').slice(own.body, next?.at);
}
