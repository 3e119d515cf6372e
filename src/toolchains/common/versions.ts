import type { Snapshot } from '../../schema/change.ts';
import { lineFinder, placeFinder } from '../../schema/parse/spans.ts';
import { parseToml, textAt, textOf } from './manifests.ts';

/** SemVer, and Python's spellings such as `1.2` and `2.0.0rc1`. */
export const VERSION_NUMBER =
  /(?<![\d.])\d+(?:\.\d+){1,3}(?:[-.]?(?:alpha|beta|rc|dev|pre|post|next|a|b)(?:\.?\d+)?(?![a-z]))?/g;

/** A line that does nothing but declare a version. */
export const DECLARATION = new RegExp(
  String.raw`^[ \t]*(?:(?:export |pub |public |static )*(?:const|let|var) )?["']?_{0,2}version_{0,2}["']?(?:: ?&?str(?:ing)?)? *[:=] *["']?v?(${VERSION_NUMBER.source})["']?[,;]?[ \t]*$`,
  'im',
);

export interface StatedVersion {
  file: string;
  line: number;
  column: number;
  version: string;
}

/** Where projects state their version. */
export interface VersionSource {
  path: RegExp;
  /** The lowest is believed first: manifests are 1 to 5, a VERSION file is 6, and source files follow. */
  rank: number;
  read: (text: string) => string | undefined;
  /** Where lockfiles repeat it. */
  locked?: (tree: Snapshot) => Promise<StatedVersion[]>;
}

export const declaredVersion = (text: string) => DECLARATION.exec(text.replace(/(#|\/\/).*/g, ''))?.[1];

export const tomlVersion =
  (...tables: string[][]) =>
  (text: string) =>
    tables.map((table) => textAt(parseToml(text), ...table, 'version')).find(Boolean);

/** A source file such as `src/version.ts`. */
export const versionFile = (extension: string): VersionSource => ({
  path: new RegExp(String.raw`^((src|lib|(internal/|pkg/)?version|Sources/\w+)/)?version\.${extension}$`, 'i'),
  rank: 8,
  read: declaredVersion,
});

/** A dependency may have the same number, so each is changed in turn until the file states another version. */
export function placeStating(text: string, version: string, read: VersionSource['read']) {
  let at = text.indexOf(version);
  while (at >= 0 && read(`${text.slice(0, at)}9${text.slice(at)}`) === version) at = text.indexOf(version, at + 1);
  return placeFinder(text)(Math.max(0, at));
}

const TOML_ENTRY = /^name = "(.+)"\nversion = "(.+)"\n(?!source = (?:"|\{ (?:registry|git|url)))/gm;

export async function inTomlLock(tree: Snapshot, file: string, names: (string | undefined)[]) {
  const text = await textOf(tree, file);
  return [...text.matchAll(TOML_ENTRY)].flatMap(({ 1: name, 2: version, index }) =>
    version && names.includes(name)
      ? { file, version, line: lineFinder(text)(index) + 1, column: 'version = "'.length }
      : [],
  );
}
