import { textOf } from '../../toolchains/common/manifests.ts';
import { versionHeadingsIn } from '../changelog-headings.ts';
import { changelogsOf } from '../style/change-note.ts';
import type { Release } from './row.ts';

const MOST_CHARACTERS = 20_000;
/** The top of a changelog holds its newest release. */
const READ_CHARACTERS = 5 * MOST_CHARACTERS;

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
  const headings = versionHeadingsIn(changelog);
  const own = headings.find(({ named }) => named === version);
  const next = own && headings.find(({ at, depth }) => at > own.at && depth <= own.depth);
  return own && changelog.split('\n').slice(own.body, next?.at);
}
