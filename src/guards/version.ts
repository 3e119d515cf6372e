import semver from 'semver';
import type { Snapshot } from '../schema/change.ts';
import type { Bump } from '../schema/contract.ts';
import { placeFinder } from '../schema/parse/spans.ts';
import { parseJson, parseToml, textAt, textOf } from './manifests.ts';

/** SemVer, and Python's spellings such as `1.2` and `2.0.0rc1`. */
export const VERSION_NUMBER =
  /(?<![\d.])\d+(?:\.\d+){1,3}(?:[-.]?(?:alpha|beta|rc|dev|pre|post|next|a|b)(?:\.?\d+)?(?![a-z]))?/g;

/** A line that does nothing but declare a version. */
export const DECLARATION = new RegExp(
  String.raw`^[ \t]*(?:(?:export |pub |public |static )*(?:const|let|var) )?["']?_{0,2}version_{0,2}["']?(?:: ?&?str(?:ing)?)? *[:=] *["']?v?(${VERSION_NUMBER.source})["']?[,;]?[ \t]*$`,
  'im',
);

type Reader = (text: string) => string | undefined;

const declared: Reader = (text) => DECLARATION.exec(text.replace(/(#|\/\/).*/g, ''))?.[1];
const fromJson: Reader = (text) => textAt(parseJson(text), 'version');
const fromToml =
  (...tables: string[][]): Reader =>
  (text) =>
    tables.map((table) => textAt(parseToml(text), ...table, 'version')).find(Boolean);

/** Where projects state their version, most authoritative first. */
const SOURCES: [path: RegExp, read: Reader][] = [
  [/^package\.json$/, (text) => (/"private": *true/.test(text) ? undefined : fromJson(text))],
  [/^pyproject\.toml$/, fromToml(['project'], ['tool', 'poetry'])],
  [/^Cargo\.toml$/, fromToml(['package'], ['workspace', 'package'])],
  [/^setup\.cfg$/, declared],
  [/^setup\.py$/, (text) => /\bversion *= *["'](\d[^"']*)["']/.exec(text)?.[1]],
  [/^version(\.txt)?$/i, (text) => /^v?(\d\S*)\s*$/.exec(text)?.[1]],
  [/^(src\/)?(?!tests?\/|vendor\/)\w+\/(__init__|__about__|_*version_*)\.py$/, declared],
  [/^((src|lib|(internal\/|pkg\/)?version|Sources\/\w+)\/)?version\.(go|swift|[cm]?[jt]s)$/i, declared],
  [/^package\.json$/, fromJson],
];

export interface StatedVersion {
  file: string;
  line: number;
  column: number;
  version: string;
}

/** Every manifest and source file that states the project's version, most authoritative first. */
export async function statedVersions(snapshot: Snapshot): Promise<StatedVersion[]> {
  const paths = [...snapshot.files.keys()].sort((a, b) => a.length - b.length);
  const stated = new Map<string, StatedVersion>();
  for (const [pattern, read] of SOURCES) {
    for (const file of paths.filter((path) => pattern.test(path))) {
      const text = await textOf(snapshot, file);
      const version = read(text);
      // "0.0.0-development" and the like mean that a release tool fills the version in.
      if (!version || version.startsWith('0.0.0-')) continue;
      stated.set(file, { file, version, ...placeStating(text, version, read) });
    }
  }
  return [...stated.values()];
}

/** A dependency may have the same number, so each is changed in turn until the file states another version. */
export function placeStating(text: string, version: string, read: Reader) {
  let at = text.indexOf(version);
  while (at >= 0 && read(`${text.slice(0, at)}9${text.slice(at)}`) === version) at = text.indexOf(version, at + 1);
  return placeFinder(text)(Math.max(0, at));
}

export const versionOf = async (snapshot: Snapshot) => (await statedVersions(snapshot))[0]?.version;

/** What a generator writes in a new manifest. It is never released. */
export const UNSET = '0.0.0';

export const isTagged = (version: string, tags: string[]) => tags.includes(version) || tags.includes(`v${version}`);

/**
 * The version to release. A project that only tags its versions, as in Go, goes on from its highest tag.
 * Undefined if there is nothing to go on from.
 */
export function nextVersion(current: string | undefined, bump: Bump, tags: string[]): string | undefined {
  if (bump === 'none') return current;
  const from = current ?? semver.rsort(tags.filter((tag) => semver.valid(tag)))[0];
  let next = semver.valid(from) ?? semver.coerce(from)?.version;
  while (next) {
    next = semver.inc(next, bump) ?? undefined;
    if (next && !isTagged(next, tags)) return next;
  }
  return undefined;
}
