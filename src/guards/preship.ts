import { changelogRow } from './release/changelog.ts';
import { releaseNotesOf } from './release/notes.ts';
import { placeholdersRow } from './release/placeholders.ts';
import type { Release } from './release/row.ts';
import { secretsRow } from './release/secrets.ts';
import { testCountRow } from './release/test-count.ts';
import { releasedVersion, versionRow } from './release/version.ts';

const ROWS = [
  ['version', versionRow],
  ['changelog', changelogRow],
  ['test-count', testCountRow],
  ['secrets', secretsRow],
  ['placeholders', placeholdersRow],
] as const;

/** The pre-ship rows that need only the job's files. */
export async function inspectRelease(release: Release) {
  const version = await releasedVersion(release);
  const outcomes = await Promise.all(ROWS.map(async ([name, inspect]) => ({ name, ...(await inspect(release)) })));
  return {
    rows: outcomes.map(({ name, status, detail }) => ({ name, status, detail })),
    findings: outcomes.flatMap(({ findings }) => findings),
    version,
    releaseNotes: version && (await releaseNotesOf(release, version)),
  };
}
