import type { Snapshot } from '../schema/change.ts';
import { lineFinder } from '../schema/parse/spans.ts';
import { fieldAt, parseJson, parseToml, textAt, textOf } from './manifests.ts';
import { placeStating, type StatedVersion } from './version.ts';

const NPM_FIELDS = [['version'], ['packages', '', 'version']];
const TOML_ENTRY = /^name = "(.+)"\nversion = "(.+)"\n(?!source = (?:"|\{ (?:registry|git|url)))/gm;

/** Where lockfiles repeat the versions that these manifests state. */
export async function lockedVersions(tree: Snapshot, stated: StatedVersion[]): Promise<StatedVersion[]> {
  const manifests = new Set(stated.map(({ file }) => file));
  return [
    ...(manifests.has('package.json') ? await inNpmLocks(tree) : []),
    ...(manifests.has('Cargo.toml') ? await inTomlLock(tree, 'Cargo.lock', await cratesOf(tree)) : []),
    ...(manifests.has('pyproject.toml') ? await inTomlLock(tree, 'uv.lock', [await pythonName(tree)]) : []),
  ];
}

async function inNpmLocks(tree: Snapshot): Promise<StatedVersion[]> {
  const found: StatedVersion[] = [];
  for (const file of ['package-lock.json', 'npm-shrinkwrap.json']) {
    const text = await textOf(tree, file);
    for (const field of NPM_FIELDS) {
      const read = (json: string) => textAt(parseJson(json), ...field);
      const version = read(text);
      if (version) found.push({ file, version, ...placeStating(text, version, read) });
    }
  }
  return found;
}

async function inTomlLock(tree: Snapshot, file: string, names: (string | undefined)[]): Promise<StatedVersion[]> {
  const text = await textOf(tree, file);
  return [...text.matchAll(TOML_ENTRY)].flatMap(({ 1: name, 2: version, index }) =>
    version && names.includes(name)
      ? { file, version, line: lineFinder(text)(index) + 1, column: 'version = "'.length }
      : [],
  );
}

/** The root crate, and the members that take their version from the workspace. */
async function cratesOf(tree: Snapshot): Promise<(string | undefined)[]> {
  const paths = [...tree.files.keys()].filter((path) => /(^|\/)Cargo\.toml$/.test(path));
  const crates = await Promise.all(paths.map(async (path) => fieldAt(parseToml(await textOf(tree, path)), 'package')));
  const hasOwn = textAt(crates[paths.indexOf('Cargo.toml')], 'version') !== undefined;
  return crates
    .filter((crate, index) => (hasOwn ? paths[index] === 'Cargo.toml' : fieldAt(crate, 'version', 'workspace')))
    .map((crate) => textAt(crate, 'name'));
}

const pythonName = async (tree: Snapshot) =>
  textAt(parseToml(await textOf(tree, 'pyproject.toml')), 'project', 'name')
    ?.toLowerCase()
    .replaceAll(/[-_.]+/g, '-');
