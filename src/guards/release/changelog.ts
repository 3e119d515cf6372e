import { textOf } from '../manifests.ts';
import { isCode } from '../paths.ts';
import { red } from '../red.ts';
import { VERSION_NUMBER } from '../version.ts';
import { notApplicable, type Outcome, outcome, type Release } from './row.ts';
import { releasedVersion } from './version.ts';

const CHANGELOG = /^(docs?\/)?change(s|log)(\.(md|markdown|rst|adoc|txt))?$|^(history|news)\.(md|rst|txt)$/i;

const changelogsOf = (tree: Release['after']) => [...tree.files.keys()].filter((path) => CHANGELOG.test(path));
const isEntry = (line: string) => !line.startsWith('#') && /\p{L}{2}/u.test(line);

/** The changelog names the change, if the repository keeps one or the product is new. */
export async function changelogRow(release: Release): Promise<Outcome> {
  const { changes, before, after, bump, checkVersion } = release;
  const kept = [...changelogsOf(after), ...changelogsOf(before)];
  const entry = changes.find(({ path, added }) => kept.includes(path) && added.some(({ text }) => isEntry(text)));
  const file = entry?.path ?? kept[0] ?? 'CHANGELOG.md';
  const version = checkVersion && bump !== 'none' ? await releasedVersion(release) : undefined;
  const fail = (title: string, detail: string) => outcome([red('docs', { file, title, detail })], '');

  if (!entry) {
    const hasCode = (tree: Release['after']) => [...tree.files.keys()].some(isCode);
    const isNewProduct = !hasCode(before) && hasCode(after);
    if (kept.length === 0 && !isNewProduct) return notApplicable('The repository keeps no changelog.');
    if (bump === 'none') return notApplicable('No release is planned.');
    if (!checkVersion) return notApplicable('Releases are left to other tools.');
    return fail('Changelog does not name the change', `Say in ${file} what changed${version ? ` in ${version}` : ''}.`);
  }
  const versionsIn = async (tree: Release['after']): Promise<string[]> =>
    (await textOf(tree, file)).match(VERSION_NUMBER) ?? [];
  if (version && (await versionsIn(before)).length > 0 && !(await textOf(after, file)).includes(version)) {
    return fail('Changelog does not name the version', `Put the new entry in ${file} under ${version}.`);
  }
  return outcome([], `${file} names the change.`);
}
