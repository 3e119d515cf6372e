import type { Snapshot } from '../../schema/change.ts';
import type { ChangeNote, LoggedCommit, ReleasePlan } from '../../schema/style.ts';
import { fieldAt, parseJson, parseToml, textAt, textOf } from '../../toolchains/common/manifests.ts';
import { isUnreleasedHeading } from '../changelog-headings.ts';
import { isCode, isTest } from '../paths.ts';

const CHANGELOG = /^(docs?\/)?change(s|log)(\.(md|markdown|rst|adoc|txt))?$|^(history|news)\.(md|rst|txt)$/i;
const FRAGMENTS =
  /^(?:changelog\.d|\.changes\/unreleased|changelogs?\/(?:unreleased|fragments)|releasenotes\/notes|(?:[\w-]+\/){0,2}newsfragments)(?=\/)/;
/** Tools that write the changelog and the version from commit subjects. */
const RELEASE_TOOL =
  /^(\.github\/)?(\.?release-please[\w.-]*|\.releaserc[\w.]*|release\.config\.[cm]?js|\.versionrc[\w.]*)$/;
/** The entries that are waiting for a release come first. */
const TOP_LINES = 60;

export const isChangelog = (path: string) => CHANGELOG.test(path);
export const changelogsOf = (tree: Snapshot) => [...tree.files.keys()].filter(isChangelog);

export function isNoteFile(note: ReleasePlan['note'], path: string): boolean {
  if (note.kind === 'changeset') return /^\.changeset\/(?!README)[^/]+\.md$/.test(path);
  return note.kind === 'fragment'
    ? path.startsWith(`${note.folder}/`) && !isCode(path)
    : note.kind === 'changelog' && path === note.file;
}

export const hasReleaseTool = async (tree: Snapshot) =>
  [...tree.files.keys()].some((path) => RELEASE_TOOL.test(path)) ||
  fieldAt(parseJson(await textOf(tree, 'package.json')), 'devDependencies', 'semantic-release') !== undefined ||
  fieldAt(parseToml(await textOf(tree, 'pyproject.toml')), 'tool', 'semantic_release') !== undefined;

/** The file that contributors write to record a change, if they write one. */
export async function changeNoteFileOf(tree: Snapshot, recent: LoggedCommit[]): Promise<ChangeNote | undefined> {
  const paths = [...tree.files.keys()];
  if (paths.some((path) => path.startsWith('.changeset/'))) return { kind: 'changeset' };

  const folder = (await towncrierFolder(tree)) ?? paths.flatMap((path) => FRAGMENTS.exec(path) ?? [])[0];
  if (folder) return { kind: 'fragment', folder };

  const [file] = changelogsOf(tree);
  if (!file || (await hasReleaseTool(tree))) return undefined;
  const top = (await textOf(tree, file)).replace(/<!--[^]*?(?:-->|$)/g, '').split('\n', TOP_LINES);
  return top.some(isUnreleasedHeading) || isWrittenWithCode(recent) ? { kind: 'changelog', file } : undefined;
}

async function towncrierFolder(tree: Snapshot): Promise<string | undefined> {
  for (const file of ['towncrier.toml', 'pyproject.toml']) {
    const folder = textAt(parseToml(await textOf(tree, file)), 'tool', 'towncrier', 'directory');
    if (folder) return folder.replace(/^\.\/|\/$/g, '');
  }
  return undefined;
}

/** Just after a release there is no unreleased heading, but the history shows whether contributors add entries. */
function isWrittenWithCode(recent: LoggedCommit[]): boolean {
  const changes = recent.filter(
    ({ parents, files }) => parents.length > 0 && files.some((path) => isCode(path) && !isTest(path)),
  );
  const noted = changes.filter(({ files }) => files.some(isChangelog));
  return noted.length >= 3 && noted.length >= changes.length / 4;
}
