import { describeNote } from '../../schema/style.ts';
import { textOf } from '../../toolchains/common/manifests.ts';
import { VERSION_NUMBER } from '../../toolchains/common/versions.ts';
import { holdsCode } from '../paths.ts';
import { red } from '../red.ts';
import { changelogsOf, isNoteFile } from '../style/change-note.ts';
import { notApplicable, outcome, type Release, type RowOutcome } from './row.ts';
import { releasedVersion } from './version.ts';

const isEntry = (line: string) => !line.startsWith('#') && /\p{L}{2}/u.test(line);

const entryIn = ({ changes }: Release, isNote: (path: string) => boolean) =>
  changes.find(({ path, added }) => isNote(path) && added.some(({ text }) => isEntry(text)))?.path;

const fail = (file: string, title: string, detail: string) => outcome([red('docs', { file, title, detail })], '');

/** The change is recorded as the repository records changes. */
export async function changelogRow(release: Release): Promise<RowOutcome> {
  const { note } = release.plan;
  switch (note.kind) {
    case 'release-entry':
      return releaseEntry(release);
    case 'changeset':
      return contributorsNote(release, '.changeset');
    case 'fragment':
      return contributorsNote(release, note.folder);
    case 'changelog':
      return contributorsNote(release, note.file);
    case 'subject':
      return notApplicable('Commit subjects record changes here.');
    case 'as-told':
      return notApplicable('A person settled how this change is recorded.');
    case 'none':
      return notApplicable('No change note is due.');
  }
}

/** Not every change deserves a note, so the doc writer is asked once, and the ship gate says if it wrote none. */
function contributorsNote(release: Release, place: string): RowOutcome {
  const entry = entryIn(release, (path) => isNoteFile(release.plan.note, path));
  const wanted = describeNote(release.plan.note);
  if (entry) return outcome([], `${entry} names the change.`);
  if (release.wasNoteAskedFor) return notApplicable(`The doc writer was asked for ${wanted}, and wrote none.`);
  return fail(
    place,
    'The change is not recorded',
    `This repository records a change with ${wanted}. Add one, written like the others.`,
  );
}

/** A release is in the changelog, if the repository keeps one or the product is new. */
async function releaseEntry(release: Release): Promise<RowOutcome> {
  const { before, after } = release;
  const kept = [...changelogsOf(after), ...changelogsOf(before)];
  const entry = entryIn(release, (path) => kept.includes(path));
  const version = await releasedVersion(release);

  if (!entry) {
    const isNewProduct = !holdsCode(before.files.keys()) && holdsCode(after.files.keys());
    if (kept.length === 0 && !isNewProduct) return notApplicable('The repository keeps no changelog.');
    const file = kept[0] ?? 'CHANGELOG.md';
    return fail(
      file,
      'Changelog does not name the change',
      `Say in ${file} what changed${version ? ` in ${version}` : ''}.`,
    );
  }

  const listsVersions = (await textOf(before, entry)).search(VERSION_NUMBER) >= 0;
  if (version && listsVersions && !(await textOf(after, entry)).includes(version)) {
    return fail(entry, 'Changelog does not name the version', `Put the new entry in ${entry} under ${version}.`);
  }
  return outcome([], `${entry} names the change.`);
}
