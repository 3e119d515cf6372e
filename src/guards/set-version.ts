import semver from 'semver';
import { splice } from '../schema/parse/spans.ts';
import { textOf } from '../toolchains/common/manifests.ts';
import { VERSION_NUMBER, type StatedVersion } from '../toolchains/common/versions.ts';
import { RELEASE_HEADING } from './changelog-headings.ts';
import { isDoc } from './paths.ts';
import type { Versioned } from './release/row.ts';
import { statedInDocs } from './release/version-claims.ts';
import { ownStatements } from './release/version.ts';
import { isChangelog } from './style/change-note.ts';
import { lockedVersions, versionOf } from './version.ts';

/** Every number that must change for the project to be at `version`. */
export async function mentionsToSet(work: Versioned, version: string): Promise<StatedVersion[]> {
  const stated = await ownStatements(work);
  const inDocs = [...(await claimedInDocs(work, version)), ...(await namedInDocs(work))];
  const all = [...stated, ...(await lockedVersions(work.after, stated)), ...inDocs];
  return all.filter((mention) => mention.version !== version);
}

/** Only what plainly claims the outgoing version. A subheading or list item may be history, which takes a reader. */
async function claimedInDocs(work: Versioned, version: string): Promise<StatedVersion[]> {
  const outgoing = [await versionOf(work.before), await versionOf(work.after)];
  const claims: StatedVersion[] = [];
  for (const claim of await statedInDocs(work, version)) {
    const line = (await textOf(work.after, claim.file)).split('\n')[claim.line - 1] ?? '';
    if (outgoing.includes(claim.version) && !/^\s*(#{2,}|[-*+]) /.test(line)) claims.push(claim);
  }
  return claims;
}

/** A file's text with those numbers replaced. Its line ends and byte-order mark stay as they are. */
export function withVersion(text: string, mentions: StatedVersion[], version: string): string {
  const starts = [Number(text.startsWith('\uFEFF')), ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const edits = mentions.flatMap(({ line, column, version: old }) => {
    const start = (starts[line - 1] ?? text.length) + column;
    return text.startsWith(old, start) ? { start, end: start + old.length, replacement: version } : [];
  });
  return splice(text, edits);
}

const HEADING = new RegExp(`${RELEASE_HEADING}$`);
const LINK = /^(?:#.*|\[.*\]: .*|\[v?)$/;
const SINCE = /\b(?:since|in|from) (?:version )?v?$/i;

/** The work's own changelog heading with its links, and its docs that say what is new in that release. */
async function namedInDocs({ before, changes }: Versioned): Promise<StatedVersion[]> {
  const numbersAfter = (lead: RegExp, isWanted: (path: string) => boolean) =>
    changes
      .filter(({ path }) => isWanted(path))
      .flatMap(({ path: file, added }) =>
        added.flatMap(({ line, text }) =>
          [...text.matchAll(VERSION_NUMBER)]
            .filter(({ index }) => lead.test(text.slice(0, index)))
            .map(({ 0: version, index: column }) => ({ file, line, column, version })),
        ),
      );
  const released = semver.coerce(await versionOf(before)) ?? '0.0.0';
  const heading = numbersAfter(HEADING, isChangelog).find(({ version }) =>
    semver.gt(semver.coerce(version) ?? released, released),
  );
  if (!heading) return [];
  const links = numbersAfter(LINK, isChangelog);
  return [heading, ...links, ...numbersAfter(SINCE, isDoc)].filter(({ version }) => version === heading.version);
}
